"""Forces that act at a point: bars, piles, and water in a crack or against a step. Each becomes a slice of no width."""

import math

import numpy as np

from scoring.engine.stability.compiled.arcs import Arc
from scoring.engine.stability.compiled.options import Floats, Records, internal
from scoring.engine.stability.section import WATER_UNIT_WEIGHT

# Water more than twice as deep as the soil in front of it is wide would topple that soil or drain through it.
CRACK_WATER_IN_WIDTHS = 2.0


@internal
def _slice_at(state: np.void, slices: Records, arc: Arc, x: float) -> int:
    """The place of the slice of soil that holds `x`."""
    edge, found = arc[3], 0
    for index in range(int(state["count"])):
        if slices[index]["width"]:
            edge, found = edge + slices[index]["width"], index
            if edge >= x:
                break
    return found


@internal
def _base_at(row: np.void, arc: Arc, x: float) -> tuple[float, float, float]:
    """The slip's level, sin α and cos α at `x`, which is within the slice `row`."""
    if not arc[2]:
        return row["y"] + (x - row["x"]) * row["sine"] / row["cosine"], row["sine"], row["cosine"]
    sine = (x - arc[0]) / arc[2]
    cosine = math.sqrt(max(1 - sine * sine, 1e-12))
    return arc[1] - arc[2] * cosine, sine, cosine


@internal
def _add_force(
    state: np.void, slices: Records, arc: Arc, x: float, force: tuple[float, float, float], active: bool
) -> np.void:
    """Add a `force` at `x`: its parts downwards and to the left, and the level at which it acts."""
    index, count = _slice_at(state, slices, arc, x), int(state["count"])
    for later in range(count, index, -1):
        slices[later] = slices[later - 1]
    state["count"] = count + 1
    row = slices[index + 1]
    y, row["sine"], row["cosine"] = _base_at(row, arc, x)
    row["x"], row["y"] = x, y
    row["width"] = row["length"] = row["weight"] = row["cohesion"] = row["pore_pressure"] = 0.0
    loads, none = (force[0], force[1], force[1] * (force[2] - y)), (0.0, 0.0, 0.0)
    row["vertical"], row["horizontal"], row["moment"] = loads if active else none
    row["passive_vertical"], row["passive_horizontal"], row["passive_moment"] = none if active else loads
    return row


@internal
def _length_inside(bar: np.void, vertices: Floats, arc: Arc) -> float:
    """How far a bar runs from its head to the slip, or to the crack. Infinite if it is not in the sliding soil."""
    dx, dy = bar["dx"], bar["dy"]
    if not arc[3] - 1e-9 <= bar["x"] < arc[5] - 1e-9:
        return math.inf
    along = (arc[5] - bar["x"]) / dx if dx > 0 else math.inf
    if arc[2]:
        x, y = bar["x"] - arc[0], bar["y"] - arc[1]
        inside, foot = arc[2] ** 2 - x * x - y * y, -(x * dx + y * dy)
        return min(along, foot + math.sqrt(foot * foot + inside)) if inside > 0 else math.inf
    vertex = 0
    while vertices[vertex, 0] < arc[5]:
        left, right = vertices[vertex, 0], vertices[vertex + 1, 0]
        gradient = (vertices[vertex + 1, 1] - vertices[vertex, 1]) / (right - left)
        above = bar["y"] - vertices[vertex, 1] - gradient * (bar["x"] - left)
        if above <= 0 and left - 1e-9 <= bar["x"] <= right:
            return math.inf
        reach = above / (gradient * dx - dy)
        if reach > 0 and left - 1e-9 <= bar["x"] + reach * dx <= right + 1e-9:
            along = min(along, reach)
        vertex += 1
    return along


