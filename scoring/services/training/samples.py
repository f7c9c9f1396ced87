"""What the models learn from: the stored cases, and the grades that engineers have confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from inspections.indicators import CODES, NOT_PRESENT
from inspections.services.review import confirmed_inspections
from scoring.engine.errors import EngineError
from scoring.engine.health.grading import NO_GRADE, Grading
from scoring.engine.learning.cases import Cases, Samples, find_families, require_confirmed_grades
from scoring.engine.learning.catalogue import FOS, HEALTH
from scoring.engine.learning.stability_model import PARAMETERS
from scoring.models import Case
from scoring.verdicts.health import LETTERS
from scoring.verdicts.indicator_values import SITE, SITE_FIELDS

MOST_CASES = 20_000
# An SVM's training time grows with the square of its rows, and engineers' habits change.
LATEST_GRADES = 1500
VALUE_FIELDS = (*CODES, *(f"slope__{name}" for name in SITE_FIELDS))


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
    numbers = np.array([row[2:] for row in rows], dtype=float).reshape(-1, 1 + len(PARAMETERS))
    failed = np.array([row[0] == Case.Outcome.FAILED if row[0] else np.nan for row in rows], dtype=float)
    return Cases(numbers[:, 1:], failed, numbers[:, 0], find_families(numbers[:, 1:], [row[1] for row in rows]))


def inspection_values(rows: list[tuple]) -> np.ndarray:
    """Indicator values from rows of VALUE_FIELDS, with C1 to C3 from the register unless they were measured."""
    values, register = np.split(np.array(rows, dtype=float).reshape(-1, len(VALUE_FIELDS)), [len(CODES)], axis=1)
    values[values == NOT_PRESENT] = np.nan
    values[:, SITE] = np.where(np.isnan(values[:, SITE]), register, values[:, SITE])
    return values


def _confirmed_grades(grading: Grading) -> Samples:
    latest = confirmed_inspections().order_by("-date", "-pk")[:LATEST_GRADES]
    rows = list(latest.values_list("grade", "slope", *VALUE_FIELDS))
    values = inspection_values([row[2:] for row in rows])
    samples = Samples(values, np.array([LETTERS.index(row[0]) for row in rows]), np.array([row[1] for row in rows]))
    return samples.where(grading.weighted_grade(grading.indicator_grades(values)) != NO_GRADE)
