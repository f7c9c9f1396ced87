"""A slope's yearly chance of failure, by a model of the agency's own failures, and what that model reads."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from inspections.checklist import Checklist, Item
from inspections.engine.grades import C
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.condition import item_grades
from scoring.verdicts.history import is_stabilised_since
from scoring.verdicts.indicator_values import asked_of, indicator_values
from scoring.verdicts.reasons import Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.state import Rain, SlopeFacts, SlopeState
from slopes.choices import Material, SlopeType

# Stored models name their inputs, so none of these is renamed. A checklist item's input is ITEM and its code.
SIGN_OF_NUMBER = {"height": 1, "slope_angle": 1, "length": 1, "ru": 1, "free_swell": 1}
SIGN_OF_NUMBER |= {"cohesion": -1, "friction_angle": -1}
RATING, ITEM = "prior_likelihood", "item:"
LACKS = {"no_drains": "drains", "no_surface": "surface"}


class Choice(NamedTuple):
    field: str
    value: str


KINDS = {f"material:{kind}": Choice("material", kind) for kind in Material.values}
KINDS |= {f"slope_type:{kind}": Choice("slope_type", kind) for kind in SlopeType.values}


class Window(NamedTuple):
    years: int
    minor: bool = False


FAILURE_COUNTS = {
    "failures_1": Window(1),
    "failures_3": Window(3),
    "failures_10": Window(10),
    "failures_ever": Window(10_000),
    "minor_falls_10": Window(10, minor=True),
}
NEVER_MISSING = {*KINDS, *FAILURE_COUNTS}


class Chance(NamedTuple):
    yearly: float | None = None
    likelihood: int = 1
    unknown: Sequence[Reason] = ()
    recheck_on: date | None = None


NO_CHANCE = Chance()


def judge_chance(states: Sequence[SlopeState], rules: Rules) -> list[Chance]:
    if (model := rules.failure_model) is None:
        return [NO_CHANCE] * len(states)
    chances = model.chances(table_of(inputs_of(states, rules.checklist), model.inputs))
    reached = np.searchsorted(rules.chance_from, chances, side="right")
    likelihoods = np.where(reached, 2 + reached, 1)
    # Monthly, since neither a new year nor a late file of rain marks a slope as changed.
    next_month = states[0].as_of + relativedelta(months=1, day=1)
    return [Chance(*pair, recheck_on=next_month) for pair in zip(chances.tolist(), likelihoods.tolist(), strict=True)]


def table_of(columns: dict[str, np.ndarray], inputs: Sequence[str]) -> np.ndarray:
    """An item that has left the checklist is missing."""
    missing = np.full(len(columns[RATING]), np.nan)
    return np.column_stack([columns.get(name, missing) for name in inputs])


def inputs_of(states: Sequence[SlopeState], checklist: Checklist) -> dict[str, np.ndarray]:
    """By name, a value for each slope that rises as things get worse, or NaN where it is not known."""
    slopes = [at_its_worst(_as_last_known(state)) for state in states]

    def of_register(name: str) -> np.ndarray:
        return np.array([getattr(slope, name) for slope in slopes], dtype=float)

    columns = {name: sign * of_register(name) for name, sign in SIGN_OF_NUMBER.items()}
    columns |= {name: 1 - of_register(works) for name, works in LACKS.items()}
    # A rating with no date may have been given after the failures that the model would learn to foresee from it.
    columns[RATING] = np.array([one.prior_likelihood if one.prior_rated_on else None for one in slopes], dtype=float)
    # As in screening, a blank could be any kind, and counts as the worst.
    for name, (field, kind) in KINDS.items():
        columns[name] = np.array([getattr(slope, field) in (kind, "") for slope in slopes], dtype=float)
    items = [item for item in checklist if not item.is_of_site]
    columns |= zip([ITEM + item.code for item in items], _seen(states, items).T, strict=True)
    columns |= zip(FAILURE_COUNTS, np.array(list(map(_failure_counts, states)), dtype=float).T, strict=True)
    columns |= zip(Rain._fields, np.array([state.rain for state in states], dtype=float).T, strict=True)
    return columns


def _as_last_known(state: SlopeState) -> SlopeFacts:
    """Blanking a height or an angle must not lower the chance."""
    slope, last = state.slope, state.blanked.get
    return slope._replace(height=last("height", slope.height), slope_angle=last("slope_angle", slope.slope_angle))


def _seen(states: Sequence[SlopeState], items: Sequence[Item]) -> np.ndarray:
    """What does not apply has no defect. Nor has what is not present, unless "none" is a bad answer, as for a ditch."""
    table = np.where(asked_of([state.slope for state in states], items), np.nan, 0.0)
    if items and (rows := [row for row, state in enumerate(states) if state.inspections]):
        in_use = indicator_values([states[row] for row in rows], items)
        # Good news waits for approval.
        waiting = in_use.unapproved & ~(item_grades(in_use) >= C)
        absent = in_use.not_present * np.array([max(item.if_not_present, 0) for item in items])
        table[rows] = np.where(in_use.missing | in_use.awaited | waiting, np.nan, np.fmax(in_use.values, absent))
    return table


def _failure_counts(state: SlopeState) -> list[int]:
    aged = [
        (relativedelta(state.as_of, failure.happened.day).years, failure.is_minor)
        for failure in state.failures
        if not is_stabilised_since(failure, state)
    ]
    return [
        sum(age < years and minor == is_minor for age, is_minor in aged) for years, minor in FAILURE_COUNTS.values()
    ]
