"""The usual cut, rising to the right from the origin: benches, a wall beneath them, and soil over rock."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.section import Section


class Step(NamedTuple):
    height: float
    run: float
    berm: float  # above it


class GravityWall(NamedTuple):
    """Its back is upright and its front is battered."""

    height: float  # above the ground in front
    top_width: float
    base_width: float
    embedment: float

    @property
    def outline(self) -> tuple[Point, ...]:
        back, foot = self.base_width, 0.0 - self.embedment
        return (0.0, foot), (back, foot), (back, self.height), (back - self.top_width, self.height)


def benched_ground(steps: Iterable[Step], reach: float, wall: GravityWall | None = None) -> Line:
    """With level ground for `reach` on either side. The benches start from the top of the wall's back."""
    points = [(-reach, 0.0)]
    points += [(wall.base_width, 0.0), (wall.base_width, wall.height)] if wall else [(0.0, 0.0)]
    crest = points[-1]
    for step in steps:
        x, y = points[-1]
        crest = x + step.run, y + step.height
        points += [crest, (crest[0] + step.berm, crest[1])]
    points = [*points[: points.index(crest) + 1], (crest[0] + reach, crest[1])]
    return lines.simplified((round(x, 3), round(y, 3)) for x, y in points)


def with_benches(plain: Section, steps: Iterable[Step]) -> Section:
    """A six-parameter slope of the benches' own height, with them in place of its one face."""
    return replace(plain, ground=benched_ground(steps, -plain.ground[0][0]))


def rockhead(ground: Line, depth: float, dip: float) -> Line:
    """The top of rock that is `depth` below the crest, and dips towards the toe by `dip` degrees."""
    (crest_x, crest_y), gradient = ground[-2], math.tan(math.radians(dip))
    return tuple((x, round(crest_y - depth + (x - crest_x) * gradient, 3)) for x, _ in (ground[0], ground[-1]))
