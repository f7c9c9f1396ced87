"""The screening scale, after the FHWA's Unstable Slope Management Program: each item scores 3, 9, 27 or 81."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LEAST, UNKNOWN, MOST = 1.0, 27.0, 100.0


@dataclass(frozen=True)
class Criterion:
    """One way to score an item. Where an item has several, the worst counts."""

    item: str
    source: str
    limits: tuple[float, float, float, float]  # the values that score 3, 9, 27 and 81; they may rise or fall
    on_soil: bool = True
    on_rock: bool = True
    on_walls: bool = True

    def score(self, values: np.ndarray) -> np.ndarray:
        """The score triples from one limit to the next, and goes on doing so past the first and the last."""
        sign = np.sign(self.limits[-1] - self.limits[0])
        first, second, third, last = sign * np.array(self.limits)
        steps = np.interp(sign * values, [2 * first - second, first, second, third, last, 2 * last - third], range(6))
        return np.minimum(3.0**steps, MOST)

    @property
    def value_of_unknown(self) -> float:
        """The value that scores as an unknown one does."""
        _at_3, _at_9, at_27, _at_81 = self.limits
        return at_27

    @property
    def best(self) -> float:
        """No value is below zero."""
        return float(self.score(np.array(0.0))) if self.limits[0] < self.limits[-1] else LEAST


class Kind(NamedTuple):
    has_soil: bool
    has_rock: bool
    is_wall: bool

    def takes(self, criterion: Criterion) -> bool:
        fits_ground = (self.has_soil and criterion.on_soil) or (self.has_rock and criterion.on_rock)
        return fits_ground and (criterion.on_walls or not self.is_wall)


class ItemScores(NamedTuple):
    """Each array has a row for a slope and a column for an item. They differ where something is unknown."""

    items: list[str]
    counted: np.ndarray
    best: np.ndarray
    worst: np.ndarray
    shown: np.ndarray  # the least that the evidence shows: the best case, or a value that was blanked


def score_items(criteria: Sequence[Criterion], values: np.ndarray, blanked: np.ndarray, kind: Kind) -> ItemScores:
    """Both arrays have a column for each criterion, with NaN for no value.

    Knowing less is no evidence, so a value that was blanked still counts where it is the worse.
    """
    by_item: dict[str, list[np.ndarray]] = {}
    for criterion, column, earlier in zip(criteria, values.T, blanked.T, strict=True):
        if kind.takes(criterion):
            if_unknown = np.array([[max(UNKNOWN, criterion.best)], [criterion.best], [MOST]])
            counted, best, worst = np.where(np.isnan(column), if_unknown, criterion.score(column))
            held = criterion.score(earlier)
            scores = np.array([np.fmax(counted, held), best, np.fmax(worst, held), np.fmax(best, held)])
            by_item.setdefault(criterion.item, []).append(scores)
    return ItemScores(list(by_item), *np.stack([np.max(scores, axis=0) for scores in by_item.values()], axis=-1))
