"""A section as the compiled code reads it: cells of one soil each, bounded by straight lines."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.stability import lines
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Layer, Section

GAUSS_POINTS = 8
FAR_BELOW = -1e12
Straight = tuple[float, float]  # a line's level at x = 0, and its gradient


def record_type(names: str) -> np.dtype:
    return np.dtype([(name, float) for name in names.split()], align=True)


# A line is its level at x = 0 and its gradient. `friction` is tan φ. The soil above a cell has a weight
# and a first moment about y = 0, both polynomials in x. `surcharge` is all that presses down on the ground,
# and `pond` is ponded water's part of it. `column_size` counts the cells between the same `left` and `right`.
CELL = record_type(
    "top top_gradient bottom bottom_gradient weight weight_x moment moment_x moment_xx "
    "left right surface surface_gradient water water_gradient surcharge surcharge_gradient pond pond_gradient "
    "loaded column_size layer unit_weight cohesion friction ru sigma_ci mb s a"
)
# One soil and one face, its toe at the origin, with level ground `before` and `after` it.
FACE = record_type("unit_weight cohesion friction ru kh floor before run height after")


class Model(NamedTuple):
    """What Bishop's quick solver reads."""

    cells: NDArray[np.void]  # left to right, then top to bottom
    ground: NDArray[np.float64]  # rows of distance along the ground, x, y
    terms: NDArray[np.float64]  # working space, one column a slice
    kh: float = 0.0


def _model(cells: NDArray[np.void], ground: NDArray[np.float64], kh: float) -> Model:
    # An arc can pass through a cell twice, going down and coming up.
    return Model(cells, ground, np.empty((3, 2 * GAUSS_POINTS * len(cells))), float(kh))


def blank_model() -> Model:
    """Three dry cells with no bottom, for `plain.search_faces` to fill."""
    cells = np.zeros(3, CELL)
    cells["bottom"] = cells["water"] = FAR_BELOW
    return _model(cells, np.zeros((4, 3)), 0.0)


def build_model(section: Section, kh: float = 0.0) -> Model:
    boundaries = [section.ground, *(layer.top for layer in section.layers if layer.top)]
    if section.water_table:
        boundaries.append(section.water_table)
    edges = lines.breaks(boundaries, (x for load in section.surcharges for x in (load.start, load.end)))
    soils = [_soil(number, layer) for number, layer in enumerate(section.layers, 1)]
    cells = [cell for left, right in pairwise(edges) for cell in _column(section, soils, left, right)]
    ground = [(along, x, y) for along, (x, y) in zip(lines.distances(section.ground), section.ground, strict=True)]
    return _model(np.array(cells, CELL), np.array(ground, float), kh)


def bands(section: Section, x: float) -> list[tuple[Straight, int]]:
    """The layers met going down from the ground at `x`: the line of each one's top, and its place in the list."""
    surface = lines.piece(section.ground, x)
    ground_level = surface[0] + surface[1] * x
    found, below = [], -math.inf
    # A layer replaces those listed before it, so it shows only if it starts above all that are listed after it.
    for index in reversed(range(len(section.layers))):
        line = section.layers[index].top
        if line and not lines.covers(line, x):
            continue
        top = lines.piece(line, x) if line else surface
        if (level := top[0] + top[1] * x) >= ground_level:
            top, level = surface, ground_level
        if level > below + 1e-9:
            found.append((top, index))
            below = level
    return found[::-1]


def _soil(number: int, layer: Layer) -> tuple[float, ...]:
    rock = (layer.hoek_brown.sigma_ci, *layer.hoek_brown.constants) if layer.hoek_brown else (0.0,) * 4
    return number, layer.unit_weight, layer.cohesion, math.tan(math.radians(layer.friction_angle)), layer.ru, *rock


def _column(section: Section, soils: list[tuple[float, ...]], left: float, right: float) -> list[tuple[float, ...]]:
    middle = (left + right) / 2
    water = lines.piece(section.water_table, middle) if section.water_table else (FAR_BELOW, 0.0)
    water_level = water[0] + water[1] * middle
    found = bands(section, middle)
    surface = found[0][0]
    # The water table is a boundary too, because the pressure has a kink there.
    over = sum(a + b * middle > water_level + 1e-9 for (a, b), _ in found)
    if section.water_table and over and all(a + b * middle < water_level - 1e-9 for (a, b), _ in found[over:]):
        found.insert(over, (water, found[over - 1][1]))
    shared = left, right, *surface, *water, *_pressures(section, middle, surface, water), len(found)
    bottoms = [top for top, _ in found[1:]] + [(FAR_BELOW, 0.0)]
    weight = weight_x = moment = moment_x = moment_xx = 0.0
    cells = []
    for ((a, b), index), (c, d) in zip(found, bottoms, strict=True):
        cells.append((a, b, c, d, weight, weight_x, moment, moment_x, moment_xx, *shared, *soils[index]))
        unit_weight = section.layers[index].unit_weight
        weight, weight_x = weight + unit_weight * (a - c), weight_x + unit_weight * (b - d)
        moment += unit_weight * (a * a - c * c) / 2
        moment_x += unit_weight * (a * b - c * d)
        moment_xx += unit_weight * (b * b - d * d) / 2
    return cells


def _pressures(section: Section, x: float, surface: Straight, water: Straight) -> tuple[float, ...]:
    """The cell's fields from `surcharge` to `loaded`, for the column that holds `x`."""
    pond = WATER_UNIT_WEIGHT * (water[0] - surface[0]), WATER_UNIT_WEIGHT * (water[1] - surface[1])
    if not section.ponded or pond[0] + pond[1] * x <= 0:
        pond = 0.0, 0.0
    (pressure, gradient), loaded = pond, False
    for load in section.surcharges:
        if load.start < x < load.end:
            ramp = (load.last_pressure - load.pressure) / (load.end - load.start)
            pressure, gradient = pressure + load.pressure - ramp * load.start, gradient + ramp
            loaded |= load.pressure + load.last_pressure > 0
    return pressure, gradient, *pond, loaded
