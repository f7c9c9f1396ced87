"""The health of a slope's protection works: its grade, the defects behind it, and what was not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import filterfalse

import numpy as np

from inspections.engine.grades import LETTERS, NO_GRADE, C
from inspections.indicators import CODES
from scoring.verdicts.indicator_values import WORKS, indicator_values, places_of
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.state import InspectionFacts, SlopeFacts, SlopeState

Visits = Sequence[InspectionFacts]


@dataclass(slots=True)
class Health:
    grade: int = NO_GRADE
    weighted_grade: int = NO_GRADE
    weighted_mean: float = 0.0
    model_grade: int = NO_GRADE  # GS-SVM's, if it is in use
    partial: bool = False
    uninspected: bool = False  # it may have works, and none has been seen
    inspection_id: int | None = None
    oldest_value_on: date | None = None  # of those that an engineer has approved
    passes: bool = False  # a complete, approved inspection shows it sound enough to clear a flag
    ever_bad: bool = False  # some visit found a defect at C or D, or was given such a grade
    unmended: "Health | None" = None  # how it stood when last at C or D, if nothing has passed since
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)


def judge_health(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    inspected = [state for state in states if state.inspections]
    healths = _judge_inspected(inspected, rules)
    _find_unmended(list(zip(inspected, healths, strict=True)), rules)
    judged = iter(healths)
    return [next(judged) if state.inspections else _never_visited(state.slope) for state in states]


def _find_unmended(slopes: list[tuple[SlopeState, Health]], rules: Rules) -> None:
    """Where the works neither pass nor fail, go back visit by visit until they do one or the other.

    The flag thus follows from the inspections alone, whatever order they came in and however they were corrected.
    """
    undecided = [(state, health) for state, health in slopes if _is_undecided(health)]
    while earlier := [(before, health) for state, health in undecided if (before := _a_step_back(state)).inspections]:
        undecided = []
        for (state, health), then in zip(
            earlier, _judge_inspected([state for state, _ in earlier], rules), strict=True
        ):
            if then.wrong:
                health.unmended = then
            elif _is_undecided(then):
                undecided.append((state, health))


def _is_undecided(health: Health) -> bool:
    return health.ever_bad and not health.wrong and not health.passes


def _a_step_back(state: SlopeState) -> SlopeState:
    """The state before its latest visit, or before a datum reset that came after that."""
    if (reset_on := state.slope.datum_reset_on) and reset_on > state.inspections[-1].date:
        return state._replace(slope=state.slope._replace(datum_reset_on=None))
    places = places_of(state.inspections)
    return state._replace(inspections=state.inspections[: places.index(places[-1])])


def _never_visited(slope: SlopeFacts) -> Health:
    has_no_works = slope.drains is False and slope.surface is False and slope.wall is False
    return Health(uninspected=not has_no_works, notes=[Reason(Code.NO_WORKS if has_no_works else Code.NEVER_INSPECTED)])


def _judge_inspected(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    if not states:
        return []
    grading, model = rules.grading, rules.health_model
    in_use = indicator_values(states, grading)
    grades = grading.indicator_grades(in_use.values)
    weighted = grading.weighted_grade(grades)
    modelled = grading.bounded(model.predict(grades), grades) if model else np.full(len(states), NO_GRADE)
    # Good news waits for approval, so until then a sound grade is partial.
    looks_sound = np.maximum(weighted, modelled) < C
    missing = _columns_by_row(in_use.missing | in_use.unreviewed & looks_sound[:, None])
    carried = _columns_by_row(in_use.carried)
    # A high or steep site is a reason only where it helps to make the weighted grade C or D.
    defects = _defects(in_use.values, np.where(grading.works | (weighted >= C)[:, None], grades, NO_GRADE))
    arrays = (weighted, grading.weighted_mean(grades), modelled, grading.floor(grades), in_use.ever_at_c)

    judged = []
    for row, (by_weight, mean, by_model, floor, ever_at_c) in enumerate(
        zip(*(a.tolist() for a in arrays), strict=True)
    ):
        inspections = states[row].inspections
        reviewed, awaiting = _latest_visits(inspections)
        if not reviewed and by_weight < C and by_model < C:
            by_weight = by_model = NO_GRADE
        health = Health(max(by_weight, by_model), by_weight, mean, by_model, partial=row in missing)
        health.inspection_id, health.oldest_value_on = inspections[-1].id, reviewed[0].date if reviewed else None
        confirmed = _apply_confirmed_grade(health, reviewed, awaiting, floor)
        if health.grade >= C:
            health.wrong = _why_flagged(health, defects.get(row, []), confirmed, floor)
        else:
            health.notes = [Reason(Code.LESSER_DEFECT, one.values) for one in defects.get(row, ()) if _is_works(one)]
            if confirmed:
                health.notes.append(Reason(Code.ENGINEERS_GRADE, {"grade": LETTERS[confirmed]}))
            health.passes = not awaiting and row not in missing and row not in carried
            health.ever_bad = not health.passes and (ever_at_c or any(one.grade >= LETTERS[C] for one in inspections))
        if not health.passes or health.grade == NO_GRADE:
            _note_gaps(health, awaiting, missing.get(row, []), carried.get(row, []), in_use.seen_on[row])
        judged.append(health)
    return judged


def _latest_visits(inspections: Visits) -> tuple[Visits, Visits]:
    """The last approved visit with any that share its place, and the unapproved visits from that place on."""
    last = inspections[-1]
    if last.approved and (len(inspections) == 1 or inspections[-2].date != last.date):
        return (last,), ()
    placed = list(zip(inspections, places_of(inspections), strict=True))
    since = max((place for one, place in placed if one.approved), default=0)
    latest = [one for one, place in placed if place >= since]
    return [one for one in latest if one.approved], [one for one in latest if not one.approved]


def _apply_confirmed_grade(health: Health, reviewed: Visits, awaiting: Visits, floor: int) -> int:
    """An engineer's grade stands over the computed ones, though not below the floor. Returns it if it counts."""
    letters = [inspection.grade for inspection in reviewed]
    if not any(letters):
        return NO_GRADE
    confirmed = LETTERS.index(max(letters))
    if all(letters) and not awaiting and health.grade != NO_GRADE:
        health.grade = max(confirmed, floor)
    elif confirmed >= C:
        # Beside a visit that it does not speak for, or with no value seen, only the bad news in it counts.
        health.grade = max(confirmed, health.grade)
    else:
        return NO_GRADE
    return confirmed


