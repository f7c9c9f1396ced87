"""Yearly budgets side by side, with ranges, and the budget that holds a network steady."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from maintenance.engine.forecast import Course, Policy, as_it_stands, best_value, follow, worst_first
from maintenance.engine.network import Assumptions, Network

RANGE = (0.05, 0.95)
# Some slopes worsen within any year, so a network that is perfect today can be held only so nearly.
NEARLY_SHARE, NEARLY_SLOPES = 0.01, 0.5
NEARLY_OF_GRADED = 0.02  # where that is less, since half a slope is much of a short route


class Scenario(NamedTuple):
    """Each course begins with today."""

    course: Course
    low: Course
    high: Course
    discounted_spent: float
    discounted_loss: float
    discounted_loss_range: tuple[float, float]


class Steady(NamedTuple):
    """None where no budget is enough."""

    budget: float | None
    low: float | None  # if slopes age slowly
    high: float | None  # if they age fast


@dataclass(frozen=True)
class Outlook:
    today: Network
    network: Network  # once the works in hand are done
    assumptions: Assumptions
    draws: Sequence[Assumptions]  # what else might be true. The order of priority is not changed to suit them
    years: int

    @cached_property
    def best_value(self) -> Policy:
        return best_value(self.network, self.assumptions).condensed()

    @cached_property
    def worst_first(self) -> Policy:
        return worst_first(self.network).condensed()

    @cached_property
    def _today(self) -> Network:
        return worst_first(self.today).condensed().network

    @cached_property
    def _todays(self) -> list[Course]:
        # Works in hand are paid for, so they are no part of the backlog.
        left = as_it_stands(self.worst_first.network, self.assumptions)
        todays = (as_it_stands(self._today, assumed) for assumed in (self.assumptions, *self.draws))
        return [today._replace(backlog=left.backlog, unpriced=left.unpriced) for today in todays]

    def compare(self, budgets: Iterable[float], on_each: Callable[[], None] = lambda: None) -> dict[float, Scenario]:
        """Best value first, from the least budget up.

        A budget can always be spent as a smaller one is. It is, if that loses less, so more money never loses more.
        """
        found: dict[float, Scenario] = {}
        best = None
        for budget in sorted(budgets):
            scenario = self.scenario(self.best_value, budget)
            found[budget] = best = best if best and best.discounted_loss < scenario.discounted_loss else scenario
            on_each()
        return found

    def scenario(self, policy: Policy, budget: float) -> Scenario:
        ahead = [self.course(policy, assumed, budget) for assumed in (self.assumptions, *self.draws)]
        worth = self.assumptions.worth(self.years)
        figures = np.concatenate([np.array(self._todays), np.array(ahead)], axis=2)
        losses = np.array([course.expected_loss @ worth for course in ahead])
        least, most = _range(losses)
        low, high = _range(figures)
        spent = float(ahead[0].spent @ worth)
        return Scenario(Course(*figures[0]), Course(*low), Course(*high), spent, losses[0], (least, most))

    def course(self, policy: Policy, assumed: Assumptions, budget: float) -> Course:
        return follow(policy, assumed, budget if budget >= policy.cheapest else 0, self.years)

    def steady(self) -> Steady:
        """The least budget whose last year is no worse than today, in each of the figures of `_at_end`."""
        budget = self._steady_budget(self.assumptions)

        def shortfall(assumed: Assumptions) -> float:
            end = _at_end(self.course(self.best_value, assumed, math.inf if budget is None else budget))
            return float((end / _at_end(as_it_stands(self._today, assumed)).clip(min=1e-9)).max())

        # The draws that this budget serves worst are those that need the most.
        by_need = sorted(self.draws, key=shortfall)
        ends = np.quantile(range(len(by_need)), RANGE, method="weibull")
        others = [self._steady_budget(by_need[round(end)]) for end in ends]
        low, _middle, high = sorted([budget, *others], key=lambda each: math.inf if each is None else each)
        return Steady(budget, low, high)

    def _steady_budget(self, assumed: Assumptions) -> float | None:
        def holds(budget: float) -> bool:
            return bool((_at_end(self.course(self.best_value, assumed, budget)) <= limits * (1 + 1e-9)).all())

        today, unlimited = _at_end(as_it_stands(self._today, assumed)), self.course(self.best_value, assumed, math.inf)
        nearly = min(NEARLY_SLOPES, NEARLY_OF_GRADED * self.today.count[self.today.grade > 0].sum())
        # Where C and D together can be held, some at C still reach D within each year, however much is spent.
        if (_at_end(unlimited) > today * (1 + NEARLY_SHARE) + [nearly, math.inf, 0, 0]).any():
            return None
        limits = np.maximum(today, _at_end(unlimited))
        if holds(0):
            return 0.0
        enough = _rounded_up(max(unlimited.spent.max(), self.best_value.cheapest, 1))
        too_little = 0.5
        while (trial := _rounded_up(math.sqrt(too_little * enough))) < enough:
            if holds(trial):
                enough = trial
            else:
                too_little = trial * (1 + 1e-9)
        return enough


def _at_end(course: Course) -> np.ndarray:
    """D counts by itself too, or a budget could seem to hold while it lets every C become a D."""
    return np.array([course.poor[-1], course.d[-1], course.expected_failures[-1], course.expected_loss[-1]])


def _range(figures: np.ndarray) -> np.ndarray:
    """The first entry is the central one, which the range always holds. The rest are of the draws."""
    # With few draws, NumPy's usual method gives a range that is too narrow.
    low, high = np.quantile(figures[1:], RANGE, axis=0, method="weibull")
    return np.array([np.minimum(low, figures[0]), np.maximum(high, figures[0])])


def _rounded_up(amount: float) -> float:
    """To three significant figures, and to a whole number."""
    step = 10 ** max(math.floor(math.log10(amount)) - 2, 0)
    return float(math.ceil(amount / step) * step)
