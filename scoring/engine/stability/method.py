"""What every method of analysis offers, and what it finds."""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Protocol

from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.section import Circle, Section

SEARCH_SCATTER = 0.005  # two searches of one slope differ by up to this share


@dataclass(frozen=True)
class Slip:
    """An arc of `circle`, or else the `polyline`, which runs left to right between the two ends."""

    circle: Circle | None
    entry: Point  # the upper end: on the ground, or at the foot of the crack
    exit: Point
    crack_depth: float = 0.0
    polyline: Line | None = None

    @property
    def sign(self) -> int:
        """1 if the soil slides to the left, -1 if to the right."""
        return 1 if self.exit[0] < self.entry[0] else -1

    def points(self, chords: int = 60) -> Line:
        """From the exit to the entry. An arc is given as so many chords."""
        if not (circle := self.circle):
            return (self.polyline or ())[:: self.sign]
        first, last = (math.atan2(x - circle.x, circle.y - y) for x, y in (self.exit, self.entry))
        angles = [first + (last - first) * step / chords for step in range(1, chords)]
        inner = [(circle.x + circle.radius * math.sin(a), circle.y - circle.radius * math.cos(a)) for a in angles]
        return self.exit, *inner, self.entry


@dataclass(frozen=True)
class Slice:
    """One row of the table of slices. Forces are in kN a metre run, and directions are those of the sliding.

    A force at one point, such as a bar's, is a row of no width, which takes the angle of the base there.
    """

    x: float  # the middle of the base
    y: float
    width: float
    base_angle: float  # degrees; positive where the base falls towards the exit
    base_length: float
    layer: int  # that gives the base its strength, counted from 1
    cohesion: float  # for a Hoek–Brown layer, these two are the tangent at the base's normal stress
    friction_angle: float
    pore_pressure: float  # kPa
    weight: float  # of the soil
    vertical: float  # downwards, besides the weight: surcharges, ponded water and active supports
    horizontal: float  # towards the exit: shaking, water and active supports
    moment: float  # of those two about the middle of the base; positive if it tips the slice towards the exit
    passive_vertical: float  # the same three for passive supports, each to be divided by the factor
    passive_horizontal: float
    passive_moment: float


class Mechanism(StrEnum):
    """A way of failing. Stored reasons hold these names."""

    SLIP = auto()  # through the soil or the rock mass, and beneath any wall
    PLANAR = auto()
    WEDGE = auto()
    SLIDING = auto()  # these three are a wall's
    OVERTURNING = auto()
    BEARING = auto()


OF_JOINTS = (Mechanism.PLANAR, Mechanism.WEDGE)
OF_WALLS = (Mechanism.SLIDING, Mechanism.OVERTURNING, Mechanism.BEARING)


class Caveat(Enum):
    GIVEN_SLIP = auto()  # no search was made
    REACHES_END = auto()  # a longer ground line might hold a worse slip
    STEEP_AND_WET = auto()  # the method understates the factor
    UNSOLVED = auto()  # the method asked for has no solution on the critical circle, so the factor is Bishop's
    CIRCLES_ONLY = auto()  # a slip along a layer might be worse
    SLIVER = auto()  # the slip is a skin between supports, which `min_depth` would pass over


@dataclass(frozen=True)
class Analysis:
    """After a failed search `fos` is NaN, and there is no slip."""

    method: str
    fos: float
    slip: Slip | None = None
    warnings: frozenset[Caveat] = frozenset()
    # λ, where the shear between slices is λ·f(x) times the thrust. For Spencer's method f is 1, and λ is tan θ.
    interslice: float | None = None
    correction: float | None = None  # Janbu's f₀, which `fos` includes
    mechanism: Mechanism = Mechanism.SLIP
    parts: tuple[int, ...] = ()  # the wall or the joint sets that it fails by, counted from 1


class Method(Protocol):
    """A module or an object with these two functions. It is listed in `analysis.METHODS`."""

    def __hash__(self) -> int: ...  # results are kept by method and section

    def applies(self, section: Section) -> bool: ...

    def solve(self, section: Section, seismic: bool = False) -> Analysis: ...
