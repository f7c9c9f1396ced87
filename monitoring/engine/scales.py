"""A series seen at many scales: as single readings, then as medians of 2, 4, 8... readings.

Many readings are judged at once. Each is named by its place in the series, its `end`, and sees only itself and the
readings before it, no more than `READINGS_USED`. So it is judged the same in a replay as on arrival, in any batch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from monitoring.engine import DAY

READINGS_USED = 1500
POINTS = 5  # the fewest of which the median slope ignores any one
RECENT_POINTS = 40  # from which noise is judged
STANDARD_ERRORS = 5.0
DEVIATIONS_AT_80_PERCENT = 1.28


@dataclass(frozen=True)
class Scale:
    """A point is the median of `size` readings. The arrays hold the point that ends at each reading."""

    size: int
    days: np.ndarray
    values: np.ndarray
    resolution: float

    def count(self, ends: np.ndarray) -> np.ndarray:
        """How many points each reading can see."""
        return np.minimum(ends + 1, READINGS_USED) // self.size

    def places(self, ends: np.ndarray, count: int) -> np.ndarray:
        """A row for each reading: where its last so many points end, the oldest first."""
        # Each column lies together in memory, since numpy is slow along many short rows.
        return (ends - np.arange((count - 1) * self.size, -1, -self.size)[:, None]).T

    def past(
        self, figure: Callable[[np.ndarray], np.ndarray], points: int, ends: np.ndarray, most: int = RECENT_POINTS
    ) -> np.ndarray:
        """A row for each reading: a figure that takes so many `points`, now and at each point before. NaN pads it."""
        available = self.count(ends) - points + 1
        width = min(most, available.max(initial=1))
        is_seen = np.arange(width, 0, -1) <= available[:, None]
        places = np.where(is_seen, self.places(ends, width), -1)
        # Neighbouring readings share most of their past, so each figure is worked out once. The last cell stays NaN.
        is_needed, figures = np.zeros(len(self.days) + 1, bool), np.full(len(self.days) + 1, np.nan)
        is_needed[places] = True
        needed = np.flatnonzero(is_needed[:-1])
        figures[needed] = figure(needed)
        return figures[places]

    def noise(self, ends: np.ndarray) -> np.ndarray:
        """The standard deviation of one point."""
        return np.maximum(deviation(self.past(self._kink, 3, ends)) / np.sqrt(1.5), self.resolution / 2)

    def allowance(self, ends: np.ndarray) -> np.ndarray:
        """Standard errors to allow: more when the noise was judged from few points."""
        return STANDARD_ERRORS * (1 + 4 / (self.count(ends) - POINTS + 1))

    def _kink(self, ends: np.ndarray) -> np.ndarray:
        """How far a point lies from the line through its neighbours, which a trend does not affect."""
        t, x, before, between = self.days, self.values, ends - 2 * self.size, ends - self.size
        share = (t[between] - t[before]) / (t[ends] - t[before])
        return x[between] - x[before] - share * (x[ends] - x[before])


def scales_of(times: np.ndarray, values: np.ndarray, resolution: float) -> list[Scale]:
    """From the finest to the coarsest that has enough points."""
    series, scales = np.array([times / DAY, values]), []
    medians = {1: series, 2: (series + _delayed(series, 1)) / 2}
    size = 1
    while size * POINTS <= min(len(times), READINGS_USED):
        if size not in medians:
            # The median of four shorter medians is nearly the true one, and its cost does not grow with the size.
            a, b, c, d = (_delayed(medians[size // 4], part * size // 4) for part in range(4))
            low, high = np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))
            medians[size] = (low + high) / 2
        scales.append(Scale(size, medians[size][0], medians[size][1], resolution))
        size *= 2
    return scales


def deviation(rows: np.ndarray) -> np.ndarray:
    """A standard deviation that the largest fifth cannot move, nor the three residuals that one spike leaves."""
    last = (~np.isnan(rows)).sum(axis=1) - 1
    rank = np.maximum(np.minimum(last * 4 // 5, last - 4), last // 3)
    return np.sort(np.abs(rows), axis=1)[np.arange(len(rows)), rank] / DEVIATIONS_AT_80_PERCENT


def row_medians(rows: np.ndarray) -> np.ndarray:
    """NaN is left out. On short rows this is many times quicker than np.nanmedian."""
    ordered, counts, row = np.sort(rows, axis=1), (~np.isnan(rows)).sum(axis=1), np.arange(len(rows))
    return (ordered[row, (counts - 1) // 2] + ordered[row, counts // 2]) / 2


def _delayed(series: np.ndarray, places: int) -> np.ndarray:
    """What comes round to the start is never used: no reading sees a point that begins before the series."""
    cut = series.shape[1] - places
    return np.concatenate([series[:, cut:], series[:, :cut]], axis=1)
