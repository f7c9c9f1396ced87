"""Graded visits as arrays, cut into runs: the visits to one slope with no recorded works between them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

DAYS_A_YEAR = 365.25


class Link(IntEnum):
    """How a visit follows the one before it."""

    FIRST = 0  # there is none with which it can be compared
    AFTER_WORKS = 1
    CONTINUES = 2


class Visits(NamedTuple):
    """Each array has an entry a visit. A slope's visits are together, oldest first."""

    slopes: np.ndarray
    kinds: np.ndarray  # numbered from 0
    days: np.ndarray  # as ordinals
    grades: np.ndarray
    links: np.ndarray

    def where(self, kept: np.ndarray) -> "Visits":
        """A run may lose its later visits, but not its first alone."""
        return Visits(*(column[kept] for column in self))

    @property
    def pairs(self) -> np.ndarray:
        """The place of the later visit of each pair. The earlier is just before it."""
        return np.flatnonzero(self.links == Link.CONTINUES)

    @property
    def firsts(self) -> np.ndarray:
        """The place of each run's first visit."""
        return np.flatnonzero(self.links != Link.CONTINUES)

    @property
    def lasts(self) -> np.ndarray:
        return np.append(self.firsts, len(self.links))[1:] - 1
