"""What the models learn from: the stored cases, and the grades that engineers have confirmed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from inspections.checklist import NOT_PRESENT, Item
from inspections.engine.grades import LETTERS, NO_GRADE
from inspections.models import Inspection
from inspections.models.checklist import known_items
from inspections.services.review import confirmed_inspections
from scoring.engine.errors import EngineError
from scoring.engine.health.grading import Grading
from scoring.engine.learning.cases import Cases, Samples, find_families, require_confirmed_grades
from scoring.engine.learning.catalogue import FOS, HEALTH
from scoring.engine.learning.stability_model import PARAMETERS
from scoring.models import Case
from scoring.verdicts.indicator_values import severities
from slopeasset.common.bulk import among

MOST_CASES = 20_000
# An SVM's training time grows with the square of its rows, and engineers' habits change.
LATEST_GRADES = 1500


@contextmanager
def refusing() -> Iterator[None]:
    """Word the engine's refusal in the user's language."""
    try:
        yield
    except EngineError as error:
        raise ValidationError(_(error.message) % error.values) from error


def samples_for(task: str, grading: Grading) -> Samples:
    """Refuses, with the reason, if there is too little to learn from."""
    with refusing():
        if task == HEALTH:
            samples = _confirmed_grades(grading)
            require_confirmed_grades(samples)
            return samples
        return _cases().factors() if task == FOS else _cases().outcomes()


def from_three_gorges() -> np.ndarray:
    """For each case with an outcome, whether its `location` column names the Three Gorges."""
    extras = Case.objects.filter(retired=False).exclude(status="").order_by("code").values_list("extra", flat=True)
    places = [str(extra.get("location", "")).lower() for extra in extras]
    return np.array(["three gorges" in place or "三峡" in place for place in places])


def _cases() -> Cases:
    stored = Case.objects.filter(retired=False).order_by("code")
    rows = list(stored.values_list("status", "family", "reported_fos", *PARAMETERS)[: MOST_CASES + 1])
    if len(rows) > MOST_CASES:
        raise ValidationError(_("Training takes at most %(limit)s cases. Retire some.") % {"limit": MOST_CASES})
    parameters = np.array([six for _status, _family, _fos, *six in rows], dtype=float).reshape(-1, len(PARAMETERS))
    failed = np.array([status == Case.Outcome.FAILED if status else np.nan for status, *_rest in rows], dtype=float)
    reported = np.array([fos for _status, _family, fos, *_six in rows], dtype=float)
    return Cases(parameters, failed, reported, find_families(parameters, [family for _status, family, *_rest in rows]))


def inspection_values(inspections: QuerySet[Inspection], items: Sequence[Item]) -> np.ndarray:
    """A row an inspection. The site's items come from the register unless they were measured."""
    of_site = {column: item.register_field for column, item in enumerate(items) if item.is_of_site}
    rows = list(inspections.values("answers", *{f"slope__{name}" for name in of_site.values()}))
    values = severities([row["answers"] for row in rows], items)
    values[values == NOT_PRESENT] = np.nan
    for column, name in of_site.items():
        register = np.array([row[f"slope__{name}"] for row in rows], dtype=float)
        values[:, column] = np.where(np.isnan(values[:, column]), register, values[:, column])
    return values


def _confirmed_grades(grading: Grading) -> Samples:
    latest = confirmed_inspections().order_by("-date", "-pk")
    rows = list(latest.values_list("pk", "grade", "slope", named=True)[:LATEST_GRADES])
    same = Inspection.objects.filter(pk__in=among(row.pk for row in rows)).order_by("-date", "-pk")
    values = inspection_values(same, [known_items()[code] for code in grading.codes])
    grades = np.array([LETTERS.index(row.grade) for row in rows])
    samples = Samples(values, grades, np.array([row.slope for row in rows]))
    return samples.where(grading.weighted_grade(grading.indicator_grades(values)) != NO_GRADE)
