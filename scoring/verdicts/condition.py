"""The rules of evidence that the works and the ground share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from inspections.checklist import Item
from inspections.engine.grades import LETTERS, NO_GRADE, C, grade_number
from scoring.verdicts.indicator_values import IndicatorValues, limits_of, places_of, severities
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.state import InspectionFacts, Moment, SlopeState

Visits = Sequence[InspectionFacts]


@dataclass(slots=True)
class Condition:
    """What visits have shown of one part of a slope."""

    grade: int = NO_GRADE
    partial: bool = False
    oldest_value_on: date | None = None  # of those that an engineer has approved
    passes: bool = False  # a complete, approved inspection shows it sound enough to clear a flag
    ever_bad: bool = False  # some visit found a defect at C or D, or was given such a grade
    unmended: "Condition | None" = None  # how it stood when last at C or D, if nothing has passed since
    needs_every_visit: bool = False  # those that were left out of the state may decide `unmended`
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)

    def is_undecided(self, state: SlopeState) -> bool:
        may_have_been_bad = self.ever_bad or state.every_visit_from is not None
        return may_have_been_bad and not self.wrong and not self.passes

    def suppose(self, grade: int) -> None:
        """Put this grade in place of the one that was found. What has no grade gains none, and doubts stay."""
        if self.grade or self.unmended:
            self.grade, self.unmended = grade, None
            self.wrong = [Reason(Code.CONFIRMED_GRADE, {"grade": LETTERS[grade]})] if grade >= C else []

    def note_carried(self, codes_by_day: dict[date, list[str]]) -> None:
        for day, codes in sorted(codes_by_day.items(), reverse=True):
            self.notes.append(Reason(Code.CARRIED, {"date": day.isoformat(), "indicators": codes}))
            self.oldest_value_on = self.oldest_value_on and min(day, self.oldest_value_on)


def find_unmended(
    states: Sequence[SlopeState],
    conditions: Sequence[Condition],
    judge: Callable[[Sequence[SlopeState]], Sequence[Condition]],
) -> None:
    """Where a condition neither passes nor fails, go back visit by visit until it does one or the other.

    The flag thus follows from the inspections alone, whatever order they came in and however they were corrected.
    """
    undecided = [(state, now) for state, now in zip(states, conditions, strict=True) if now.is_undecided(state)]
    while undecided:
        earlier = []
        for state, now in undecided:
            if state.inspections[-1].date == state.every_visit_from:
                now.needs_every_visit = True
            elif (before := _a_step_back(state)).inspections:
                earlier.append((before, now))
        undecided = []
        for (state, now), then in zip(earlier, judge([state for state, _ in earlier]), strict=True):
            if then.wrong:
                # It may have come back this far only because visits were left out, so the whole history decides.
                now.unmended, now.needs_every_visit = then, state.every_visit_from is not None
            elif then.is_undecided(state):
                undecided.append((state, now))


def _a_step_back(state: SlopeState) -> SlopeState:
    """The state before its latest visit, or before a datum reset that came after that."""
    if (reset_on := state.slope.datum_reset_on) and reset_on > state.inspections[-1].date:
        return state._replace(slope=state.slope._replace(datum_reset_on=None))
    places = places_of(state.inspections)
    return state._replace(inspections=state.inspections[: places.index(places[-1])])


def latest_visits(inspections: Visits) -> tuple[Visits, Visits]:
    """The last approved visit with any that share its place, and the unapproved visits from that place on."""
    last = inspections[-1]
    if last.approved and (len(inspections) == 1 or inspections[-2].date != last.date):
        return (last,), ()
    placed = list(zip(inspections, places_of(inspections), strict=True))
    since = max((place for one, place in placed if one.approved), default=0)
    latest = [one for one, place in placed if place >= since]
    return [one for one in latest if one.approved], [one for one in latest if not one.approved]


def worsened_since(since: Moment, inspections: Visits, items: Sequence[Item], by_grade: bool) -> list[Item]:
    """The items that a later visit found at C or D, and worse than before: by a whole grade, or else at all."""
    if not inspections:
        return []
    values, limits = severities([one.answers for one in inspections], items), limits_of(items)
    sizes = np.where(np.isnan(values), np.nan, grade_number(values, limits)) if by_grade else values
    known, worse = np.zeros(len(items)), np.zeros(len(items), dtype=bool)
    for inspection, value, size in zip(inspections, values, sizes, strict=True):
        if (inspection.date, inspection.received_at) > since:
            worse |= (value >= limits[1]) & (size > known)
        known = np.where(np.isnan(size), known, size)
    return [item for item, is_worse in zip(items, worse, strict=True) if is_worse]


def item_grades(in_use: IndicatorValues) -> np.ndarray:
    """NaN where there is no value."""
    return np.where(np.isnan(in_use.values), np.nan, grade_number(in_use.values, limits_of(in_use.items)))


def defects_by_row(in_use: IndicatorValues, grades: np.ndarray) -> dict[int, list[Reason]]:
    """Each row's items at C or D, worst first."""
    rows, columns = np.nonzero(grades >= C)
    order = np.argsort(-grades[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    found = defaultdict(list)
    for row, column, grade in zip(rows.tolist(), columns.tolist(), grades[rows, columns].tolist(), strict=True):
        code, value = in_use.items[column].code, in_use.answer(row, column)
        found[row].append(Reason(Code.DEFECT, {"indicator": code, "value": value, "grade": LETTERS[int(grade)]}))
    return found


def codes_by_row(in_use: IndicatorValues, mask: np.ndarray) -> dict[int, list[str]]:
    found, codes = defaultdict(list), [item.code for item in in_use.items]
    for row, column in np.argwhere(mask).tolist():
        found[row].append(codes[column])
    return found


def carried_by_row(in_use: IndicatorValues, mask: np.ndarray) -> dict[int, dict[date, list[str]]]:
    """Each row's items, by the day on which they were last seen."""
    found: dict[int, dict[date, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (row, column), ordinal in zip(np.argwhere(mask).tolist(), in_use.seen_on[mask].tolist(), strict=True):
        found[row][date.fromordinal(ordinal)].append(in_use.items[column].code)
    return found
