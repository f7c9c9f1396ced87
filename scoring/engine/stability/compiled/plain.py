"""Bishop's simplified method where there is only soil, water in it and surcharges, cut down for speed.

Sums over slices are integrals by Gauss's rule, along each stretch of the arc that lies in one cell.
"""

import math
from typing import Any

import numpy as np

from scoring.engine.stability.cells import GAUSS_POINTS, Model
from scoring.engine.stability.compiled.arcs import Arc, Floor, Trial, half_tangent, point_on_arc, span_below, trial_arc
from scoring.engine.stability.compiled.descent import descent_by, ordered, record
from scoring.engine.stability.compiled.options import Floats, Records, exported, inlined, internal
from scoring.engine.stability.compiled.soil import (
    COSINE,
    NO_STRENGTH,
    SHORTEST_LOADED,
    STRENGTH,
    TILT,
    balance,
    column_above,
)

NODES, WEIGHTS = np.polynomial.legendre.leggauss(GAUSS_POINTS)
FACE_TOLERANCE = 3e-5


@internal
def _add_stretch(model: Model, cell: np.void, arc: Arc, start: float, end: float, count: int) -> float:
    """Store one stretch's slices from `count` on, and return its driving moment over the radius."""
    centre_x, _, radius = arc[:3]
    first, last = half_tangent((start - centre_x) / radius), half_tangent((end - centre_x) / radius)
    middle, half = (first + last) / 2, (last - first) / 2
    drive = 0.0
    for point in range(GAUSS_POINTS):
        x, y, sine, cosine, stretch = point_on_arc(arc, middle + half * NODES[point])
        width = stretch * half * WEIGHTS[point]
        weight, leverage, surcharge, pore_pressure = column_above(cell, x, y)
        load, slot = weight + surcharge, np.uint64(count + point)
        model.terms[STRENGTH, slot] = (cell["cohesion"] + (load - pore_pressure) * cell["friction"]) * width
        model.terms[COSINE, slot] = cosine
        model.terms[TILT, slot] = sine * cell["friction"]
        drive += (load * sine + model.kh * (weight * cosine - leverage / radius)) * width
    return drive


@inlined
def _bishop(model: Model, arc: Arc, guess: float) -> float:
    """The factor of safety on one arc; infinite if the arc leaves the soil or nothing drives it."""
    x, y, radius, exit_x, exit_y, end_x, end_y = arc
    tiny = (end_x - exit_x) ** 2 + (end_y - exit_y) ** 2 < SHORTEST_LOADED**2
    count: Any = np.int64(0)  # numba would compile a plain 0 as a type of its own
    drive = covered = 0.0
    for index in range(len(model.cells)):
        cell = model.cells[index]
        if cell["left"] >= end_x:
            break
        if cell["right"] <= max(exit_x, cell["left"]):
            continue
        if tiny and cell["loaded"]:
            return math.inf
        start, end = span_below(cell["top"], cell["top_gradient"], x, y, radius)
        start, end = max(start, cell["left"], exit_x), min(end, cell["right"], end_x)
        if end <= start:
            continue
        dips, returns = span_below(cell["bottom"], cell["bottom_gradient"], x, y, radius)
        for side in range(2):
            first, last = (max(start, returns), end) if side else (start, min(end, dips))
            if last > first:
                drive += _add_stretch(model, cell, arc, first, last, count)
                count += GAUSS_POINTS
                covered += last - first
    if covered < (end_x - exit_x) * (1 - 1e-5):
        return math.inf
    return balance(model.terms, count, drive, guess)


@inlined
def _arc(model: Model, floor: Floor, exit: float, entry: float, bulge: float) -> Arc:
    return trial_arc(model.ground, 0.0, floor, exit, entry, bulge)


@internal
def _try(model: Model, floor: Floor, exit: float, entry: float, bulge: float, guess: float) -> Trial:
    arc = _arc(model, floor, exit, entry, bulge)
    if arc[2] == 0:
        return math.inf, exit, entry, bulge
    return _bishop(model, arc, guess), exit, entry, bulge


_descend, _search_from = descent_by(_try, _arc)


