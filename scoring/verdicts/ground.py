"""The ground itself, as visits have shown it. Its grade is that of its worst item."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import numpy as np

from inspections.checklist import Checklist, Item
from inspections.choices import Direction, Role
from inspections.engine.grades import NO_GRADE, C
from scoring.verdicts.condition import (
    Condition,
    carried_by_row,
    codes_by_row,
    defects_by_row,
    find_unmended,
    item_grades,
    latest_visits,
    worsened_since,
)
from scoring.verdicts.indicator_values import IndicatorValues, indicator_values
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.retired_items import retired_defects
from scoring.verdicts.state import SlopeState


@dataclass(slots=True)
class Ground(Condition):
    # Of the ground and screening items, by code. A choice is its position, where 0 is the soundest.
    # Good news that no engineer has approved is left out. For what is not present, see `Item.if_not_present`.
    values: dict[str, float] = field(default_factory=dict)
    completely_seen_on: date | None = None  # the last approved visit that saw every one of them that applies
    retired: list[Reason] = field(default_factory=list)  # see `retired_defects`


def judge_ground(
    states: Sequence[SlopeState],
    checklist: Checklist,
    retired_items: Sequence[Item] = (),
    optional: Collection[str] = (),
) -> list[Ground]:
    """A visit is complete without the `optional` items, unless they give a grade."""
    items = checklist.of_ground
    codes = {item.code for item in items}
    is_seen = [any(not codes.isdisjoint(one.answers) for one in state.inspections) for state in states]
    seen = [state for state, yes in zip(states, is_seen, strict=True) if yes]
    not_needed = {item.code for item in items if item.code in optional and item.role == Role.SCREENING}
    judge_seen = partial(_judge_seen, items=items, not_needed=not_needed)
    grounds = judge_seen(seen)
    find_unmended(seen, grounds, judge_seen)
    judged = iter(grounds)
    grounds = [next(judged) if yes else Ground(notes=[Reason(Code.GROUND_UNSEEN)]) for yes in is_seen]
    if retired_items:
        retired = retired_defects(states, [ground.completely_seen_on for ground in grounds], retired_items)
        for ground, defects in zip(grounds, retired, strict=True):
            ground.retired = defects
    return grounds


def _judge_seen(states: Sequence[SlopeState], items: Sequence[Item], not_needed: Collection[str]) -> list[Ground]:
    if not states:
        return []
    in_use = indicator_values(states, items, not_needed)
    is_graded = np.array([item.role == Role.GROUND for item in items])
    grades = item_grades(in_use)
    # Good news waits for approval, on a first inspection too.
    waiting = in_use.unapproved & ~(grades >= C)
    grades = np.where(waiting | ~is_graded, NO_GRADE, np.nan_to_num(grades))
    worst = grades.max(axis=1).astype(int)
    missing = codes_by_row(in_use, is_graded & (in_use.missing | waiting & in_use.expected & (worst < C)[:, None]))
    awaited = codes_by_row(in_use, is_graded & in_use.awaited)
    carried, defects = carried_by_row(in_use, is_graded & in_use.carried), defects_by_row(in_use, grades)
    ever_at_c = (is_graded & in_use.ever_at_c).any(axis=1)
    # Where nothing at all was present, nobody has looked at the ground.
    values = _by_code(in_use, left_out=waiting | in_use.not_present & (worst == NO_GRADE)[:, None])
    moving = {item.code: item for item in items if item.shows_movement}

    judged = []
    rows = zip(states, worst.tolist(), ever_at_c.tolist(), in_use.completely_seen_on.tolist(), strict=True)
    for row, (state, grade, was_bad, complete_on) in enumerate(rows):
        reviewed, awaiting = latest_visits(state.inspections)
        ground = Ground(grade, partial=bool(grade) and row in missing, values=values[row], wrong=defects.get(row, []))
        ground.oldest_value_on = reviewed[0].date if reviewed else None
        ground.completely_seen_on = date.fromordinal(complete_on) if complete_on and grade else None
        ground.passes = NO_GRADE < grade < C and not awaiting and row not in missing and row not in carried
        ground.ever_bad = was_bad
        if ground.wrong:
            ground.unknown = _movement_to_assess(state, ground.wrong, moving)
        if not grade:
            ground.notes.append(Reason(Code.GROUND_UNSEEN))
        elif ground.partial:
            ground.notes.append(Reason(Code.GROUND_PARTIAL, {"indicators": missing[row]}))
        if grade and row in awaited:
            ground.notes.append(Reason(Code.AWAITED, {"indicators": awaited[row]}))
        if row in carried:
            ground.note_carried(carried[row])
        judged.append(ground)
    return judged


def _by_code(in_use: IndicatorValues, left_out: np.ndarray) -> list[dict[str, float]]:
    items, severities = in_use.items, in_use.values
    is_reversed = np.array([item.worse == Direction.LOW and not item.options for item in items])
    values = np.where(is_reversed, [item.high for item in items] - severities, severities)
    values = np.where(in_use.not_present, [item.if_not_present for item in items], values)
    values[left_out] = np.nan
    codes = [item.code for item in items]
    # Only NaN differs from itself.
    return [{code: one for code, one in zip(codes, row, strict=True) if one == one} for row in values.tolist()]


def _movement_to_assess(state: SlopeState, defects: list[Reason], moving: dict[str, Item]) -> list[Reason]:
    """An assessment answers the movement that had been seen by its date."""
    moved = [moving[code] for defect in defects if (code := defect.values["indicator"]) in moving]
    if moved and state.assessments:
        moved = worsened_since(state.assessments[-1].made, state.inspections, moved, by_grade=False)
    return [Reason(Code.GROUND_MOVED, {"indicators": [item.code for item in moved]})] if moved else []
