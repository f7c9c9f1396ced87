"""The health of a slope's protection works: its grade, the defects behind it, and what was not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np

from inspections.checklist import Checklist
from inspections.choices import Role
from inspections.engine.grades import LETTERS, NO_GRADE, C
from scoring.verdicts.condition import (
    Condition,
    Visits,
    carried_by_row,
    codes_by_row,
    defects_by_row,
    find_unmended,
    item_grades,
    latest_visits,
)
from scoring.verdicts.indicator_values import indicator_values
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.state import SlopeFacts, SlopeState


@dataclass(slots=True)
class Health(Condition):
    weighted_grade: int = NO_GRADE
    weighted_mean: float = 0.0
    model_grade: int = NO_GRADE  # GS-SVM's, if it is in use
    uninspected: bool = False  # it may have works, and none has been seen
    inspection_id: int | None = None


def judge_health(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    inspected = [state for state in states if state.inspections]
    healths = _judge_inspected(inspected, rules)
    find_unmended(inspected, healths, partial(_judge_inspected, rules=rules))
    judged = iter(healths)
    return [next(judged) if state.inspections else _never_visited(state.slope) for state in states]


def _never_visited(slope: SlopeFacts) -> Health:
    has_no_works = slope.drains is False and slope.surface is False and slope.wall is False
    note = Code.NO_WORKS if has_no_works and not slope.anchors else Code.NEVER_INSPECTED
    return Health(uninspected=not has_no_works, notes=[Reason(note)])


def _judge_inspected(states: Sequence[SlopeState], rules: Rules) -> list[Health]:
    if not states:
        return []
    checklist, grading, model = rules.checklist, rules.grading, rules.health_model
    in_use = indicator_values(states, checklist.of_health)
    all_grades = item_grades(in_use)
    grades, severe_only = np.split(all_grades, [len(checklist.weighted)], axis=1)
    worst_severe = np.nan_to_num(severe_only).max(axis=1, initial=NO_GRADE).astype(int)
    floors = np.maximum(grading.floor(grades), np.where(worst_severe >= C, worst_severe, NO_GRADE))
    by_weights = grading.weighted_grade(grades)
    # Nets or anchors may be the only works that it has.
    weighted = np.where(by_weights == NO_GRADE, worst_severe, np.maximum(by_weights, floors))
    modelled = np.full(len(states), NO_GRADE)
    if model:
        modelled = grading.bounded(model.predict_by_code(grades, grading.codes), grades)
    # Good news waits for approval, so until then a sound grade is partial.
    looks_sound = np.maximum(weighted, modelled) < C
    missing = codes_by_row(in_use, in_use.missing | in_use.unapproved & in_use.expected & looks_sound[:, None])
    awaited, carried = codes_by_row(in_use, in_use.awaited), carried_by_row(in_use, in_use.carried)
    # A high or steep site is a reason only where it helps to make the weighted grade C or D.
    of_works = np.array([not item.is_of_site for item in in_use.items], dtype=bool)
    defects = defects_by_row(in_use, np.where(of_works | (by_weights >= C)[:, None], all_grades, NO_GRADE))
    arrays = (weighted, np.nan_to_num(grading.weighted_mean(grades)), modelled, floors, in_use.ever_at_c.any(axis=1))

    judged = []
    for row, (by_weight, mean, by_model, floor, ever_at_c) in enumerate(
        zip(*(a.tolist() for a in arrays), strict=True)
    ):
        inspections = states[row].inspections
        reviewed, awaiting = latest_visits(inspections)
        if not reviewed and by_weight < C and by_model < C:
            by_weight = by_model = NO_GRADE
        health = Health(max(by_weight, by_model), partial=row in missing)
        health.weighted_grade, health.weighted_mean, health.model_grade = by_weight, mean, by_model
        health.inspection_id, health.oldest_value_on = inspections[-1].id, reviewed[0].date if reviewed else None
        confirmed = _apply_confirmed_grade(health, reviewed, awaiting, floor)
        if health.grade >= C:
            health.wrong = _why_flagged(health, defects.get(row, []), confirmed, floor, checklist)
        else:
            lesser = (one for one in defects.get(row, ()) if _is_works(one, checklist))
            health.notes = [Reason(Code.LESSER_DEFECT, one.values) for one in lesser]
            if confirmed:
                health.notes.append(Reason(Code.ENGINEERS_GRADE, {"grade": LETTERS[confirmed]}))
            health.passes = not awaiting and row not in missing and row not in carried
            health.ever_bad = not health.passes and (ever_at_c or any(one.grade >= LETTERS[C] for one in inspections))
        to_ask = _worth_naming(awaited[row], states[row].slope, checklist) if row in awaited else []
        if not health.passes or health.grade == NO_GRADE:
            _note_gaps(health, awaiting, missing.get(row, []), carried.get(row, {}), bool(to_ask), checklist)
        if to_ask and health.grade != NO_GRADE:
            health.notes.append(Reason(Code.AWAITED, {"indicators": to_ask}))
        judged.append(health)
    return judged


def _worth_naming(awaited: list[str], slope: SlopeFacts, checklist: Checklist) -> list[str]:
    """Most slopes have no nets, anchors or piles, so those are named only where the register lists their works."""
    items = (checklist[code] for code in awaited)
    return [one.code for one in items if one.role == Role.WEIGHTED or (one.works and getattr(slope, one.works))]


def _apply_confirmed_grade(health: Health, reviewed: Visits, awaiting: Visits, floor: int) -> int:
    """An engineer's grade stands over the computed ones, though not below the floor. Returns it if it counts."""
    letters = [inspection.grade for inspection in reviewed]
    if not any(letters):
        return NO_GRADE
    confirmed = LETTERS.index(max(letters))
    if all(letters) and not awaiting and health.grade != NO_GRADE:
        health.grade = max(confirmed, floor)
    elif confirmed >= C:
        # Beside a visit that it does not cover, or with no value seen, only the bad news in it counts.
        health.grade = max(confirmed, health.grade)
    else:
        return NO_GRADE
    return confirmed


