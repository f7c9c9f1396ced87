"""The shapes that a non-circular search may try, and the moves by which it goes from one to the next.

A trial is rows of x and y from the exit to the entry. In the first and last rows, x is a distance along the ground.
"""

import math

from scoring.engine.stability.compiled.arcs import NARROWEST, Arc, on_ground
from scoring.engine.stability.compiled.options import Floats, Records, internal

STEEPEST_RISE = math.tan(math.radians(70))
STEEPEST_FALL = -math.tan(math.radians(45))
# The moves of one vertex: along the base on either side of it, up, and along the nearest boundary.
ALONG_LEFT, ALONG_RIGHT, UP, ALONG_BOUNDARY = range(4)
# The moves that carry others with it: all on its left, all on its right, or all less and less towards the ends.
SHIFT_LEFT, SHIFT_RIGHT, LEAN, SAG = range(4, 8)
ONWARD = 8  # all of them, further the way that they have lately come, which follows a ridge
MOVES = 9


@internal
def admit(ground: Floats, crack_depth: float, floor: float, trial: Floats, vertices: Floats) -> Arc:
    """Write the trial's lower hull, which is concave upward, into `vertices`.

    A vertex that makes a base too steep is lifted, so that a search slides along that limit and is not stopped by it.
    Returns its ends as an arc of radius 0, or of radius -1 if it is not a slip that soil could move on.
    """
    last = len(trial) - 1
    exit_x, exit_y = on_ground(ground, trial[0, 0])
    end_x, end_y = on_ground(ground, trial[last, 0])
    end_y -= crack_depth
    vertices[0, 0], vertices[0, 1] = exit_x, exit_y
    run = end_x - exit_x
    if run < 100 * NARROWEST or end_y < floor or not STEEPEST_FALL * run <= end_y - exit_y <= STEEPEST_RISE * run:
        return 0.0, 0.0, -1.0, exit_x, exit_y, end_x, end_y
    top = 0
    for index in range(1, last + 1):
        x, y = (trial[index, 0], max(trial[index, 1], floor)) if index < last else (end_x, end_y)
        if index < last and not vertices[top, 0] + NARROWEST < x < end_x - NARROWEST:
            continue
        y = max(y, exit_y + STEEPEST_FALL * (x - exit_x), end_y - STEEPEST_RISE * (end_x - x))
        while top:
            run, rise = vertices[top, 0] - vertices[top - 1, 0], vertices[top, 1] - vertices[top - 1, 1]
            if run * (y - vertices[top, 1]) > rise * (x - vertices[top, 0]):
                break
            top -= 1
        top += 1
        vertices[top, 0], vertices[top, 1] = x, y
    return 0.0, 0.0, 0.0, exit_x, exit_y, end_x, end_y


@internal
def length_of(vertices: Floats, arc: Arc) -> float:
    length, vertex = 0.0, 0
    while arc[2] == 0 and vertices[vertex, 0] < arc[5]:
        run, rise = vertices[vertex + 1, 0] - vertices[vertex, 0], vertices[vertex + 1, 1] - vertices[vertex, 1]
        length, vertex = length + math.sqrt(run * run + rise * rise), vertex + 1
    return length


@internal
def lay_on(vertices: Floats, arc: Arc, trial: Floats) -> None:
    """Put every vertex of a trial on the hull that `admit` made of it, in order, so that each move counts."""
    vertex, x = 1, arc[3]
    for index in range(1, len(trial) - 1):
        x = min(max(trial[index, 0], x), arc[5])
        while vertices[vertex, 0] < x:
            vertex += 1
        share = (vertices[vertex, 0] - x) / (vertices[vertex, 0] - vertices[vertex - 1, 0])
        trial[index, 0] = x
        trial[index, 1] = vertices[vertex, 1] + share * (vertices[vertex - 1, 1] - vertices[vertex, 1])


@internal
def copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index, 0], target[index, 1] = source[index, 0], source[index, 1]


@internal
def boundary_gradient(cells: Records, x: float, y: float) -> float:
    """The gradient of the boundary between layers that is nearest above or below a point."""
    first = 0
    while cells[first]["right"] < x and first + int(cells[first]["column_size"]) < len(cells):
        first += int(cells[first]["column_size"])
    nearest, gradient = math.inf, 0.0
    for index in range(first + 1, first + int(cells[first]["column_size"])):
        cell = cells[index]
        distance = abs(cell["top"] + cell["top_gradient"] * x - y)
        if distance < nearest and cell["layer"] != cells[index - 1]["layer"]:
            nearest, gradient = distance, cell["top_gradient"]
    return gradient


@internal
def move(
    best: Floats, earlier: Floats, arc: Arc, gradients: Floats, vertex: int, kind: int, step: float, trial: Floats
) -> None:
    """Write `best`, whose ends are `arc`'s, into `trial` with one move made. An end moves along the ground."""
    last = len(best) - 1
    copy(best, trial)
    x, y = best[vertex, 0], best[vertex, 1]
    if kind == ONWARD:
        furthest = 1e-12
        for index in range(last + 1):
            furthest = max(furthest, abs(best[index, 0] - earlier[index, 0]), abs(best[index, 1] - earlier[index, 1]))
        for index in range(last + 1):
            for axis in range(2):
                trial[index, axis] += abs(step) / furthest * (best[index, axis] - earlier[index, axis])
    elif vertex == 0 or vertex == last:
        trial[vertex, 0] += step
    elif kind <= ALONG_BOUNDARY:
        run, rise = (0.0, 1.0) if kind == UP else (1.0, gradients[vertex])
        if kind == ALONG_LEFT:
            run, rise = (arc[3] - x, arc[4] - y) if vertex == 1 else (best[vertex - 1, 0] - x, best[vertex - 1, 1] - y)
        elif kind == ALONG_RIGHT:
            is_last = vertex == last - 1
            run, rise = (arc[5] - x, arc[6] - y) if is_last else (best[vertex + 1, 0] - x, best[vertex + 1, 1] - y)
        scale = step / math.sqrt(run * run + rise * rise + 1e-18)
        trial[vertex, 0], trial[vertex, 1] = x + scale * run, y + scale * rise
    elif kind <= SHIFT_RIGHT:
        for index in range(vertex + 1) if kind == SHIFT_LEFT else range(vertex, last + 1):
            trial[index, 0] += step
            trial[index, 1] += step * gradients[index]
    else:
        for index in range(1, last):
            end = arc[3] if index < vertex else arc[5]
            share = step * (best[index, 0] - end) / (x - end) if x != end else 0.0
            trial[index, 0] += share if kind == LEAN else 0.0
            trial[index, 1] += share * gradients[index] if kind == LEAN else share
