"""Fitting a trigger to the days on which slopes failed.

A shape is a window and a share of the rain before it. Each array here holds a shape's highest amount on each day.
"""

import math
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
# A shape is judged over a range of false days around those allowed, so that a few lucky days do not choose it.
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


def lowest_level(amounts: np.ndarray, is_bad: np.ndarray, false_a_year: float) -> int:
    """The fewest whole millimetres that give no more than so many false days a year."""
    allowed = int(false_a_year * len(amounts) / DAYS_A_YEAR)
    wettest_first = np.sort(amounts[~is_bad])[::-1]
    return math.floor(wettest_first[allowed]) + 1 if allowed < len(wettest_first) else 1


def best_shape(amounts: dict[Trigger, np.ndarray], is_bad: np.ndarray, false_a_year: float) -> Trigger:
    """The one that catches most bad days. Of equals, the first."""

    def caught(shape: Trigger) -> int:
        levels = (lowest_level(amounts[shape], is_bad, false_a_year * part) for part in AROUND)
        return sum(int((amounts[shape][is_bad] >= level).sum()) for level in levels)

    return max(amounts, key=caught)
