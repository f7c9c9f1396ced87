"""The thrust of a section's own ground on a wall that faces left, by trial wedges.

For one soil under an even surface this is Coulomb's thrust, or Mononobe and Okabe's when shaken. A wedge may end in a
vertical crack anywhere, so cohesive soil never pulls on the wall.
"""

import math
from typing import NamedTuple

import numpy as np

from scoring.engine.stability import lines, probe
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.probe import Floats
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Section
from scoring.engine.stability.walls.checks import Push
from scoring.engine.stability.walls.earth_thrust import SEISMIC_HEIGHT

ANGLES = np.radians(np.arange(2.0, 90.0, 1.5))[:, None]  # of the trial planes
# Where each plane is cut into slices, as shares of its length. They are finest near the wall.
EDGES = np.linspace(0, 1, 41) ** 1.5
LEVELS, LEVEL_WEIGHTS = np.polynomial.legendre.leggauss(6)
CLEAR = 1e-6  # metres that keep a point off a vertical face


class Wedge(NamedTuple):
    soil: float  # the thrust between the grains
    water: float
    angle: float  # of the worst plane, in radians


def thrusts_on(section: Section, back: Line, wall_friction: float, kh: float) -> tuple[list[Push], float]:
    """The forces on the back, and the angle of the worst plane.

    `back` rises from the heel. It is the heel alone unless the wall leans back, and above its end it is vertical.
    """
    heel, corner = back[0], back[-1]
    height = lines.level(section.ground, corner[0] + CLEAR) - heel[1]
    lean = math.atan2(corner[0] - heel[0], corner[1] - heel[1])
    inclination = math.radians(wall_friction) - lean

    def on_back(rise: float) -> Point:
        xs, ys = zip(*back, strict=True)
        return float(np.interp(heel[1] + rise, ys, xs)) + CLEAR, heel[1] + rise

    def wedge(rise: float, kh: float = 0.0) -> Wedge:
        return _worst_wedge(section, back, on_back(rise), inclination, kh)

    def push(force: float, rise: float, inclination: float) -> Push:
        return Push(force * math.cos(inclination), force * math.sin(inclination), *on_back(rise))

    whole = wedge(CLEAR)
    shaken = wedge(CLEAR, kh) if kh else whole
    # The moment of a pressure about the heel is the thrust above each level, summed over the height.
    above = np.array([wedge(height * (level + 1) / 2) for level in LEVELS])
    soil_moment, water_moment, _ = (LEVEL_WEIGHTS @ above * height / 2).tolist()
    pushes = [push(max(shaken.soil - whole.soil, 0), SEISMIC_HEIGHT * height, inclination)]
    if whole.soil:
        pushes.append(push(whole.soil, min(soil_moment / whole.soil, height), inclination))
    if whole.water:
        pushes.append(push(whole.water / math.cos(lean), min(water_moment / whole.water, height), -lean))
    return pushes, shaken.angle


def _worst_wedge(section: Section, back: Line, start: Point, inclination: float, kh: float) -> Wedge:
    sine, cosine, gradient = np.sin(ANGLES), np.cos(ANGLES), np.tan(ANGLES)
    runs = probe.reach(section.ground, start, gradient[:, 0])[:, None] * EDGES
    widths, middles = np.diff(runs), (runs[:, 1:] + runs[:, :-1]) / 2
    sides = probe.soil_at(section, start[0] + runs, start[1] + gradient * runs)
    base = probe.soil_at(section, start[0] + middles, start[1] + gradient * middles)

    weight = base.overburden * widths
    edges = np.maximum(start[0] + runs, back[-1][0])
    down = probe.surcharge_between(section, edges[:, :-1], edges[:, 1:])
    if len(back) > 1:
        hidden, water = _under_overhang(section, back, start[0] + runs)
        weight, down = np.maximum(weight - hidden, 0), down + water
    down, out = down + weight, kh * weight + np.diff(sides.water_thrust)
    normal = down * cosine - out * sine - base.pore_pressure * widths / cosine
    unheld = down * sine + out * cosine - base.cohesion * widths / cosine - normal * base.friction
    # What one unit of the wall's push holds: along the plane, and by the friction that it adds.
    holds = np.maximum(np.cos(ANGLES - inclination) + np.sin(ANGLES - inclination) * base.friction, 0.1)
    thrusts = np.cumsum(unheld / holds, axis=1)
    if crack := section.tension_crack:
        flooded = WATER_UNIT_WEIGHT * np.minimum(crack.water_depth, sides.depth[:, 1:]) ** 2 / 2
        thrusts += np.maximum(flooded - sides.water_thrust[:, 1:], 0) * (cosine + sine * base.friction) / holds
    worst = int(thrusts.max(axis=1).argmax())
    return Wedge(max(float(thrusts.max()), 0.0), float(sides.water_thrust[0, 0]), float(ANGLES[worst, 0]))


def _under_overhang(section: Section, back: Line, edges: Floats) -> tuple[Floats, Floats]:
    """For each slice beneath a wall that leans back: the weight that is the wall's own, and the water on its top."""
    edges = np.minimum(edges, back[-1][0] - CLEAR)
    widths, middles = np.diff(edges), (edges[:, 1:] + edges[:, :-1]) / 2
    top = probe.soil_at(section, middles, probe.levels(back, middles))
    return top.overburden * widths, top.pore_pressure * widths