@internal
def _add_bar(state: np.void, slices: Records, vertices: Floats, arc: Arc, bar: np.void, steep_too: bool) -> bool:
    """A slip so steep that it would shorten a bar leaves it slack. With `steep_too`, a stressed bar pulls even then.

    Returns whether this is such a bar.
    """
    along, dx, dy = _length_inside(bar, vertices, arc), bar["dx"], bar["dy"]
    x = bar["x"] + along * dx
    # As in the published problems, a bar that leaves through the crack holds nothing. One of no kind keeps the
    # rules that stored sections were saved under: it holds there too, but without friction, as it does if passive.
    through_crack = state["crack_depth"] > 0 and x > arc[5] - 1e-9
    if along >= bar["length"] or (through_crack and bar["kind"]):
        return False
    has_friction = bar["kind"] > 0 or (bar["active"] > 0 and not through_crack)
    base, sine, cosine = _base_at(slices[_slice_at(state, slices, arc, x)], arc, x)
    y = bar["y"] + along * dy
    is_stretched = dx * (cosine - (y - base) / arc[2] if arc[2] else cosine) + dy * sine > 0
    is_steep = not is_stretched and bar["active"] > 0 and dx > 0
    if is_stretched or (is_steep and steep_too):
        pull = min(bar["force"], bar["rate"] * (bar["length"] - along), bar["head_force"] + bar["rate"] * along)
        row = _add_force(state, slices, arc, x, (-pull * dy, -pull * dx, y), bar["active"] > 0)
        if not has_friction:
            row["friction"] = 0.0
    return is_steep


@internal
def _add_piles(state: np.void, slices: Records, arc: Arc, piles: Records) -> None:
    """A pile holds no more than the sliding soil can press on it, nor than the soil beneath can bear."""
    above = below = 0.0
    for index in range(len(piles)):
        part = piles[index]
        x = part["x"]
        if not arc[3] < x < arc[5]:
            continue
        y = _base_at(slices[_slice_at(state, slices, arc, x)], arc, x)[0]
        length = part["top"] - part["bottom"]
        sliding = min(max(part["top"] - y, 0.0), length)
        pressed = (part["pressure"] + part["gradient"] * sliding / 2) * sliding
        above += pressed
        below += (part["pressure"] + part["gradient"] * length / 2) * length - pressed
        if part["last"]:
            force = part["force"] if math.isnan(above) else min(part["force"], above, below)
            if y >= part["bottom"]:
                _add_force(state, slices, arc, x, (0.0, -force, y), part["active"] > 0)
            above = below = 0.0


@internal
def _add_step(state: np.void, slices: Records, arc: Arc, step: np.void) -> None:
    x, low = step["x"], step["low"]
    if not arc[3] - 1e-9 <= x <= arc[5] + 1e-9:
        return
    low = max(low, _base_at(slices[_slice_at(state, slices, arc, x)], arc, x)[0])
    # At an end of the slip, only a step that faces away from the sliding soil is part of it.
    is_outside = x < arc[3] + 1e-9 if step["push"] > 0 else x > arc[5] - 1e-9
    deep, shallow = step["level"] - low, max(step["level"] - step["high"], 0.0)
    if deep > shallow and not is_outside:
        thrust = (deep * deep - shallow * shallow) / 2
        level = step["level"] - (deep**3 - shallow**3) / 3 / thrust
        _add_force(state, slices, arc, x, (0.0, step["push"] * WATER_UNIT_WEIGHT * thrust, level), np.bool_(True))


@internal
def add_forces(
    state: np.void,
    slices: Records,
    vertices: Floats,
    arc: Arc,
    bars: Records,
    piles: Records,
    steps: Records,
    steep_too: bool,
) -> bool:
    """Returns whether the slip is too steep for any stressed bar."""
    any_steep = False
    for index in range(len(bars)):
        any_steep |= _add_bar(state, slices, vertices, arc, bars[index], steep_too)
    _add_piles(state, slices, arc, piles)
    for index in range(len(steps)):
        _add_step(state, slices, arc, steps[index])
    water = state["crack_water"]
    if water:
        if state["drains"]:
            water = min(water, CRACK_WATER_IN_WIDTHS * (arc[5] - arc[3]))
        thrust = 0.0, WATER_UNIT_WEIGHT * water * water / 2, arc[6] + water / 3
        _add_force(state, slices, arc, arc[5], thrust, np.bool_(True))
    return any_steep
