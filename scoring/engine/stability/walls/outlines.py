"""A wall's outline, as the line along its top and the line along its underside."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line, Point


class Outline(NamedTuple):
    """Both lines run left to right, and leave out any vertical face at either end."""

    upper: Line
    lower: Line


class Body(NamedTuple):
    area: float
    x: float  # of its centre
    y: float


def body_of(corners: Sequence[Point]) -> Body:
    """The area is negative if the corners run clockwise."""
    x0, y0 = corners[0]
    area = moment_x = moment_y = 0.0
    for (xa, ya), (xb, yb) in pairwise((x - x0, y - y0) for x, y in corners):
        triangle = (xa * yb - xb * ya) / 2
        area += triangle
        moment_x += triangle * (xa + xb) / 3
        moment_y += triangle * (ya + yb) / 3
    return Body(area, x0 + moment_x / area, y0 + moment_y / area) if area else Body(0.0, x0, y0)


def between(upper: Line, lower: Line) -> Body:
    """What lies below one line and above another, over the range of `lower`."""
    return body_of([*lower, *lines.envelope(lower, upper, max)[::-1]])


def outline_of(corners: Sequence[Point]) -> Outline:
    """The corners may start anywhere and run either way round."""
    area = body_of(corners).area
    ring = list(corners if area > 0 else corners[::-1])
    start = ring.index(min(ring))
    ring = [*ring[start:], *ring[: start + 1]]
    left, right = min(ring)[0], max(ring)[0]
    turn = next(index for index, (x, _) in enumerate(ring) if x == right)
    lower, upper = ring[: turn + 1], ring[: turn - 1 : -1]
    runs_back = any(a[0] > b[0] for line in (lower, upper) for a, b in pairwise(line))
    if abs(area) < 1e-3 or runs_back or _cross(tuple(upper), tuple(lower)):
        raise EngineError(gettext_noop("A wall's corners must run in order round one solid shape, with no hollow."))
    return Outline(_without_end_faces(upper, left, right), _without_end_faces(lower, left, right))


def _cross(upper: Line, lower: Line) -> bool:
    middles = ((left + right) / 2 for left, right in pairwise(lines.breaks([upper, lower])))
    return any(lines.level(upper, x) < lines.level(lower, x) for x in middles)


def _without_end_faces(points: list[Point], left: float, right: float) -> Line:
    xs = [x for x, _ in points]
    return lines.simplified(points[xs.count(left) - 1 : xs.index(right) + 1])
