"""Polylines that run left to right and may hold vertical steps."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise

Point = tuple[float, float]
Line = tuple[Point, ...]


def piece(line: Line, x: float) -> tuple[float, float]:
    """The intercept and gradient of the segment just right of `x`, which lies within the line's range."""
    after = bisect_right(line, (x, math.inf), 1, len(line) - 1)
    (x0, y0), (x1, y1) = line[after - 1], line[after]
    gradient = (y1 - y0) / (x1 - x0) if x1 > x0 else 0.0
    return y0 - gradient * x0, gradient


def level(line: Line, x: float) -> float:
    intercept, gradient = piece(line, x)
    return intercept + gradient * x


def covers(line: Line, x: float) -> bool:
    return line[0][0] <= x <= line[-1][0]


def breaks(lines: list[Line], extra: Iterable[float] = ()) -> list[float]:
    """The x values, over the first line's range, between which no line bends, ends or crosses another."""
    corners = {x for line in lines for x, _ in line}.union(extra)
    found = sorted(x for x in corners if covers(lines[0], x))
    crossings = set()
    for left, right in pairwise(found):
        middle, margin = (left + right) / 2, (right - left) * 1e-9
        pieces = [piece(line, middle) for line in lines if covers(line, middle)]
        for index, (intercept, gradient) in enumerate(pieces):
            for other_intercept, other_gradient in pieces[:index]:
                if abs(gradient - other_gradient) > 1e-12:
                    x = (other_intercept - intercept) / (gradient - other_gradient)
                    if left + margin < x < right - margin:
                        crossings.add(x)
    return sorted(crossings.union(found))


def envelope(line: Line, other: Line, choose: Callable[..., tuple[float, float]]) -> Line:
    """The higher (`max`) or lower (`min`) of two lines, over the range of the first."""
    points: list[Point] = []
    for left, right in pairwise(breaks([line, other])):
        middle = (left + right) / 2
        pieces = [piece(each, middle) for each in (line, other) if covers(each, middle)]
        intercept, gradient = choose(pieces, key=lambda p, x=middle: p[0] + p[1] * x)
        for x in (left, right):
            point = (x, intercept + gradient * x)
            if not points or math.dist(point, points[-1]) > 1e-9:
                points.append(point)
    return tuple(points)


def simplified(line: Iterable[Point]) -> Line:
    """The line without rounding noise in its levels, and without the points at which it does not bend."""
    kept: list[Point] = []
    for x, y in line:
        point = x, round(y, 9)
        if len(kept) > 1 and math.dist(kept[-2], kept[-1]) + math.dist(kept[-1], point) < (
            math.dist(kept[-2], point) * (1 + 1e-13)
        ):
            kept.pop()
        if not kept or point != kept[-1]:
            kept.append(point)
    return tuple(kept)


def thinned(line: Line, most: int) -> Line:
    """The line with only the points that shape it most."""
    points = list(line)
    areas = [math.inf, *(abs(turn(*three)) for three in zip(line, line[1:], line[2:], strict=False)), math.inf]
    while len(points) > most:
        least = areas.index(min(areas))
        del points[least], areas[least]
        for index in {least - 1, least} - {0, len(points) - 1}:
            areas[index] = abs(turn(*points[index - 1 : index + 2]))
    return tuple(points)


def turn(a: Point, b: Point, c: Point) -> float:
    """Twice the area between three points. It is positive where a line through them bends upwards."""
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])


def no_steeper(line: Line, gradient: float) -> Line:
    """The line lowered just enough that it nowhere rises to the right faster than `gradient`."""
    points = [line[0]]
    for (x0, y0), (x1, y1) in pairwise(line):
        start = points[-1][1]
        limit = start + gradient * (x1 - x0)
        if y1 < limit and start < y0:
            share = (y0 - start) / (y0 - start + limit - y1)
            points.append((x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
        points.append((x1, min(y1, limit)))
    return tuple(points)


def distances(line: Line) -> list[float]:
    """How far along the line each of its points lies."""
    return list(accumulate((math.dist(a, b) for a, b in pairwise(line)), initial=0.0))


def point_at(line: Line, distance: float) -> Point:
    along = distances(line)
    after = min(bisect_right(along, distance), len(line) - 1)
    share = (distance - along[after - 1]) / (along[after] - along[after - 1])
    (x0, y0), (x1, y1) = line[after - 1], line[after]
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)


def nearest(line: Line, point: Point) -> tuple[float, float]:
    """How far `point` is from the line, and how far along the line the nearest place is."""
    found = []
    for start, (a, b) in zip(distances(line), pairwise(line), strict=False):
        if length := math.dist(a, b):
            dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
            along = min(max((point[0] - a[0]) * dx + (point[1] - a[1]) * dy, 0.0), length)
            found.append((math.dist(point, (a[0] + along * dx, a[1] + along * dy)), start + along))
    return min(found)


def arc_crossings(line: Line, x: float, y: float, radius: float) -> list[Point]:
    """Where the lower half of a circle meets the line, left to right."""
    slack = 1e-6 * radius
    found = []
    for a, b in pairwise(line):
        if length := math.dist(a, b):
            dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
            foot = (x - a[0]) * dx + (y - a[1]) * dy
            squared = radius**2 - ((x - a[0]) * dy - (y - a[1]) * dx) ** 2
            if squared > 0:
                for along in (foot - math.sqrt(squared), foot + math.sqrt(squared)):
                    if -slack <= along <= length + slack and a[1] + along * dy <= y + slack:
                        along = min(max(along, 0.0), length)
                        found.append((a[0] + along * dx, a[1] + along * dy))
    return found
