"""An inspection's values beside those that it revises and those seen before."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from django.utils.translation import gettext as _

from inspections.choices import LEVEL_OF_GRADE, Grade
from inspections.engine.grades import grade_letter
from inspections.indicators import INDICATORS, NOT_PRESENT_TEXT, Indicator
from inspections.models import Inspection
from inspections.models.limits import limits_of
from inspections.services.history import last_seen, not_after
from slopeasset.common.types import Words
from slopes.models import RuleSet


class Shown(NamedTuple):
    text: str
    grade: Words = ""
    level: int = 0
    seen_on: date | None = None


class ComparedRow(NamedTuple):
    indicator: Indicator
    now: Shown
    revised: Shown | None  # only where the revision differs
    last: Shown | None


def shown(value: float | str | None, unit: str, limits: tuple[float, ...]) -> Shown:
    """A recorded value in words, with the grade that it earns."""
    if value is None or isinstance(value, str):
        return Shown(_("not present") if value == NOT_PRESENT_TEXT else _("not seen"))
    grade = Grade(grade_letter(value, limits))
    return Shown(f"{value:g} {unit}".strip(), grade.label, LEVEL_OF_GRADE[grade])


def compared(inspection: Inspection, revised: Inspection | None, version_ids: Collection[int]) -> list[ComparedRow]:
    last = last_seen(not_after(inspection).exclude(pk__in=version_ids))[inspection.slope_id]
    now, was, limits = inspection.indicators, (revised or inspection).indicators, limits_of(RuleSet.in_use())
    rows = []
    for indicator in INDICATORS:
        code, scale = indicator.name, (indicator.unit, limits[indicator.name])
        before_revision = shown(was.get(code), *scale) if was.get(code) != now.get(code) else None
        seen = shown(last[code]["value"], *scale)._replace(seen_on=last[code]["date"]) if code in last else None
        rows.append(ComparedRow(indicator, shown(now.get(code), *scale), before_revision, seen))
    return rows
