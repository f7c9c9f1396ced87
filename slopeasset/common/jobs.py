"""Starting background jobs, doing them, and starting again those whose process died."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.common import audit, claims
from slopeasset.common.choices import Status
from slopeasset.common.models import Job
from slopeasset.common.task_queue import app, enqueue

logger = logging.getLogger(__name__)

# Called as `work(job, **arguments)`, and safe to repeat. It may return the address of its result.
# A ValidationError is shown to the user as the cause of failure.
Work = Callable[..., str | None]
_work_by_name: dict[str, Work] = {}


def register_work(name: str, work: Work) -> None:
    """Call it in an app's `ready()`. Jobs store the name, so a released one changes only by a migration."""
    _work_by_name[name] = work


def start_job(title: str, work: str, user: User | None, **arguments: object) -> Job:
    """Queue the work that is registered under this name."""
    job = Job.objects.create(title=title, work=work, user=user, arguments=arguments)
    enqueue(run_job, job.pk)
    return job


@app.task
def run_job(job_id: int) -> None:
    row = Job.objects.filter(pk=job_id)
    job = claims.claim_queued(row)
    if job is None:
        return  # `resume_jobs` sent it a second time, and the other message came first
    language = (job.user and job.user.language) or settings.LANGUAGE_CODE
    with claims.showing_life(row), audit.acting(job.user, job.title), translation.override(language):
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
    error = _("Its process stopped each time it was tried.")
    claims.release_dead(Job.objects.all(), error=error, finished_at=timezone.now())
    # These were just released, or their message was lost.
    for job_id in claims.silent(Job.objects.filter(status=Status.QUEUED)).values_list("pk", flat=True):
        Job.objects.filter(pk=job_id).update(alive_at=timezone.now())
        enqueue(run_job, job_id)


app.add_periodic_task(settings.LEASE_SECONDS / 2, resume_jobs.s(), name="resume-jobs")
