"""What every method of analysis offers, and what it finds."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from scoring.engine.stability.lines import Point
from scoring.engine.stability.section import Circle, Section

SEARCH_SCATTER = 0.005  # two searches of one slope differ by up to this share


@dataclass(frozen=True)
class Slip:
    circle: Circle
    entry: Point  # the upper end of the arc: on the ground, or at the foot of the crack
    exit: Point
    crack_depth: float = 0.0


class Caveat(Enum):
    GIVEN_SLIP = auto()  # no search was made
    REACHES_END = auto()  # a longer ground line might hold a worse slip
    STEEP_AND_WET = auto()  # the method understates the factor


@dataclass(frozen=True)
class Analysis:
    """After a failed search `fos` is NaN, and there is no slip."""

    method: str
    fos: float
    slip: Slip | None = None
    warnings: frozenset[Caveat] = frozenset()


class Method(Protocol):
    """A module with these two functions. It is listed in `analysis.METHODS`."""

    def applies(self, section: Section) -> bool: ...

    def solve(self, section: Section, seismic: bool = False) -> Analysis: ...
