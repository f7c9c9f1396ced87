"""The health of a slope's protection works: its grade, the defects behind it, and what was not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import filterfalse

import numpy as np

from inspections.engine.grades import LETTERS, NO_GRADE, B, C
from inspections.indicators import CODES
from scoring.verdicts.indicator_values import WORKS, indicator_values
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.state import InspectionFacts, SlopeFacts, SlopeState


@dataclass(slots=True)
class Health:
    grade: int = NO_GRADE
    weighted_grade: int = NO_GRADE
    weighted_mean: float = 0.0
    model_grade: int = NO_GRADE  # GS-SVM's, if it is in use
    partial: bool = False
    uninspected: bool = False  # it may have works, and none has been seen
    inspection_id: int | None = None
    oldest_value_on: date | None = None
    passes: bool = False  # a complete, approved inspection shows it sound enough to clear a flag
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)


def judge_health(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    inspected = [state for state in states if state.inspections]
    judged = iter(_judge_inspected(inspected, rules) if inspected else ())
    return [next(judged) if state.inspections else _never_visited(state.slope) for state in states]


def _never_visited(slope: SlopeFacts) -> Health:
    has_no_works = slope.drains is False and slope.surface is False and slope.wall is False
    return Health(uninspected=not has_no_works, notes=[Reason(Code.NO_WORKS if has_no_works else Code.NEVER_INSPECTED)])


def _judge_inspected(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    grading, model = rules.grading, rules.health_model
    in_use = indicator_values(states, grading)
    grades = grading.indicator_grades(in_use.values)
    weighted, means = grading.weighted_grade(grades).tolist(), grading.weighted_mean(grades).tolist()
    modelled = grading.bounded(model.predict(grades), grades).tolist() if model else [NO_GRADE] * len(states)
    floors, defects = grading.floor(grades).tolist(), _defects(in_use.values, grades)
    missing, carried = _columns_by_row(in_use.missing), _columns_by_row(in_use.carried)

    judged = []
    for row, state in enumerate(states):
        latest = state.inspections[-1]
        health = Health(
            grade=max(weighted[row], modelled[row]),
            weighted_grade=weighted[row],
            weighted_mean=means[row],
            model_grade=modelled[row],
            partial=row in missing,
            inspection_id=latest.id,
            oldest_value_on=latest.date,
        )
        confirmed = _apply_confirmed_grade(health, state.inspections, floors[row])
        if health.grade >= C:
            health.wrong = _why_flagged(health, defects.get(row, []), confirmed, floors[row])
        else:
            health.notes = [Reason(Code.LESSER_DEFECT, one.values) for one in defects.get(row, ()) if _is_works(one)]
            if confirmed:
                health.notes.append(Reason(Code.ENGINEERS_GRADE, {"grade": LETTERS[confirmed]}))
        _note_gaps(health, latest, missing.get(row, []), carried.get(row, []), in_use.seen_on[row])
        health.passes = health.grade <= B and latest.approved and row not in missing and row not in carried
        judged.append(health)
    return judged


def _apply_confirmed_grade(health: Health, inspections: Sequence[InspectionFacts], floor: int) -> int:
    """An engineer's grade stands over the computed ones, though not below the floor. Returns it if it counts."""
    graded = next((inspection for inspection in reversed(inspections) if inspection.approved), None)
    if graded is None or not graded.grade:
        return NO_GRADE
    confirmed = LETTERS.index(graded.grade)
    if graded is inspections[-1] and health.grade != NO_GRADE:
        health.grade = max(confirmed, floor)
    elif confirmed >= C:
        # With a later visit unapproved, or with no value seen, only the bad news in it counts.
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


def _note_gaps(
    health: Health, latest: InspectionFacts, missing: list[int], carried: list[int], seen_on: np.ndarray
) -> None:
    if health.grade == NO_GRADE:
        health.uninspected = any(column < WORKS.stop for column in missing)
        health.partial = False
        health.notes.append(Reason(Code.NEVER_INSPECTED if health.uninspected else Code.NO_WORKS))
    elif missing:
        health.notes.append(Reason(Code.PARTIAL, {"indicators": [CODES[column] for column in missing]}))
    for day in sorted({int(seen_on[column]) for column in carried}, reverse=True):
        health.oldest_value_on = date.fromordinal(day)
        codes = [CODES[column] for column in carried if seen_on[column] == day]
        health.notes.append(Reason(Code.CARRIED, {"date": health.oldest_value_on.isoformat(), "indicators": codes}))
    if not latest.approved:
        health.notes.append(Reason(Code.UNAPPROVED, {"date": latest.date.isoformat()}))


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
