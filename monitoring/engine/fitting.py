"""Fitting a pair of triggers to the days on which slopes failed.

A shape is a window and a share of the rain before it. Each array here holds a shape's highest amount on each day.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from monitoring.engine.rain import Trigger

DAYS_A_YEAR = 365.25
# Failures are dated by the day, which cannot tell one window under a day from another.
SHAPES = [
    Trigger(0, hours, 0, share, 24 * days)
    for hours in (24, 72)
    for days, share in [(0, 0), *((days, share) for days in (2, 7, 15, 30) for share in (0.1, 0.2, 0.3, 0.5))]
]
# A pair is judged over a range of false days around those allowed, so that a few lucky days do not choose it.
AROUND = np.linspace(0.5, 1.5, 11)


class Record(NamedTuple):
    """How a trigger did on some days. A false day is one that reached it and was not bad."""

    days: int
    bad_days: int
    caught: int
    false_days: int

    @property
    def percent_caught(self) -> float | None:
        return 100 * self.caught / self.bad_days if self.bad_days else None

    @property
    def false_a_year(self) -> float | None:
        return self.false_days * DAYS_A_YEAR / self.days if self.days else None


def record_of(reached: np.ndarray, is_bad: np.ndarray) -> Record:
    return Record(len(is_bad), int(is_bad.sum()), int((reached & is_bad).sum()), int((reached & ~is_bad).sum()))


def best_pair(amounts: dict[Trigger, np.ndarray], is_bad: np.ndarray, false_a_year: float) -> tuple[Trigger, Trigger]:
    """The two shapes that together catch most bad days. Of equals, the first."""
    ranks = {shape: _ranks(daily, is_bad) for shape, daily in amounts.items()}

    def caught(pair: tuple[Trigger, Trigger]) -> int:
        either = np.minimum(*(ranks[shape] for shape in pair))
        return int((either[is_bad, None] < _first_rank_left_out(either, is_bad, false_a_year * AROUND)).sum())

    return max(combinations(amounts, 2), key=caught)


def with_levels(amounts: dict[Trigger, np.ndarray], is_bad: np.ndarray, false_a_year: float) -> list[Trigger]:
    """The shapes with whole millimetres at which each has as many false days, and all have no more than allowed."""
    either = np.min([_ranks(daily, is_bad) for daily in amounts.values()], axis=0)
    (rank,) = _first_rank_left_out(either, is_bad, np.array([false_a_year]))
    return [
        shape._replace(millimetres=math.floor(np.sort(daily[~is_bad])[-rank]) + 1) for shape, daily in amounts.items()
    ]


def _ranks(amounts: np.ndarray, is_bad: np.ndarray) -> np.ndarray:
    """For each day, the false days that a trigger just low enough to catch it would have."""
    harmless = np.sort(amounts[~is_bad])
    return len(harmless) - np.searchsorted(harmless, amounts)


def _first_rank_left_out(ranks: np.ndarray, is_bad: np.ndarray, false_a_year: np.ndarray) -> np.ndarray:
    allowed = (false_a_year * len(ranks) / DAYS_A_YEAR).astype(int)
    return np.sort(ranks[~is_bad]).take(allowed, mode="clip")
