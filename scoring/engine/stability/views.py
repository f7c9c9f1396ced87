"""A section as the solvers see it: measured from its toe, and turned so that the soil slides to the left."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.method import Caveat, Slip
from scoring.engine.stability.section import Circle, Section, TensionCrack

NO_CRACK = TensionCrack(0.0)
SLIVER_DEPTH = 0.1  # of the section's height


@dataclass(frozen=True)
class View:
    section: Section
    origin: Point
    sign: int

    @classmethod
    def of(cls, section: Section, sign: int) -> "View":
        # Measuring from the toe keeps survey coordinates from swamping the arithmetic.
        lowest = section.lowest
        origin = next(point for point in section.ground[::-sign] if point[1] == lowest)
        return cls(section.moved(origin, sign), origin, sign)

    def inward(self, x: float, y: float) -> Point:
        return self.sign * (x - self.origin[0]), y - self.origin[1]

    def outward(self, x: float, y: float) -> Point:
        return self.origin[0] + self.sign * x, self.origin[1] + y

    def circular_slip(self, arc: list[float], crack_depth: float) -> Slip:
        x, y, radius, exit_x, exit_y, end_x, end_y = arc
        circle = Circle(*self.outward(x, y), radius)
        return Slip(circle, self.outward(end_x, end_y), self.outward(exit_x, exit_y), crack_depth)

    def bent_slip(self, vertices: Line, crack_depth: float) -> Slip:
        points = tuple(self.outward(*point) for point in vertices)
        return Slip(None, points[-1], points[0], crack_depth, points[:: self.sign])


def views(section: Section) -> Iterator[View]:
    """One for each way that soil may slide. A load can push it either way on any ground."""
    rises = [b[1] - a[1] for a, b in pairwise(section.ground)]
    for sign in (1, -1):
        if section.surcharges or any(sign * rise > 0 for rise in rises):
            yield View.of(section, sign)


def cracks(section: Section) -> list[TensionCrack]:
    """Slips that miss the crack still count: otherwise a crack would hide every slip shallower than itself."""
    crack = section.tension_crack
    return [crack, NO_CRACK] if crack and crack.depth else [NO_CRACK]


def polyline_slips(section: Section) -> list[Slip]:
    """The section's own polyline, for each way that it may slide, cut short where it is as deep as the crack."""
    return [_polyline_slip(view) for view in views(section)]


def _polyline_slip(view: View) -> Slip:
    ground, given = view.section.ground, view.section.polyline
    assert given
    # An end that was typed just off the ground is put on it.
    first, last = (lines.point_at(ground, lines.nearest(ground, given[end])[1]) for end in (0, -1))
    points = first, *(point for point in given[1:-1] if first[0] < point[0] < last[0]), last
    if depth := cracks(view.section)[0].depth:
        for left, right in reversed(list(pairwise(lines.breaks([points, tuple((x, y - depth) for x, y in ground)])))):
            middle = (left + right) / 2
            if lines.level(ground, middle) - lines.level(points, middle) > depth:
                foot = right, lines.level(points, right)
                return view.bent_slip((*(point for point in points if point[0] < right), foot), depth)
    return view.bent_slip(points, 0.0)


def caveats(section: Section, slip: Slip | None) -> frozenset[Caveat]:
    found = set()
    if section.has_given_slip:
        found.add(Caveat.GIVEN_SLIP)
    elif slip:
        gaps = (math.dist(point, section.ground[end]) for point in (slip.exit, slip.entry) for end in (0, -1))
        if min(gaps) < 0.01 * section.height:
            found.add(Caveat.REACHES_END)
        if section.anchors and _is_sliver(section, slip):
            found.add(Caveat.SLIVER)
        if len(section.layers) > 1 and not section.searches_polylines:
            found.add(Caveat.CIRCLES_ONLY)
    most_ru = math.cos(math.radians(section.steepest_angle)) ** 2
    if any(layer.friction_angle and layer.ru > most_ru for layer in section.layers):
        found.add(Caveat.STEEP_AND_WET)
    return frozenset(found)


def _is_sliver(section: Section, slip: Slip) -> bool:
    thickness = max(lines.nearest(section.ground, point)[0] for point in slip.points(8))
    return not section.min_depth and thickness < SLIVER_DEPTH * section.height
