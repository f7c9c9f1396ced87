"""Cuts a slip into slices, wherever it passes from one cell to the next.

A slip is an `Arc`. If its radius is 0 it stands for the polyline in the workspace, between the same two ends.
Each stretch is cut into pieces. A piece is one slice, as in a printed table, or two at Gauss's points, which
is exact for a straight base.
"""

import math
from typing import Any

import numpy as np

from scoring.engine.stability.compiled.arcs import Arc, half_tangent, point_on_arc, span_below
from scoring.engine.stability.compiled.options import Floats, Records, internal
from scoring.engine.stability.compiled.soil import SHORTEST_LOADED, column_above
from scoring.engine.stability.workspace import ON_BOUNDARY

Straight = tuple[float, float]
GAUSS_OFFSET = 0.5 / math.sqrt(3)


@internal
def hoek_brown_tangent(cell: np.void, stress: float) -> tuple[float, float]:
    """The cohesion and tan φ of the tangent to a rock mass's envelope, at an effective normal stress."""
    mb, s, a = cell["mb"], cell["s"], cell["a"]
    normal = max(stress, 0.0) / cell["sigma_ci"]
    # Stresses are in units of σci. `confinement` is mb·σ₃ + s, and `steepness` is dσ₁/dσ₃.
    confinement = max(0.5 * mb * normal + s, 1e-12)
    for _ in range(30):
        difference = confinement**a
        steepness = 1 + a * mb * difference / confinement
        reached = (confinement - s) / mb + difference / (steepness + 1)
        rate = 1 / mb + difference / (confinement * (steepness + 1)) * (a + (1 - a) * (steepness - 1) / (steepness + 1))
        step = (normal - reached) / rate
        if abs(step) < 1e-3 * confinement:
            break
        confinement = max(confinement + step, 0.1 * confinement)
    root = math.sqrt(steepness)
    friction = (steepness - 1) / (2 * root)
    return (difference * root / (steepness + 1) - reached * friction) * cell["sigma_ci"], friction


@internal
def _strength(cell: np.void, x: float, y: float) -> float:
    weight, _, surcharge, pore_pressure = column_above(cell, x, y)
    stress = weight + surcharge - pore_pressure
    cohesion, friction = cell["cohesion"], cell["friction"]
    if cell["sigma_ci"]:
        cohesion, friction = hoek_brown_tangent(cell, stress)
    return cohesion + stress * friction


@internal
def _runs_along(cell: np.void, base: Straight, start: float, end: float) -> bool:
    """Whether a straight base lies on the cell's bottom."""
    gap, widening = base[0] - cell["bottom"], base[1] - cell["bottom_gradient"]
    return max(abs(gap + widening * start), abs(gap + widening * end)) < ON_BOUNDARY


@internal
def _owner(cells: Records, first: int, index: int, base: Straight, start: float, end: float) -> int:
    """The weakest of the cells that a straight base touches all along. `first` is the top cell of the column."""
    highest = lowest = index
    for upper in range(index - 1, first - 1, -1):
        if not _runs_along(cells[upper], base, start, end):
            break
        highest = upper
    for lowest in range(index, len(cells)):
        if not _runs_along(cells[lowest], base, start, end):
            break
    if highest < lowest:
        x, least = (start + end) / 2, math.inf
        for other in range(highest, lowest + 1):
            strength = _strength(cells[other], x, base[0] + base[1] * x)
            if strength < least:
                index, least = other, strength
    return index


@internal
def _add_stretch(
    state: np.void, cells: Records, slices: Records, first: int, index: int, arc: Arc, base: Straight, span: Straight
) -> None:
    """Add the slices of the part of the slip that lies in cell `index`, between the two x of `span`."""
    (start, end), cell, radius = span, cells[index], arc[2]
    low, high, owner = start, end, index
    if radius:
        low, high = half_tangent((start - arc[0]) / radius), half_tangent((end - arc[0]) / radius)
        whole = half_tangent((arc[5] - arc[0]) / radius) - half_tangent((arc[3] - arc[0]) / radius)
    else:
        owner, whole = _owner(cells, first, index, base, start, end), arc[5] - arc[3]
    pieces = 1 + int(min((high - low) / whole, 1.0) * state["pieces"])
    step, nodes = (high - low) / pieces, int(state["nodes"])
    cosine = 1 / math.sqrt(1 + base[1] * base[1])
    sine, stretch = base[1] * cosine, 1.0
    count, kh = int(state["count"]), state["kh"]
    for piece in range(pieces):
        for node in range(nodes):
            at = low + step * (piece + 0.5 + (2 * node + 1 - nodes) * GAUSS_OFFSET)
            x, y = at, base[0] + base[1] * at
            if radius:
                x, y, sine, cosine, stretch = point_on_arc(arc, at)
            width = stretch * step / nodes
            weight, leverage, surcharge, pore_pressure = column_above(cell, x, y)
            pond = (cell["pond"] + cell["pond_gradient"] * x) * cell["surface_gradient"]
            height = cell["surface"] + cell["surface_gradient"] * x - y
            if owner != index:
                pore_pressure = column_above(cells[owner], x, y)[3]
            row = slices[np.uint64(count)]
            row["x"], row["y"], row["width"], row["sine"], row["cosine"] = x, y, width, sine, cosine
            row["length"], row["cell"], row["pore_pressure"] = width / cosine, owner, pore_pressure
            row["cohesion"], row["friction"] = cells[owner]["cohesion"], cells[owner]["friction"]
            if cells[owner]["sigma_ci"]:
                stress = (weight + surcharge) * cosine * cosine - pore_pressure  # a first guess
                row["cohesion"], row["friction"] = hoek_brown_tangent(cells[owner], stress)
            row["weight"], row["vertical"] = weight * width, surcharge * width
            row["horizontal"], row["moment"] = (kh * weight - pond) * width, (kh * leverage - pond * height) * width
            row["passive_vertical"] = row["passive_horizontal"] = row["passive_moment"] = 0.0
            count += 1
    state["count"] = count