@internal
def _challenge(
    model: Model, floor: Floor, best: Trial, rival: Trial, margin: float, exit_step: float, step: float
) -> Trial:
    """Descend from `rival` too, if it starts within `margin` of the best so far."""
    if best[0] < NO_STRENGTH or not rival[0] < (1 + margin) * best[0]:
        return best
    return ordered(best, _descend(model, floor, rival, exit_step, step, FACE_TOLERANCE))[0]


@internal
def _search_one_face(model: Model, floor: Floor) -> Trial:
    """The critical slip of one soil and one face, from a start in each family that has its own minimum."""
    toe, crest, end = model.ground[1, 0], model.ground[2, 0], model.ground[3, 0]
    run, height, depth = model.ground[2, 1], model.ground[2, 2], -floor[0]
    step = 0.2 * height

    # Toe circles, down to the skin of a cohesionless face.
    start = _try(model, floor, toe, crest + 0.4 * height, 0.55, 1.0)
    start = ordered(start, _try(model, floor, toe, crest + 0.1 * height, 0.4, start[0]))[0]
    start = ordered(start, _try(model, floor, toe, crest + 0.002 * height, 0.05, start[0]))[0]
    best = _descend(model, floor, start, 0.0, 0.5 * (start[2] - crest), FACE_TOLERANCE)
    factor, _, entry, bulge = best

    # Toe circles with a vertical entry, and those that a steep face's flatter entries hide.
    if run < 1.2 * height:
        upright = abs(bulge - 1) < 0.15
        behind = (entry - crest) * (1.3 if upright else 0.75)
        rival = _try(model, floor, toe, crest + behind, 0.45 if upright else 0.95, factor)
        best = _challenge(model, floor, best, rival, 0.03, 0.0, 0.15 * behind)

    # Circles that leave just beyond the toe.
    rival = _try(model, floor, toe - 0.15 * height, entry + 0.1 * height, bulge, factor)
    best = _challenge(model, floor, best, rival, 0.03, -step, step)

    # Circles down to the firm base. Shaking and high pore pressure make them very wide.
    reach = 0.3 * height + 0.9 * depth
    rival = _try(model, floor, toe - reach, crest + reach + step, 0.9, factor)
    rival = ordered(rival, _try(model, floor, 0.4 * toe, 0.2 * crest + 0.8 * end, 0.9, factor))[0]
    best = _challenge(model, floor, best, rival, 0.3 if model.kh else 0.15, 0.3 * reach, -0.3 * reach)

    # A shallow firm base holds a toe circle up, and the worst slip may then leave on the face.
    if depth < 0.5 * height + 0.1 * run:
        face = crest - toe
        rival = _try(model, floor, toe + 0.08 * face, entry, 0.9, factor)
        rival = ordered(rival, _try(model, floor, toe + 0.45 * face, crest + 2.5 * step, 0.9, factor))[0]
        best = _challenge(model, floor, best, rival, 0.15, 0.1 * face, step)
    return best


@exported
def search_from(model: Model, starts: Floats, within: float, found: Floats) -> None:
    _search_from(model, starts, within, found)


@exported
def search_faces(blank: Model, faces: Records, found: Floats) -> None:
    """Search one-face slopes, each written in turn into a blank model of three cells."""
    cells, ground = blank.cells, blank.ground
    for row in range(len(faces)):
        face = faces[row]
        run, height = face["run"], face["height"]
        crest = face["before"] + math.sqrt(run * run + height * height)
        ground[0, 1], ground[1, 0] = -face["before"], face["before"]
        ground[2, 0], ground[2, 1], ground[2, 2] = crest, run, height
        ground[3, 0], ground[3, 1], ground[3, 2] = crest + face["after"], run + face["after"], height
        for index in range(3):
            cell = cells[index]
            cell["left"], cell["right"], cell["ru"] = ground[index, 1], ground[index + 1, 1], face["ru"]
            cell["unit_weight"], cell["cohesion"] = face["unit_weight"], face["cohesion"]
            cell["friction"] = face["friction"]
        cells[1]["top_gradient"], cells[2]["top"] = height / run, height
        model, floor = Model(cells, ground, blank.terms, face["kh"]), (face["floor"], face["floor"], 0.0)
        best = _search_one_face(model, floor)
        record(best, _arc(model, floor, best[1], best[2], best[3]), found[row])
