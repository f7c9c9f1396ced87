"""The health of a slope's protection works: its grade, the defects behind it, and what was not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import filterfalse
from typing import Any

import numpy as np

from inspections.indicators import CODES
from scoring.engine.health.grading import NO_GRADE, B, C, Grading
from scoring.reasons import Reason
from scoring.verdicts.facts import SlopeFacts
from scoring.verdicts.indicator_values import APPROVED, WORKS, InspectionFacts, Readings, read_visits

LETTERS = ("", "A", "B", "C", "D")


@dataclass(slots=True)
class Health:
    grade: int = NO_GRADE
    partial: bool = False
    uninspected: bool = False  # it may have works, and none has been seen
    inspection_id: int | None = None
    oldest_value_on: date | None = None
    passes: bool = False  # a complete, approved inspection shows it sound enough to clear a flag
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)


def judge_health(slopes: Sequence[SlopeFacts], grading: Grading, model: Any) -> list[Health]:
    readings = read_visits(slopes, grading)
    judged = _judge_inspected(readings, grading, model) if readings else {}
    return [judged.get(slope.id) or _never_visited(slope) for slope in slopes]


def _never_visited(slope: SlopeFacts) -> Health:
    has_no_works = slope.drains is False and slope.surface is False and slope.wall is False
    return Health(uninspected=not has_no_works, notes=[{"code": "no_works" if has_no_works else "never_inspected"}])


def _judge_inspected(readings: Readings, grading: Grading, model: Any) -> dict[int, Health]:
    grades = grading.indicator_grades(readings.values)
    weighted = grading.weighted_grade(grades)
    modelled = weighted if model is None else grading.bounded(model.predict(grades), grades)
    defects = _defects(readings.values, grades)
    missing, carried = _indicators_by_row(readings.missing), _indicators_by_row(readings.carried)
    per_slope = zip(
        weighted.tolist(),
        modelled.tolist(),
        grading.floor(grades).tolist(),
        grading.weighted_mean(grades).tolist(),
        strict=True,
    )

    judged = {}
    for row, (by_weight, by_model, floor, mean) in enumerate(per_slope):
        visits = readings.visits[readings.first[row] : readings.last[row] + 1]
        latest = visits[-1]
        health = Health(max(by_weight, by_model), row in missing, False, latest.id, latest.date)
        confirmed = _apply_confirmed_grade(health, visits, floor)
        if health.grade >= C:
            health.wrong = _why_flagged(health.grade, defects.get(row, []), confirmed, by_weight, floor, mean)
        else:
            health.notes = [defect | {"code": "lesser_defect"} for defect in defects.get(row, ()) if _is_works(defect)]
            if confirmed:
                health.notes.append({"code": "engineers_grade", "grade": LETTERS[confirmed]})
        _note_gaps(health, latest, missing.get(row, []), carried.get(row, []), readings.seen_on[row])
        health.passes = health.grade <= B and latest.status == APPROVED and row not in missing and row not in carried
        judged[latest.slope_id] = health
    return judged


def _apply_confirmed_grade(health: Health, visits: list[InspectionFacts], floor: int) -> int:
    """An engineer's grade stands over both witnesses, though not below the floor. Returns it if it counts."""
    graded = next((visit for visit in reversed(visits) if visit.status == APPROVED), None)
    if graded is None or not graded.grade:
        return NO_GRADE
    confirmed = LETTERS.index(graded.grade)
    if graded is visits[-1] and health.grade != NO_GRADE:
        health.grade = max(confirmed, floor)
    elif confirmed >= C:
        # With a later visit unapproved, or with no value seen, only the bad news in it counts.
        health.grade = max(confirmed, health.grade)
    else:
        return NO_GRADE
    return confirmed


def _why_flagged(
    grade: int, defects: list[Reason], confirmed: int, by_weight: int, floor: int, mean: float
) -> list[Reason]:
    letter = LETTERS[grade]
    of_works, of_site = list(filter(_is_works, defects)), filterfalse(_is_works, defects)
    if confirmed == grade:
        return [{"code": "confirmed_grade", "grade": letter}, *of_works]
    if floor == grade:
        return of_works
    if by_weight == grade:
        return [*of_works, *of_site, {"code": "weighted_grade", "mean": round(mean, 2), "grade": letter}]
    return [*of_works, {"code": "model_grade", "grade": letter}]


def _note_gaps(
    health: Health, latest: InspectionFacts, missing: list[int], carried: list[int], seen_on: np.ndarray
) -> None:
    if health.grade == NO_GRADE:
        health.uninspected = any(column < WORKS.stop for column in missing)
        health.partial = False
        health.notes.append({"code": "never_inspected" if health.uninspected else "no_works"})
    elif missing:
        health.notes.append({"code": "partial", "indicators": [CODES[column] for column in missing]})
    for day in sorted({int(seen_on[column]) for column in carried}, reverse=True):
        health.oldest_value_on = date.fromordinal(day)
        codes = [CODES[column] for column in carried if seen_on[column] == day]
        health.notes.append({"code": "carried", "date": health.oldest_value_on, "indicators": codes})
    if latest.status != APPROVED:
        health.notes.append({"code": "unapproved", "date": latest.date})


def _defects(values: np.ndarray, grades: np.ndarray) -> dict[int, list[Reason]]:
    """Each row's indicators at C or D, worst first."""
    rows, columns = np.nonzero(grades >= C)
    order = np.argsort(-grades[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    found: dict[int, list[Reason]] = {}
    cells = (rows, columns, values[rows, columns], grades[rows, columns].astype(int))
    for row, column, value, grade in zip(*(array.tolist() for array in cells), strict=True):
        defect = {"code": "defect", "indicator": CODES[column], "value": value, "grade": LETTERS[grade]}
        found.setdefault(row, []).append(defect)
    return found


def _is_works(defect: Reason) -> bool:
    return defect["indicator"] in CODES[WORKS]


def _indicators_by_row(mask: np.ndarray) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for row, column in np.argwhere(mask).tolist():
        found.setdefault(row, []).append(column)
    return found
