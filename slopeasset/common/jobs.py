"""Starting background jobs, doing them, and starting again those whose process died."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from slopeasset.accounts.models import User
from slopeasset.common import audit, claims, confined
from slopeasset.common.choices import Status
from slopeasset.common.models import Job
from slopeasset.common.task_queue import HeldTasks, app, enqueue, hold_tasks, is_worker

logger = logging.getLogger(__name__)

# Called as `work(job, **arguments)`, and safe to repeat. It may return the address of its result.
# A ValidationError is shown to the user as the cause of failure.
Work = Callable[..., str | None]
Outcome = dict[str, object]  # the fields of a job that has ended
OUT_OF_MEMORY = gettext_noop(
    "Its process stopped, most likely for lack of memory. Split the work, or give the server more memory."
)
_work_by_name: dict[str, Work] = {}
_is_large: dict[str, Callable[[Job], bool]] = {}


def register_work(name: str, work: Work, is_large: Callable[[Job], bool] | None = None) -> None:
    """Call it in an app's `ready()`. Jobs store the name, so a released one changes only by a migration.

    A job that `is_large` is given a process of its own, which takes a second or two to start.
    """
    _work_by_name[name] = work
    if is_large:
        _is_large[name] = is_large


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
    with claims.showing_life(row), translation.override(language):
        outcome = _do_apart(job) if _may_exhaust_memory(job) and is_worker() else _do(job)
    row.update(finished_at=timezone.now(), **outcome)


def _may_exhaust_memory(job: Job) -> bool:
    """Any job that is tried again may be what killed its process."""
    return job.attempts > 1 or (job.work in _is_large and _is_large[job.work](job))


def _do(job: Job) -> Outcome:
    try:
        with audit.acting(job.user, job.title):
            result_url = _work_by_name[job.work](job, **job.arguments)
    except ValidationError as refusal:
        return _failed(" ".join(refusal.messages))
    except MemoryError:
        return _failed(_(OUT_OF_MEMORY))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        return _failed(f"{type(error).__name__}: {error}")
    return {"status": Status.DONE, "percent": 100, "result_url": result_url or ""}


def _do_apart(job: Job) -> Outcome:
    """In a process of its own, so that the server outlives it."""
    try:
        outcome, tasks = confined.call_in_installation(_do_in_child, job)
    except (confined.ReaderStopped, EOFError):  # the second if it died while starting
        return _failed(_(OUT_OF_MEMORY))
    for name, arguments in tasks:
        enqueue(app.tasks[name], *arguments)
    return outcome


def _do_in_child(job: Job) -> tuple[Outcome, HeldTasks]:
    tasks = hold_tasks()
    return _do(job), tasks


def _failed(error: str) -> Outcome:
    return {"status": Status.FAILED, "error": error}


@app.task
def resume_jobs() -> None:
    error = _("Its process stopped each time it was tried.")
    claims.release_dead(Job.objects.all(), error=error, finished_at=timezone.now())
    # These were just released, or their message was lost.
    for job_id in claims.silent(Job.objects.filter(status=Status.QUEUED)).values_list("pk", flat=True):
        Job.objects.filter(pk=job_id).update(alive_at=timezone.now())
        enqueue(run_job, job_id)


app.add_periodic_task(settings.LEASE_SECONDS / 2, resume_jobs.s(), name="resume-jobs")
