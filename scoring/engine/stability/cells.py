"""A section as the kernel reads it: cells of one soil each, bounded by straight lines."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.stability import lines
from scoring.engine.stability.section import Anchor, Layer, Section

GAUSS_POINTS = 8
FAR_BELOW = -1e12


def _record_type(names: str) -> np.dtype:
    return np.dtype([(name, float) for name in names.split()], align=True)


# A line is its level at x = 0 and its gradient. `friction` is tan φ. The soil above a cell has a weight
# and a first moment about y = 0, both polynomials in x.
CELL = _record_type(
    "left right top top_gradient bottom bottom_gradient water water_gradient surcharge "
    "unit_weight cohesion friction ru weight weight_x moment moment_x moment_xx"
)
ANCHOR = _record_type("x y dx dy length force bond_length active")
# One soil and one face, its toe at the origin, with level ground `before` and `after` it.
FACE = _record_type("unit_weight cohesion friction ru kh floor before run height after")


class Model(NamedTuple):
    cells: NDArray[np.void]  # left to right, then top to bottom
    ground: NDArray[np.float64]  # rows of distance along the ground, x, y
    anchors: NDArray[np.void]
    strength: NDArray[np.float64]  # these three are working space, one place a slice
    cosine: NDArray[np.float64]
    tilt: NDArray[np.float64]
    kh: float = 0.0
    crack_depth: float = 0.0
    crack_water: float = 0.0


def _model(cells: NDArray[np.void], ground: NDArray[np.float64], anchors: NDArray[np.void]) -> Model:
    # An arc can pass through a cell twice, going down and coming up.
    strength, cosine, tilt = np.empty((3, 2 * GAUSS_POINTS * len(cells) + 2 * len(anchors)))
    return Model(cells, ground, anchors, strength, cosine, tilt)


def blank_model() -> Model:
    """Three dry cells with no bottom, for `kernel.search_faces` to fill."""
    cells = np.zeros(3, CELL)
    cells["bottom"] = cells["water"] = FAR_BELOW
    return _model(cells, np.zeros((4, 3)), np.zeros(0, ANCHOR))


def build_model(section: Section) -> Model:
    boundaries = [section.ground, *(layer.top for layer in section.layers if layer.top)]
    if section.water_table:
        boundaries.append(section.water_table)
    edges = lines.breaks(boundaries, (x for load in section.surcharges for x in (load.start, load.end)))
    cells = [cell for left, right in pairwise(edges) for cell in _column(section, left, right)]
    return _model(
        np.array(cells, CELL),
        np.column_stack([lines.distances(section.ground), section.ground]),
        np.array([_anchor(section, anchor) for anchor in section.anchors], ANCHOR),
    )


def bands(section: Section, x: float) -> list[tuple[tuple[float, float], Layer]]:
    """The layers met going down from the ground at `x`, each with the line of its top."""

    def level(line: tuple[float, float]) -> float:
        return line[0] + line[1] * x

    surface = lines.piece(section.ground, x)
    found: list[tuple[tuple[float, float], Layer]] = []
    for layer in section.layers:
        if layer.top and not lines.covers(layer.top, x):
            continue
        top = min(surface, lines.piece(layer.top, x), key=level) if layer.top else surface
        found = [band for band in found if level(band[0]) > level(top) + 1e-9]
        found.append((top, layer))
    return found


def _column(section: Section, left: float, right: float) -> list[tuple[float, ...]]:
    middle = (left + right) / 2
    water = lines.piece(section.water_table, middle) if section.water_table else (FAR_BELOW, 0.0)
    surcharge = sum(load.pressure for load in section.surcharges if load.start < middle < load.end)
    found = bands(section, middle)
    bottoms = [top for top, _ in found[1:]] + [(FAR_BELOW, 0.0)]
    above = [0.0] * 5
    cells = []
    for ((a, b), layer), (c, d) in zip(found, bottoms, strict=True):
        soil = layer.unit_weight, layer.cohesion, math.tan(math.radians(layer.friction_angle)), layer.ru
        # The water table is a boundary too, because the pressure has a kink there.
        depth = water[0] + water[1] * middle
        wet = c + d * middle < depth < a + b * middle
        cells.append((left, right, a, b, *(water if wet else (c, d)), *water, surcharge, *soil, *above))
        if wet:
            over = _with_band(above, layer.unit_weight, (a, b), water)
            cells.append((left, right, *water, c, d, *water, surcharge, *soil, *over))
        above = _with_band(above, layer.unit_weight, (a, b), (c, d))
    return cells


def _with_band(
    above: list[float], unit_weight: float, top: tuple[float, float], bottom: tuple[float, float]
) -> list[float]:
    (a, b), (c, d) = top, bottom
    terms = a - c, b - d, (a * a - c * c) / 2, a * b - c * d, (b * b - d * d) / 2
    return [total + unit_weight * term for total, term in zip(above, terms, strict=True)]


def _anchor(section: Section, anchor: Anchor) -> tuple[float, ...]:
    # A head typed a few centimetres off a wall must still be inside the slips that it holds.
    x, y = lines.point_at(section.ground, lines.nearest(section.ground, anchor.head)[1])
    length = math.dist((x, y), anchor.tip) or 1e-9
    dx, dy = (anchor.tip[0] - x) / length, (anchor.tip[1] - y) / length
    return x, y, dx, dy, length, anchor.force, max(anchor.bond_length, 1e-9), anchor.active