@internal
def _below(arc: Arc, base: Straight, level: float, gradient: float, start: float, end: float) -> Straight:
    """The part of an x range over which the slip is below a line. It is empty if it ends before it starts."""
    if arc[2]:
        first, last = span_below(level, gradient, arc[0], arc[1], arc[2])
        return max(first, start), min(last, end)
    gap, widening = base[0] - level, base[1] - gradient
    starts_below, ends_below = gap + widening * start < 0, gap + widening * end < 0
    if starts_below == ends_below:
        return (start, end) if starts_below else (end, start)
    crossing = min(max(-gap / widening, start), end)
    return (start, crossing) if starts_below else (crossing, end)


@internal
def _greatest_depth(cell: np.void, arc: Arc, base: Straight, start: float, end: float) -> float:
    level, gradient = cell["surface"], cell["surface_gradient"]
    if not arc[2]:
        return level - base[0] + max((gradient - base[1]) * start, (gradient - base[1]) * end)
    x = min(max(arc[0] + arc[2] * gradient / math.sqrt(1 + gradient * gradient), start), end)
    return level + gradient * x - arc[1] + math.sqrt(max(arc[2] ** 2 - (x - arc[0]) ** 2, 0.0))


@internal
def cut(state: np.void, cells: Records, vertices: Floats, slices: Records, ends: Floats, arc: Arc) -> bool:
    """Fill `slices` from left to right, and say whether the slip is one to judge. `ends` is working space."""
    _, _, radius, exit_x, exit_y, end_x, end_y = arc
    tiny = (end_x - exit_x) ** 2 + (end_y - exit_y) ** 2 < SHORTEST_LOADED**2
    state["count"] = state["depth"] = 0.0
    first: Any = np.int64(0)  # numba would compile a plain 0 as a type of its own
    vertex, left, bend, base, in_air = 0, exit_x, end_x if radius else exit_x, (0.0, 0.0), 0.0
    while left < end_x:
        while cells[first]["right"] <= left and first + int(cells[first]["column_size"]) < len(cells):
            first += int(cells[first]["column_size"])
        if left >= bend:
            vertex += 1
            bend = vertices[vertex, 0]
            gradient = (vertices[vertex, 1] - vertices[vertex - 1, 1]) / (bend - left)
            base = vertices[vertex - 1, 1] - gradient * left, gradient
        top = cells[first]
        right = min(top["right"], bend) if top["right"] > left else bend
        start, end = _below(arc, base, top["top"], top["top_gradient"], left, right)
        in_air += right - left - max(end - start, 0.0)
        if (tiny and top["loaded"]) or (in_air > 1e-5 * (end_x - exit_x) and (radius or not state["given"])):
            return False
        left = right
        if end <= start:
            continue
        if state["min_depth"]:
            state["depth"] = max(state["depth"], _greatest_depth(top, arc, base, start, end))
        # Go down through the cells that the slip enters, then back up through those that it returns to.
        index, going_down = first, True
        while index >= first:
            stop = end if going_down else ends[index - first]
            following = index - 1
            if going_down:
                dips, returns = _below(arc, base, cells[index]["bottom"], cells[index]["bottom_gradient"], start, end)
                going_down = dips < returns
                if going_down:
                    ends[index - first], stop, end, following = end, dips, returns, index + 1
            if stop > start:
                _add_stretch(state, cells, slices, first, index, arc, base, (start, stop))
            start, index = stop, following
    return state["count"] > 0 and (state["given"] > 0 or state["depth"] >= state["min_depth"])
