"""Which of a slope's recorded values counts today."""

from typing import NamedTuple

import numpy as np


class InUse(NamedTuple):
    """Each array has a row a slope and a column an indicator. A visit number of -1 is none."""

    values: np.ndarray
    source: np.ndarray  # the visit that the value comes from
    last_seen: np.ndarray  # the latest visit that looked at the indicator
    ever_approved: np.ndarray


def values_in_use(values: np.ndarray, approved: np.ndarray, places: np.ndarray, starts: np.ndarray) -> InUse:
    """The worst of the last approved value and all later ones: bad news counts at once, good news once approved.

    `values` has a row a visit, with NaN for not seen. A slope's visits are together, oldest first, from its
    entry in `starts`. Visits whose order cannot be told have the same number in `places`, and the worse counts.
    """
    visit = np.arange(len(values))[:, None]
    slope_of_visit = np.searchsorted(starts, visit[:, 0], side="right") - 1

    def latest(mask: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(np.where(mask, visit, -1), starts)

    seen = ~np.isnan(values)
    last_approved = np.maximum.reduceat(np.where(seen & approved[:, None], places[:, None], -1), starts)
    standing = seen & (places[:, None] >= last_approved[slope_of_visit])
    worst = np.fmax.reduceat(np.where(standing, values, np.nan), starts)
    return InUse(worst, latest(standing & (values == worst[slope_of_visit])), latest(seen), last_approved >= 0)
