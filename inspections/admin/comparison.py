"""An inspection's values beside those that it revises and those seen before."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from inspections.checklist import Answer, Item
from inspections.choices import LEVEL_OF_GRADE, Grade
from inspections.models import Inspection
from inspections.services.history import items_to_show, last_seen, not_after
from slopeasset.common.types import Words


class Shown(NamedTuple):
    text: str
    grade: Words = ""
    level: int = 0
    seen_on: date | None = None


class ComparedRow(NamedTuple):
    item: Item
    now: Shown
    revised: Shown | None  # only where the revision differs
    last: Shown | None


def shown(item: Item, answer: Answer | None) -> Shown:
    """A recorded value in words, with the grade that it earns."""
    grade = item.grade(answer)
    return Shown(item.text(answer), Grade(grade).label, LEVEL_OF_GRADE[grade]) if grade else Shown(item.text(answer))


def compared(inspection: Inspection, revised: Inspection | None, version_ids: Collection[int]) -> list[ComparedRow]:
    last = last_seen(not_after(inspection).exclude(pk__in=version_ids))[inspection.slope_id]
    now, was = inspection.answers, (revised or inspection).answers
    rows = []
    for item in items_to_show(inspection.slope, {*now, *was, *last}):
        code = item.code
        before_revision = shown(item, was.get(code)) if was.get(code) != now.get(code) else None
        seen = shown(item, last[code]["value"])._replace(seen_on=last[code]["date"]) if code in last else None
        rows.append(ComparedRow(item, shown(item, now.get(code)), before_revision, seen))
    return rows
