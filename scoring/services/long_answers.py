"""A slope's remedies and reliability: at once where they are quick, and by a job where they are not."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext_noop

from scoring.engine.progress import OutOfTime, Progress, time_limit
from scoring.models import LongAnswer
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.choices import Status
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopes.models import Slope

if TYPE_CHECKING:
    from scoring.services.study import Study

SECONDS_IN_A_REQUEST = 2.0
REMEDY_FIGURES = ("ru", "angle", "height", "anchor_force", "anchor_rows", "pile_force", "pile_x", "bolt_force")

Figures = dict[str, Any]  # as JSON, in which a failed search is null


class Answer(NamedTuple):
    figures: Figures | None  # None while its job is at work
    percent: int = 100


def _remedies(study: "Study", progress: Progress) -> Figures:
    figures: Figures = {}
    remedies = study.remedies(lambda: progress(len(figures), len(REMEDY_FIGURES)))
    for name in REMEDY_FIGURES:
        figures[name] = getattr(remedies, name)
    return figures | {"needed": remedies.needed}


def _reliability(study: "Study", progress: Progress) -> Figures:
    return {"mechanisms": list(map(asdict, study.reliabilities(progress)))}


class Question(NamedTuple):
    title: str
    work: Callable[["Study", Progress], Figures]


QUESTIONS = {
    "remedies": Question(gettext_noop("What would fix it"), _remedies),
    "reliability": Question(gettext_noop("Reliability"), _reliability),
}


def answer(study: "Study", question: str, user: User) -> Answer:
    """Raises ValidationError if its job failed. Asking again then starts another."""
    asked = LongAnswer.objects.filter(slope=study.slope, question=question, inputs=study.digest).exclude(job=None)
    if not asked.exists():
        try:
            return Answer(_work_out(study, question, time_limit(SECONDS_IN_A_REQUEST)))
        except OutOfTime:
            _start(study, question, user)
    # The row is gone if the slope has just changed, and somebody else has asked of it as it now is.
    if (row := asked.select_related("job").first()) is None or row.job is None:
        return Answer(None, 0)
    if row.job.status == Status.FAILED:
        asked.delete()
        raise ValidationError(row.job.error)
    return Answer(row.figures, row.job.percent)


def answer_in_job(job: Job, slope_id: int, question: str) -> str:
    from scoring.services.study import Study

    study = Study.of(Slope.objects.get(pk=slope_id))
    figures = _work_out(study, question, job.report)
    LongAnswer.objects.filter(job=job).update(figures=figures, inputs=study.digest)
    return study.slope.get_absolute_url()


def _work_out(study: "Study", question: str, progress: Progress) -> Figures:
    return orjson.loads(bulk.as_json(QUESTIONS[question].work(study, progress)))


@transaction.atomic
def _start(study: "Study", question: str, user: User) -> None:
    """Of two people who ask at once, only the first starts a job."""
    row, _is_new = LongAnswer.objects.select_for_update().get_or_create(slope=study.slope, question=question)
    if row.inputs != study.digest:
        row.job = start_job(QUESTIONS[question].title, "study_slope", user, slope_id=study.slope.pk, question=question)
        row.inputs, row.figures = study.digest, None
        row.save()
