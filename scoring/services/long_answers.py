"""What the solver is asked by a page or the API: answered at once where that is quick, and by a job where it is not."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

import orjson
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from scoring.engine.progress import OutOfTime, Progress, time_limit, unwatched
from scoring.models import LongAnswer
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.choices import Status
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job

SECONDS_IN_A_REQUEST = 2.0
KEPT_FOR = timedelta(days=30)

Figures = dict[str, Any]  # as JSON, in which a failed search is null


class Question(NamedTuple):
    name: str  # of the function in `questions` that made it
    arguments: Figures  # from which a job makes it again
    title: str
    inputs: str  # a digest of all that the answer depends on
    work: Callable[[Progress], Figures]
    is_passing: bool = False  # asked of a draft, so that the asker's next one makes it needless


class StillWorking(Exception):
    def __init__(self, percent: int) -> None:
        self.percent = percent


def answer(question: Question, user: User) -> Figures:
    """Raises StillWorking while a job is at it. If that failed it raises ValidationError, and asking again retries."""
    if (row := _row_of(question)) is None:
        try:
            with time_limit(SECONDS_IN_A_REQUEST):
                return _work_out(question, unwatched)
        except OutOfTime:
            _start(question, user)
        row = _row_of(question)
    if row and row.figures is not None:
        return row.figures
    if row and row.job and row.job.status == Status.FAILED:
        row.delete()
        raise ValidationError(row.job.error)
    raise StillWorking(row.job.percent if row and row.job else 0)


def store_answer(job: Job, asked: Question) -> None:
    rows = LongAnswer.objects.filter(job=job)
    if rows.filter(inputs=asked.inputs).exists():
        rows.update(figures=_work_out(asked, job.report))
    else:
        rows.delete()  # The slope has changed since, so whoever still waits is now asking something else.


def _row_of(question: Question) -> LongAnswer | None:
    return LongAnswer.objects.filter(question=question.name, inputs=question.inputs).select_related("job").first()


def _work_out(question: Question, progress: Progress) -> Figures:
    return orjson.loads(bulk.as_json(question.work(progress)))


@transaction.atomic
def _start(question: Question, user: User) -> None:
    LongAnswer.objects.filter(job__finished_at__lt=timezone.now() - KEPT_FOR).delete()
    if question.is_passing:
        Job.objects.filter(user=user, status=Status.QUEUED, longanswer__question=question.name).delete()
    row, is_new = LongAnswer.objects.get_or_create(question=question.name, inputs=question.inputs)
    if is_new:  # of two people who ask at once, only the first starts a job
        row.job = start_job(question.title, "study_slope", user, question=question.name, **question.arguments)
        row.save()
