"""A section as the general solver reads it: its cells, its supports, the settings, and room to work in."""

import math
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.stability import lines
from scoring.engine.stability.cells import bands, build_model, record_type
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Anchor, Layer, Pile, Section

MOST_VERTICES = 210  # of a slip: the longest line that a section holds, and a few more
FINEST = 100  # the most `pieces` that a slip is cut into, besides the cuts at changes of cell
TERM_ROWS = 10
ON_BOUNDARY = 0.005  # metres. A straight base this near a boundary is on it, and takes the weaker side's strength.


class Equations(IntEnum):
    BISHOP = 0
    JANBU = 1
    JANBU_CORRECTED = 2
    SPENCER = 3
    MORGENSTERN_PRICE = 4


# `rate` is the force that a metre of bond holds. `kind` says only whether the bar has one.
BAR = record_type("x y dx dy length force rate head_force active kind")
# One row for each stretch of a pile in one soil. The soil presses on it by `pressure` + `gradient` × the depth
# below `top`, and the rows of one pile end with one that is `last`. `force` is the most that the pile holds,
# and all that counts where the pressure is NaN.
PILE = record_type("x top bottom pressure gradient force active last")
# A vertical step of the ground with water against it. `push` is 1 if the water pushes to the left, else -1.
STEP = record_type("x low high level push")
# As `method.Slice`. `cell` is the cell that gives the base its strength, and `friction` is tan φ.
SLICE = record_type(
    "x y width sine cosine length cell cohesion friction pore_pressure weight vertical horizontal moment "
    "passive_vertical passive_horizontal passive_moment"
)
STATE = record_type(
    # Settings. A `given` slip is taken as it is, and one that is searched for must be admissible.
    # A searched crack `drains` where it is near the face.
    # A section `settles` if it has a rock mass or a support, whose strength can depend on the factor.
    "equations kh floor crack_depth crack_water min_depth given pieces nodes tolerance settles drains "
    # What the last slip left: its slices, greatest depth, λ, the share of moment left unbalanced, and Janbu's f₀.
    "count depth interslice unbalanced correction"
)


class Workspace(NamedTuple):
    state: NDArray[np.void]  # one row
    cells: NDArray[np.void]
    ground: NDArray[np.float64]
    bars: NDArray[np.void]
    piles: NDArray[np.void]
    steps: NDArray[np.void]
    vertices: NDArray[np.float64]  # of the polyline in hand
    slices: NDArray[np.void]
    terms: NDArray[np.float64]

    def set(self, **settings: float) -> None:
        for name, value in settings.items():
            self.state[name] = value

    @property
    def last_slices(self) -> NDArray[np.void]:
        return self.slices[: int(self.state[0]["count"])]


def build_workspace(section: Section, equations: Equations, seismic: bool) -> Workspace:
    model = build_model(section)
    bars = np.array([_bar(section, anchor) for anchor in section.anchors], BAR)
    piles = np.array([row for pile in section.piles for row in _pile(section, pile)], PILE)
    steps = np.array(_flooded_steps(section), STEP)
    # A straight piece of a slip can cross every boundary in its column, and an arc can cross each twice.
    stretches = 2 * len(model.cells) + MOST_VERTICES * (len(section.layers) + 1) + FINEST
    room = 2 * stretches + len(bars) + len(piles) + len(steps) + 2
    state = np.zeros(1, STATE)
    state["equations"], state["kh"], state["floor"] = equations, section.kh * seismic, section.base_level
    state["min_depth"], state["interslice"] = section.min_depth or 0.0, math.nan
    state["drains"] = not section.has_given_slip
    state["settles"] = bool(section.anchors or section.piles or model.cells["sigma_ci"].any())
    space = np.empty((MOST_VERTICES, 2)), np.empty(room, SLICE), np.empty((TERM_ROWS, room + 1))
    return Workspace(state, model.cells, model.ground, bars, piles, steps, *space)


def _bar(section: Section, anchor: Anchor) -> tuple[float, ...]:
    # A head typed a few centimetres off a wall must still be inside the slips that it holds.
    x, y = lines.point_at(section.ground, lines.nearest(section.ground, anchor.head)[1])
    length = math.dist((x, y), anchor.tip) or 1e-9
    dx, dy = (anchor.tip[0] - x) / length, (anchor.tip[1] - y) / length
    rate = anchor.force / max(anchor.bond_length, 1e-9)
    head_force = anchor.force if anchor.head_force is None else anchor.head_force
    return x, y, dx, dy, length, anchor.force, rate, head_force, anchor.active, bool(anchor.kind)


def _pile(section: Section, pile: Pile) -> list[tuple[float, ...]]:
    most = math.inf if pile.force is None else pile.force
    if pile.diameter is None or pile.spacing is None:
        return [(pile.x, lines.level(section.ground, pile.x), pile.bottom, math.nan, 0.0, most, pile.active, True)]
    tops = [(a + b * pile.x, section.layers[index]) for (a, b), index in bands(section, pile.x)]
    water = lines.level(section.water_table, pile.x) if section.water_table else -math.inf
    levels = sorted({y for y in (*(y for y, _ in tops), water) if pile.bottom < y <= tops[0][0]}, reverse=True)
    rows: list[tuple[float, ...]] = []
    weight = 0.0
    for top, bottom in pairwise([*levels, pile.bottom]):
        layer = next(layer for y, layer in reversed(tops) if y >= top)
        weights = weight, weight + layer.unit_weight * (top - bottom)
        first, last = (
            ito_matsui(layer, max(min(each * (1 - layer.ru), each - WATER_UNIT_WEIGHT * (water - y)), 0.0), pile)
            for each, y in zip(weights, (top, bottom), strict=True)
        )
        gradient = (last - first) / (top - bottom)
        rows.append((pile.x, top, bottom, first, gradient, most, pile.active, bottom == pile.bottom))
        weight = weights[1]
    return rows


def ito_matsui(layer: Layer, stress: float, pile: Pile) -> float:
    """The pressure, a metre run, of soil that squeezes between a row of piles under this effective stress."""
    assert pile.diameter and pile.spacing
    spacing, gap = pile.spacing, pile.spacing - pile.diameter
    phi = max(math.radians(layer.friction_angle), 1e-5)  # the formula has a limit at 0, but no value
    friction, root = math.tan(phi), math.tan(math.pi / 4 + phi / 2)
    flow = root * root
    power = root * friction + flow - 1
    growth = math.exp(pile.diameter / gap * flow * friction * math.tan(math.pi / 8 + phi / 4))
    squeeze = spacing * (spacing / gap) ** power
    share = (2 * friction + 2 * root + 1 / root) / power
    by_cohesion = squeeze * ((growth - 2 * root * friction - 1) / (flow * friction) + share)
    by_cohesion -= spacing * share - 2 * gap / root
    return (layer.cohesion * by_cohesion + stress * (squeeze * growth - gap) / flow) / spacing


def _flooded_steps(section: Section) -> list[tuple[float, ...]]:
    if not section.ponded or not section.water_table:
        return []
    steps: list[tuple[float, ...]] = []
    for (x, first), (next_x, last) in pairwise(section.ground):
        if x == next_x:
            rises = last > first
            level = lines.level(section.water_table, x - 1e-9 if rises else x + 1e-9)  # on the open side
            steps.append((x, min(first, last), max(first, last), level, -1.0 if rises else 1.0))
    return steps
