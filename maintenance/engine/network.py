"""Slopes as the forecast and the planner see them, and what each measure would save on each.

A slope has a grade, which worsens with time, and a stage, which says what else is wrong with it. Grades are indexed
as everywhere else: 0 for ungraded, then 1 (A) to 4 (D). An ungraded slope stays ungraded.
"""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np

from scoring.engine.deterioration.chain import transition_matrix

GRADES = 5
# A measure is valued over so many years, however short the plan, so that no plan runs the network down at its end.
LOOK_AHEAD = 40


class Stage(IntEnum):
    URGENT = 0  # a failure, alarm or urgent report has not been dealt with
    WEAK = 1  # its stability calls for measures
    STRONG = 2  # neither


@dataclass(frozen=True)
class Network:
    """Each array has a row for each slope, or class of like slopes. Money is for one slope, and NaN is unpriced."""

    count: np.ndarray  # the slopes that the row stands for
    kind: np.ndarray  # its row in `Assumptions.ageing`
    grade: np.ndarray
    likelihood: np.ndarray  # [row, stage, grade], from 1 to 5
    consequence: np.ndarray
    loss: np.ndarray  # of one failure
    closure_days: np.ndarray  # of one failure
    is_urgent: np.ndarray
    attend_cost: np.ndarray
    is_weak: np.ndarray
    strengthen_cost: np.ndarray
    strengthen_life: np.ndarray  # years until it is weak again
    # These three are [row, grade]. To treat a slope is to give it upkeep at grade B, or a repair at C or D.
    treat_cost: np.ndarray
    treat_to: np.ndarray  # the grade that it then has
    treat_life: np.ndarray  # the years for which it keeps that grade, before it ages again

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @property
    def stage(self) -> np.ndarray:
        return np.where(self.is_urgent, Stage.URGENT, self.stage_once_attended)

    @property
    def stage_once_attended(self) -> np.ndarray:
        return np.where(self.is_weak, Stage.WEAK, Stage.STRONG)


@dataclass(frozen=True)
class Assumptions:
    ageing: np.ndarray  # [kind, step]: the yearly rates from A to B, B to C and C to D
    failure_rates: np.ndarray  # failures a year at likelihood 1 to 5
    discount: float  # a year, as a fraction

    def worth(self, years: int) -> np.ndarray:
        """What one unit of money in each year is worth today. The first year is not discounted."""
        return (1 + self.discount) ** -np.arange(years, dtype=float)


def after_years(ageing: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Entry [kind, n, i, j] is the chance that a slope left alone at grade i is at grade j after `years[n]`."""
    chances = np.zeros((len(ageing), len(years), GRADES, GRADES))
    chances[..., 0, 0] = 1
    chances[..., 1:, 1:] = transition_matrix(ageing[:, None, :], years)
    return chances


class Savings:
    """The discounted loss that a measure done now would save in the years to come, if nothing else were done."""

    def __init__(self, network: Network, assumptions: Assumptions) -> None:
        self.network, self.worth = network, assumptions.worth(LOOK_AHEAD + 1)
        self.annuity = np.concatenate([[0], self.worth.cumsum()])
        chances = after_years(assumptions.ageing, np.arange(LOOK_AHEAD + 1))
        chances[:, 0] = 0
        # Entry [kind, n, i, j] is the discounted years spent at grade j within the first n, from grade i.
        self.years_left_alone = (chances * np.roll(self.worth, 1)[:, None, None]).cumsum(axis=1)
        self.yearly_loss = assumptions.failure_rates[network.likelihood - 1] * network.loss[:, None, None]
        self.rows = np.arange(len(network))

    def of_treating(self, grade: np.ndarray, stage: np.ndarray | Stage, years: int = LOOK_AHEAD) -> np.ndarray:
        moved = self._years_by_grade(grade, years, is_treated=False) - self._years_by_grade(grade, years, True)
        return (moved * self.yearly_loss[self.rows, stage]).sum(axis=1).clip(min=0)

    def of_strengthening(self, grade: np.ndarray, is_treated: bool, years: int = LOOK_AHEAD) -> np.ndarray:
        within_life = self._years_by_grade(grade, np.minimum(self.network.strengthen_life, years), is_treated)
        return (within_life * (self.yearly_loss[:, Stage.WEAK] - self.yearly_loss[:, Stage.STRONG])).sum(axis=1)

    def of_attending(self, grade: np.ndarray, years: int = LOOK_AHEAD) -> np.ndarray:
        removed = self.yearly_loss[:, Stage.URGENT] - self.yearly_loss[self.rows, self.network.stage_once_attended]
        return (self._years_by_grade(grade, years, is_treated=False) * removed).sum(axis=1)

    def _years_by_grade(self, grade: np.ndarray, years: np.ndarray | int, is_treated: bool) -> np.ndarray:
        """Entry [row, j] is the discounted years that it would spend at grade j."""
        network = self.network
        if not is_treated:
            return self.years_left_alone[network.kind, years, grade]
        restored, held = network.treat_to[self.rows, grade], np.minimum(network.treat_life[self.rows, grade], years)
        spent = self.worth[held, None] * self.years_left_alone[network.kind, years - held, restored]
        spent[self.rows, restored] += self.annuity[held]
        return spent


def per_cost(saving: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """Value for money. What costs nothing counts as costing a cent, and what is unpriced stays NaN."""
    return saving / np.maximum(cost, 0.01)
