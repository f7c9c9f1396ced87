"""The five levels by which risk, grades and states are coloured, and the words that go with the colours."""

from typing import NamedTuple

from django.db.models import Case, Q, Value, When
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from slopeasset.common.types import Words


class Band(NamedTuple):
    level: int
    lowest: int
    highest: int
    label: Words


RISK_BANDS = (
    Band(1, 1, 2, _("Very low")),
    Band(2, 3, 5, _("Low")),
    Band(3, 6, 9, _("Medium")),
    Band(4, 10, 16, _("High")),
    Band(5, 20, 25, _("Very high")),
)
LEVEL_OF_STATE = {"stable": 1, "basically_stable": 3, "under_stable": 4, "unstable": 5}
NO_GRADE = "none"
COUNTED_GRADES = {**dict(Grade.choices), NO_GRADE: _("No grade, or a partial A or B")}
SCALE = range(1, 6)  # of likelihood and of consequence


def band_of(risk: int) -> Band:
    return next(band for band in RISK_BANDS if risk <= band.highest)


def grade_text(grade: str, partial: bool) -> str:
    """Blank for no grade."""
    if not grade:
        return ""
    return str(_("%(grade)s (partial)") % {"grade": Grade(grade).label} if partial else Grade(grade).label)


def ground_text(grade: str, partial: bool) -> str:
    return grade_text(grade, partial) or str(_("Ground not yet inspected"))


def counts_as(grade: str, prefix: str = "", of_ground: bool = False) -> Q:
    """Scores under a key of COUNTED_GRADES. Missing data never counts as good, so a partial A or B has no grade."""
    good = (Grade.A, Grade.B)
    columns = ("ground_grade", "ground_partial") if of_ground else ("health_grade", "partial")
    letter, partial = (prefix + column for column in columns)
    if grade == NO_GRADE:
        return Q((letter, "")) | Q((f"{letter}__in", good), (partial, True))
    return Q((letter, grade), (partial, False)) if grade in good else Q((letter, grade))


def counted_grade(prefix: str = "", of_ground: bool = False) -> Case:
    return Case(*(When(counts_as(grade, prefix, of_ground), then=Value(grade)) for grade in COUNTED_GRADES))
