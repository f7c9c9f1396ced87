"""Starting background jobs, doing them, and starting again those whose process died."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Event, Thread
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.choices import Status
from slopeasset.common.models import Job
from slopeasset.common.task_queue import app, enqueue

logger = logging.getLogger(__name__)
MAX_ATTEMPTS = 3

# Called as `work(job, **arguments)`, and safe to repeat. It may return the address of its result.
# A ValidationError is shown to the user as the cause of failure.
Work = Callable[..., str | None]
_work_by_name: dict[str, Work] = {}


def register_work(name: str, work: Work) -> None:
    """Call it in an app's `ready()`. Jobs store the name, so a released one changes only by a migration."""
    _work_by_name[name] = work


def lease_cutoff() -> datetime:
    """Work last seen alive before this moment is taken for dead."""
    return timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)


def start_job(title: str, work: str, user: User | None, **arguments: Any) -> Job:
    """Queue the work that is registered under this name."""
    job = Job.objects.create(title=title, work=work, user=user, arguments=arguments)
    enqueue(run_job, job.pk)
    return job


@app.task
def run_job(job_id: int) -> None:
    row = Job.objects.filter(pk=job_id)
    claim = {"status": Status.RUNNING, "alive_at": timezone.now(), "attempts": F("attempts") + 1}
    if not row.filter(status=Status.QUEUED).update(**claim):
        return
    job = row.get()
    language = (job.user and job.user.language) or settings.LANGUAGE_CODE
    with showing_life(row), audit.acting(job.user, job.title), translation.override(language):
        try:
            result_url = _work_by_name[job.work](job, **job.arguments)
            outcome = {"status": Status.DONE, "percent": 100, "result_url": result_url or ""}
        except ValidationError as refusal:
            outcome = {"status": Status.FAILED, "error": " ".join(refusal.messages)}
        except Exception as error:
            logger.exception("Job %s failed", job_id)
            outcome = {"status": Status.FAILED, "error": f"{type(error).__name__}: {error}"}
    row.update(finished_at=timezone.now(), **outcome)


@app.task
def resume_jobs() -> None:
    silent = Job.objects.filter(alive_at__lt=lease_cutoff())
    died = silent.filter(status=Status.RUNNING)
    died.filter(attempts__gte=MAX_ATTEMPTS).update(
        status=Status.FAILED,
        finished_at=timezone.now(),
        error=_("Its process stopped each time it was tried."),
    )
    died.update(status=Status.QUEUED)
    for job_id in silent.filter(status=Status.QUEUED).values_list("pk", flat=True):
        Job.objects.filter(pk=job_id).update(alive_at=timezone.now())
        enqueue(run_job, job_id)


@contextmanager
def showing_life(row: QuerySet) -> Iterator[None]:
    """Keep the row's `alive_at` fresh, so that slow work is not taken for dead."""
    finished = Event()

    def beat() -> None:
        while not finished.wait(settings.LEASE_SECONDS / 4):
            # On SQLite the job's own transaction may hold the lock; the next beat tries again.
            with suppress(DatabaseError):
                row.update(alive_at=timezone.now())
            connection.close()

    Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


app.add_periodic_task(settings.LEASE_SECONDS / 2, resume_jobs.s(), name="resume-jobs")
