"""What a section holds at many points at once, for the methods that try straight planes through it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.rock.mass import equivalent_strength
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Section

Floats = NDArray[np.float64]


class Soil(NamedTuple):
    depth: Floats
    overburden: Floats  # the weight of the ground above, in kPa
    cohesion: Floats
    friction: Floats  # tan φ
    pore_pressure: Floats
    water_thrust: Floats  # on a vertical plane from the point up to the ground


def levels(line: Line, x: ArrayLike) -> Floats:
    """Minus infinity beyond the line's ends."""
    xs, ys = zip(*line, strict=True)
    return np.asarray(np.interp(np.asarray(x, float), xs, ys, left=-np.inf, right=-np.inf))


def soil_at(section: Section, x: Floats, y: Floats) -> Soil:
    surface = levels(section.ground, np.clip(x, section.ground[0][0], section.ground[-1][0]))
    y = np.minimum(y, surface)
    overburden, cohesion, friction, ru = np.zeros((4, *y.shape))
    # A later layer replaces those before it, so the last is placed first.
    placed_to = np.full(y.shape, -np.inf)
    for layer in reversed(section.layers):
        top = np.minimum(levels(layer.top, x), surface) if layer.top else surface
        overburden += layer.unit_weight * np.maximum(top - np.maximum(y, placed_to), 0)
        strength = layer.cohesion, layer.friction_angle
        if layer.hoek_brown:
            strength = equivalent_strength(layer.hoek_brown, layer.unit_weight, section.height)
        inside = (placed_to < y) & (y <= top)
        cohesion[inside], friction[inside], ru[inside] = strength[0], np.tan(np.radians(strength[1])), layer.ru
        placed_to = np.maximum(placed_to, top)
    head = np.maximum(levels(section.water_table, x) - y, 0) if section.water_table else np.zeros(y.shape)
    pressure = np.maximum(WATER_UNIT_WEIGHT * head, ru * overburden)
    thrust = np.maximum(WATER_UNIT_WEIGHT * head**2, ru * overburden * (surface - y)) / 2
    return Soil(surface - y, overburden, cohesion, friction, pressure, thrust)


def surcharge_between(section: Section, left: Floats, right: Floats) -> Floats:
    """In kN a metre run."""
    total = np.zeros(np.broadcast(left, right).shape)
    for load in section.surcharges:
        start, end = np.clip(left, load.start, load.end), np.clip(right, load.start, load.end)
        total += (end - start) * np.interp(
            (start + end) / 2, (load.start, load.end), (load.pressure, load.last_pressure)
        )
    return total


def reach(ground: Line, start: Point, gradients: Floats) -> Floats:
    """How far to the right each plane from `start` runs, until it leaves the ground or the section ends."""
    x0, y0 = start
    runs, rises = np.array([(0.0, lines.level(ground, x0) - y0), *((x - x0, y - y0) for x, y in ground if x > x0)]).T
    cover = rises - gradients[:, None] * runs
    cover[:, 0] = np.maximum(cover[:, 0], 0)
    rows, out = np.arange(len(cover)), np.argmax(cover < 0, axis=1)
    before, after = cover[rows, out - 1], cover[rows, out]
    share = before / np.where(out > 0, before - after, 1)
    return np.where(out > 0, runs[out - 1] + share * (runs[out] - runs[out - 1]), runs[-1])
