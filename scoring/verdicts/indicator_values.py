"""The indicator values in use for a batch of slopes, from their inspections and the register."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Case, F, Q, When

from inspections.choices import Group
from inspections.indicators import CODES, INDICATORS, NOT_PRESENT
from inspections.models import Inspection
from scoring.engine.health.grading import Grading
from scoring.engine.health.history import values_in_use
from scoring.verdicts.facts import SlopeFacts
from slopeasset.common.bulk import among
from slopes.choices import Material

APPROVED, RETURNED = Inspection.Status.APPROVED.value, Inspection.Status.RETURNED.value
FROM_DATUM = np.array([indicator.from_datum for indicator in INDICATORS])
WORKS_FIELDS = [indicator.group.value for indicator in INDICATORS if indicator.group != Group.SITE]
SITE_FIELDS = [indicator.register_field for indicator in INDICATORS if indicator.group == Group.SITE]
WORKS, SITE = slice(len(WORKS_FIELDS)), slice(len(WORKS_FIELDS), None)


class InspectionFacts(NamedTuple):
    slope_id: int
    id: int
    date: date
    status: str
    grade: str


@dataclass
class Readings:
    """Arrays have a row for each of `slopes`, which are those ever inspected, and a column an indicator."""

    slopes: list[SlopeFacts]
    visits: list[InspectionFacts]
    first: list[int]  # each slope's visits, as positions in `visits`
    last: list[int]
    values: np.ndarray  # NaN where not present or never seen
    seen_on: np.ndarray  # the date of each value as an ordinal, or 0 for one from the register
    missing: np.ndarray
    carried: np.ndarray


def read_visits(slopes: Sequence[SlopeFacts], grading: Grading) -> Readings | None:
    by_id = {slope.id: slope for slope in slopes}
    inspections = Inspection.objects.filter(slope__in=among(by_id)).exclude(status=Inspection.Status.SUPERSEDED)
    # A revision that moves the date back must not hide its bad news behind the inspection that it revises.
    backdated = When(~Q(status=APPROVED), revises__date__gt=F("date"), then="revises__date")
    in_order = inspections.order_by("slope", Case(backdated, default="date"), "pk")
    rows = list(in_order.values_list(*InspectionFacts._fields, *CODES))
    if not rows:
        return None
    visits = [InspectionFacts._make(row[:5]) for row in rows]
    recorded = np.array([row[5:] for row in rows], dtype=float)
    slope_ids, first, counts = np.unique([visit.slope_id for visit in visits], return_index=True, return_counts=True)
    inspected = [by_id[slope_id] for slope_id in slope_ids.tolist()]
    last = first + counts - 1
    days = np.array([visit.date.toordinal() for visit in visits])
    status = np.array([visit.status for visit in visits])

    datum = np.repeat([(slope.datum_reset_on or date.min).toordinal() for slope in inspected], counts)
    before_datum = (days < datum)[:, None] & FROM_DATUM & (recorded != NOT_PRESENT)
    # A returned inspection's bad news stands, but it vouches for nothing.
    unvouched = (status == RETURNED)[:, None] & (recorded < grading.limits[:, 0])
    values, source, last_seen = values_in_use(
        np.where(before_datum | unvouched, np.nan, recorded), status == APPROVED, first
    )
    seen_on = np.where(source >= 0, days[source], 0)
    stale = (last_seen >= 0) & (days[last_seen] < days[last][:, None])

    expected = np.ones_like(stale)
    ever_measured = np.logical_or.reduceat(recorded >= 0, first)
    listed = _columns(inspected, WORKS_FIELDS) != 0
    expected[:, WORKS] = listed | ever_measured[:, WORKS]
    expected[:, CODES.index("C1")] = [slope.material == Material.EXPANSIVE_SOIL.value for slope in inspected]

    register = _columns(inspected, SITE_FIELDS)
    from_register = ~np.isnan(register) & (stale[:, SITE] | ~(values[:, SITE] >= 0))
    values[:, SITE] = np.where(from_register, register, values[:, SITE])
    seen_on[:, SITE][from_register] = 0

    missing = np.isnan(values) & expected
    values[values == NOT_PRESENT] = np.nan
    carried = stale & ~np.isnan(values)
    # A site does not decay between visits, nor do sound works that the register says are gone.
    carried[:, SITE] = False
    carried[:, WORKS] &= listed | (values >= grading.limits[:, 0])[:, WORKS]
    return Readings(inspected, visits, first.tolist(), last.tolist(), values, seen_on, missing, carried)


def _columns(slopes: Sequence[SlopeFacts], names: list[str]) -> np.ndarray:
    by_name: dict[str, Any] = {
        name: np.array([getattr(slope, name) for slope in slopes], dtype=float) for name in set(names)
    }
    return np.column_stack([by_name[name] for name in names])
