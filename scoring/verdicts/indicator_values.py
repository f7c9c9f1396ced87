"""The indicator values in use for a batch of slopes, from their inspections and the register."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

import numpy as np

from inspections.choices import Group
from inspections.indicators import CODES, INDICATORS, NOT_PRESENT
from scoring.engine.health.grading import Grading
from scoring.engine.health.history import values_in_use
from scoring.verdicts.state import InspectionFacts, SlopeFacts, SlopeState
from slopes.choices import Material

FROM_DATUM = np.array([indicator.from_datum for indicator in INDICATORS])
WORKS_FIELDS = [indicator.group.value for indicator in INDICATORS if indicator.group != Group.SITE]
SITE_FIELDS = [indicator.register_field for indicator in INDICATORS if indicator.group == Group.SITE]
WORKS, SITE = slice(len(WORKS_FIELDS)), slice(len(WORKS_FIELDS), None)


@dataclass
class IndicatorValues:
    """Each array has a row a slope and a column an indicator."""

    values: np.ndarray  # NaN where not present or never seen
    seen_on: np.ndarray  # the date of each value as an ordinal, or 0 for one from the register
    missing: np.ndarray
    carried: np.ndarray
    unreviewed: np.ndarray  # needed, and seen only on visits that are not approved
    ever_at_c: np.ndarray  # for each slope: whether any visit found the works at C or D


def places_of(inspections: Sequence[InspectionFacts]) -> Sequence[int]:
    """Each visit's place in the order in which they were made. Where that cannot be told, they share one."""
    if len({inspection.date for inspection in inspections}) == len(inspections):
        return range(len(inspections))
    untimed = {inspection.date for inspection in inspections if inspection.time is None}
    moments = [(one.date, None if one.date in untimed else one.time) for one in inspections]
    return list(map(moments.index, moments))


def indicator_values(states: Sequence[SlopeState], grading: Grading) -> IndicatorValues:
    """Each of the slopes must have an inspection."""
    inspected = [state.slope for state in states]
    inspections = [inspection for state in states for inspection in state.inspections]
    recorded = np.array([inspection.values for inspection in inspections], dtype=float)
    counts = np.array([len(state.inspections) for state in states])
    last = counts.cumsum() - 1
    first = last - counts + 1

    days = np.array([inspection.date.toordinal() for inspection in inspections])
    approved = np.array([inspection.approved for inspection in inspections])
    returned = np.array([inspection.returned for inspection in inspections])

    datum = np.repeat([(slope.datum_reset_on or date.min).toordinal() for slope in inspected], counts)
    before_datum = (days < datum)[:, None] & FROM_DATUM & (recorded != NOT_PRESENT)
    # A returned inspection's bad news stands, but it vouches for nothing.
    unvouched = returned[:, None] & (recorded < grading.limits[:, 0])
    places = np.array([place for state in states for place in places_of(state.inspections)])
    usable = np.where(before_datum | unvouched, np.nan, recorded)
    values, source, last_seen, ever_approved = values_in_use(usable, approved, places, first)
    seen_on = np.where(source >= 0, days[source], 0)
    stale = (last_seen >= 0) & (days[last_seen] < days[last][:, None])

    expected = np.ones_like(stale)
    ever_measured = np.logical_or.reduceat(recorded >= 0, first)
    listed = _columns(inspected, WORKS_FIELDS) != 0
    expected[:, WORKS] = listed | ever_measured[:, WORKS]
    expected[:, CODES.index("C1")] = [slope.material == Material.EXPANSIVE_SOIL.value for slope in inspected]

    register = _columns(inspected, SITE_FIELDS)
    unapproved_and_better = ~approved[source[:, SITE]] & (values[:, SITE] <= register)
    from_register = ~np.isnan(register) & (stale[:, SITE] | ~(values[:, SITE] >= 0) | unapproved_and_better)
    values[:, SITE] = np.where(from_register, register, values[:, SITE])
    seen_on[:, SITE][from_register] = 0

    missing = np.isnan(values) & expected
    unreviewed = expected & ~ever_approved & (seen_on > 0)
    values[values == NOT_PRESENT] = np.nan
    carried = stale & ~np.isnan(values)
    # A site does not decay between visits, nor do sound works that the register says are gone.
    carried[:, SITE] = False
    carried[:, WORKS] &= listed | (values >= grading.limits[:, 0])[:, WORKS]
    ever_at_c = np.logical_or.reduceat((recorded >= grading.limits[:, 1])[:, WORKS].any(axis=1), first)
    return IndicatorValues(values, seen_on, missing, carried, unreviewed, ever_at_c)


def _columns(slopes: Sequence[SlopeFacts], names: list[str]) -> np.ndarray:
    distinct = sorted(set(names))
    table = np.array(list(map(attrgetter(*distinct), slopes)), dtype=float)
    return table[:, [distinct.index(name) for name in names]]