def _why_flagged(health: Health, defects: list[Reason], confirmed: int, floor: int) -> list[Reason]:
    letter = LETTERS[health.grade]
    of_works, of_site = list(filter(_is_works, defects)), filterfalse(_is_works, defects)
    if confirmed == health.grade:
        return [Reason(Code.CONFIRMED_GRADE, {"grade": letter}), *of_works]
    if floor == health.grade:
        return of_works
    if health.weighted_grade == health.grade:
        mean = round(health.weighted_mean, 2)
        return [*of_works, *of_site, Reason(Code.WEIGHTED_GRADE, {"mean": mean, "grade": letter})]
    return [*of_works, Reason(Code.MODEL_GRADE, {"grade": letter})]


def _note_gaps(health: Health, awaiting: Visits, missing: list[int], carried: list[int], seen_on: np.ndarray) -> None:
    if health.grade == NO_GRADE:
        health.uninspected = any(column < WORKS.stop for column in missing)
        health.partial = False
        if not awaiting:
            health.notes.append(Reason(Code.NEVER_INSPECTED if health.uninspected else Code.NO_WORKS))
    elif missing:
        health.notes.append(Reason(Code.PARTIAL, {"indicators": [CODES[column] for column in missing]}))
    if carried:
        for ordinal in sorted({int(seen_on[column]) for column in carried}, reverse=True):
            day, codes = date.fromordinal(ordinal), [CODES[column] for column in carried if seen_on[column] == ordinal]
            health.notes.append(Reason(Code.CARRIED, {"date": day.isoformat(), "indicators": codes}))
        health.oldest_value_on = health.oldest_value_on and min(day, health.oldest_value_on)
    if awaiting:
        health.notes.append(Reason(Code.UNAPPROVED, {"date": awaiting[-1].date.isoformat()}))


def _defects(values: np.ndarray, grades: np.ndarray) -> dict[int, list[Reason]]:
    """Each row's indicators at C or D, worst first."""
    rows, columns = np.nonzero(grades >= C)
    order = np.argsort(-grades[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    found = defaultdict(list)
    cells = (rows, columns, values[rows, columns], grades[rows, columns].astype(int))
    for row, column, value, grade in zip(*(array.tolist() for array in cells), strict=True):
        found[row].append(Reason(Code.DEFECT, {"indicator": CODES[column], "value": value, "grade": LETTERS[grade]}))
    return found


def _is_works(defect: Reason) -> bool:
    return defect.values["indicator"] in CODES[WORKS]


def _columns_by_row(mask: np.ndarray) -> dict[int, list[int]]:
    found = defaultdict(list)
    for row, column in np.argwhere(mask).tolist():
        found[row].append(column)
    return found
