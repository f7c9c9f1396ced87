"""Finding what lies along a route, among many slopes or stretches, without a query for each."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Extent(NamedTuple):
    """Metres along a route. It may be one point."""

    low: float
    high: float

    @classmethod
    def between(cls, start: float | None, end: float | None) -> "Extent | None":
        """Of a slope, whose ends may be given in either order. Either or both may be unknown."""
        if start is None:
            return None if end is None else cls(end, end)
        return cls(start, start) if end is None else cls(min(start, end), max(start, end))

    @classmethod
    def of_stretch(cls, start: float | None, end: float | None) -> "Extent":
        """A blank end of a stretch is the end of its route."""
        return cls(start or 0, math.inf if end is None else end)

    def meets(self, other: "Extent") -> bool:
        """Two lengths that only touch end to end do not meet. A point at the join meets both."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low < high or (low == high and (self.low == self.high or other.low == other.high))

    def distance_to(self, chainage: float) -> float:
        return max(self.low - chainage, chainage - self.high, 0)


class Along(Generic[T]):
    """Things by their route and extent."""

    def __init__(self, placed: Iterable[tuple[int, Extent, T]]) -> None:
        self._extents: dict[int, list[Extent]] = defaultdict(list)
        self._things: dict[int, list[T]] = defaultdict(list)
        for route, extent, thing in sorted(placed, key=lambda one: one[:2]):
            self._extents[route].append(extent)
            self._things[route].append(thing)
        # How far any extent so far reaches, so that a search backwards knows when to stop.
        self._reach = {
            route: list(accumulate((extent.high for extent in extents), max))
            for route, extents in self._extents.items()
        }

    def meeting(self, route: int, extent: Extent | None) -> list[T]:
        """Something with no extent may be anywhere on its route, and so meets them all."""
        if route not in self._reach:
            return []
        if extent is None:
            return self._things[route]
        extents, reach, found = self._extents[route], self._reach[route], []
        index = bisect_right(extents, extent.high, key=attrgetter("low")) - 1
        while index >= 0 and reach[index] >= extent.low:
            if extents[index].meets(extent):
                found.append(self._things[route][index])
            index -= 1
        return found