def _why_flagged(
    health: Health, defects: list[Reason], confirmed: int, floor: int, checklist: Checklist
) -> list[Reason]:
    letter = LETTERS[health.grade]
    of_works = [defect for defect in defects if _is_works(defect, checklist)]
    of_site = [defect for defect in defects if not _is_works(defect, checklist)]
    if confirmed == health.grade:
        return [Reason(Code.CONFIRMED_GRADE, {"grade": letter}), *of_works]
    if floor == health.grade:
        return of_works
    if health.weighted_grade == health.grade:
        mean = round(health.weighted_mean, 2)
        return [*of_works, *of_site, Reason(Code.WEIGHTED_GRADE, {"mean": mean, "grade": letter})]
    return [*of_works, Reason(Code.MODEL_GRADE, {"grade": letter})]


def _note_gaps(
    health: Health,
    awaiting: Visits,
    missing: list[str],
    carried: dict[date, list[str]],
    has_unseen_works: bool,
    checklist: Checklist,
) -> None:
    if health.grade == NO_GRADE:
        health.uninspected = any(not checklist[code].is_of_site for code in missing)
        health.partial = False
        # A checklist with no item of the works cannot tell that there are none.
        if not awaiting and not all(item.is_of_site for item in checklist.of_health):
            health.notes.append(
                Reason(Code.NEVER_INSPECTED if health.uninspected or has_unseen_works else Code.NO_WORKS)
            )
    elif missing:
        health.notes.append(Reason(Code.PARTIAL, {"indicators": missing}))
    health.note_carried(carried)
    if awaiting:
        health.notes.append(Reason(Code.UNAPPROVED, {"date": awaiting[-1].date.isoformat()}))


def _is_works(defect: Reason, checklist: Checklist) -> bool:
    return not checklist[defect.values["indicator"]].is_of_site
