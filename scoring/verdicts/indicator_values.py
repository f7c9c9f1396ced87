"""The values in use of some checklist items, for a batch of slopes, from their inspections and the register."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

import numpy as np

from inspections.checklist import NOT_PRESENT, Answer, Answers, Item
from inspections.choices import Direction, Role, Works
from scoring.engine.health.history import values_in_use
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.state import InspectionFacts, SlopeFacts, SlopeState

_kind_of = attrgetter("slope_type", "material", *Works.values)


@dataclass
class IndicatorValues:
    """Unless it says otherwise, an array has a row a slope and a column an item."""

    items: Sequence[Item]
    values: np.ndarray  # as severities; NaN where not present or never seen
    not_present: np.ndarray
    seen_on: np.ndarray  # the date of each value as an ordinal, or 0 for one from the register
    missing: np.ndarray  # a grade without it is partial
    awaited: np.ndarray  # never seen and to be asked for, though no visit was incomplete for lack of it
    carried: np.ndarray
    unapproved: np.ndarray  # seen only on visits that are not approved
    expected: np.ndarray
    ever_at_c: np.ndarray  # whether any visit found it at C or D
    completely_seen_on: np.ndarray  # for each slope, the last approved visit that saw all that is asked, or 0
    inspections: Sequence[InspectionFacts]  # of all the slopes
    source: np.ndarray  # the place among `inspections` of the one that gave each value

    def answer(self, row: int, column: int) -> Answer:
        """A value in use, as it was recorded."""
        if not self.seen_on[row, column]:
            return float(self.values[row, column])
        answer = self.inspections[self.source[row, column]].answers[self.items[column].code]
        return answer if isinstance(answer, str) else float(answer)


def places_of(inspections: Sequence[InspectionFacts]) -> Sequence[int]:
    """Each visit's place in the order in which they were made. Where that cannot be told, they share one."""
    if len({inspection.date for inspection in inspections}) == len(inspections):
        return range(len(inspections))
    untimed = {inspection.date for inspection in inspections if inspection.time is None}
    moments = [(one.date, None if one.date in untimed else one.time) for one in inspections]
    return list(map(moments.index, moments))


def severities(visits: Sequence[Answers], items: Sequence[Item]) -> np.ndarray:
    """A row a visit and a column an item, with NaN for not seen. See `Item.severity`."""
    table = np.empty((len(visits), len(items)))
    codes = [item.code for item in items]
    for column, answers in enumerate(zip(*[map(one.get, codes) for one in visits], strict=True)):
        item = items[column]
        if item.options or item.worse == Direction.LOW:
            known = {answer: item.severity(answer) for answer in set(answers) if answer is not None}
            answers = tuple(map(known.get, answers))
        table[:, column] = answers
    return table


def limits_of(items: Sequence[Item]) -> np.ndarray:
    """Three rows: the severities at which grades B, C and D begin."""
    return np.array([item.limits for item in items], dtype=float).reshape(-1, 3).T


def indicator_values(
    states: Sequence[SlopeState], items: Sequence[Item], not_needed: Collection[str] = ()
) -> IndicatorValues:
    """Each of the slopes must have an inspection. A visit is complete without the items `not_needed`."""
    inspected = [state.slope for state in states]
    inspections = [inspection for state in states for inspection in state.inspections]
    recorded = severities([inspection.answers for inspection in inspections], items)
    counts = np.array([len(state.inspections) for state in states])
    last = counts.cumsum() - 1
    first = last - counts + 1
    b_from, c_from, _d_from = limits_of(items)
    of_site = np.array([item.is_of_site for item in items], dtype=bool)

    days = np.array([inspection.date.toordinal() for inspection in inspections])
    approved = np.array([inspection.approved for inspection in inspections])
    returned = np.array([inspection.returned for inspection in inspections])

    datum = np.repeat([(slope.datum_reset_on or date.min).toordinal() for slope in inspected], counts)
    from_datum = np.array([item.from_datum for item in items], dtype=bool)
    before_datum = (days < datum)[:, None] & from_datum & (recorded != NOT_PRESENT)
    # A returned inspection's bad news stands, but it vouches for nothing.
    unvouched = returned[:, None] & (recorded < b_from)
    places = np.array([place for state in states for place in places_of(state.inspections)])
    usable = np.where(before_datum | unvouched, np.nan, recorded)
    values, source, last_seen, ever_approved = values_in_use(usable, approved, places, first)
    seen_on = np.where(source >= 0, days[source], 0)
    stale = (last_seen >= 0) & (days[last_seen] < days[last][:, None])

    asked = asked_of(inspected, items)
    ever_measured = np.logical_or.reduceat(recorded >= 0, first) & ~of_site
    # An item that joined the checklist after the last visit cannot have been seen. The weighted grade stands without
    # the items that count only when severe.
    asked_since = np.array([(item.asked_since or date.min).toordinal() for item in items])
    optional = np.array([item.role == Role.SEVERE for item in items], dtype=bool) | (days[last][:, None] <= asked_since)
    expected = asked & ~optional | ever_measured

    if of_site.any():
        register = register_values(inspected, items)
        unapproved_and_better = ~approved[source] & (values <= register)
        from_register = ~np.isnan(register) & (stale | ~(values >= 0) | unapproved_and_better)
        values = np.where(from_register, register, values)
        seen_on[from_register] = 0

    unseen, not_present = np.isnan(values), values == NOT_PRESENT
    values[not_present] = np.nan
    needed = asked & np.array([item.code not in not_needed for item in items], dtype=bool)
    is_complete = approved & (~np.isnan(recorded) | ~np.repeat(needed, counts, axis=0)).all(axis=1)
    return IndicatorValues(
        items,
        values,
        not_present,
        seen_on,
        missing=unseen & expected,
        awaited=unseen & asked & ~expected,
        # A site does not decay between visits, nor do sound works that the register says are gone.
        carried=stale & ~np.isnan(values) & ~of_site & (asked | (values >= b_from)),
        unapproved=~ever_approved & (seen_on > 0),
        expected=expected,
        ever_at_c=np.logical_or.reduceat(recorded >= c_from, first) & ~of_site,
        completely_seen_on=np.maximum.reduceat(np.where(is_complete, days, 0), first),
        inspections=inspections,
        source=source,
    )


def register_values(slopes: Sequence[SlopeFacts], items: Sequence[Item]) -> np.ndarray:
    """What the register gives for the items of the site, and NaN for the others."""
    table, slopes = np.full((len(slopes), len(items)), np.nan), list(map(at_its_worst, slopes))
    for column, item in enumerate(items):
        if item.is_of_site:
            table[:, column] = list(map(attrgetter(item.register_field), slopes))
    return table


def asked_of(slopes: Sequence[SlopeFacts], items: Sequence[Item]) -> np.ndarray:
    """An item of the site is needed only where it is known to apply. Any other is, wherever it might."""
    kinds = list(map(_kind_of, slopes))
    examples = dict(zip(kinds, slopes, strict=True))
    table = [
        [item.is_asked_of(slope) and item.applies_to(slope, if_unknown=not item.is_of_site) for item in items]
        for slope in examples.values()
    ]
    row_of = {kind: row for row, kind in enumerate(examples)}
    return np.array(table, dtype=bool)[list(map(row_of.__getitem__, kinds))]
