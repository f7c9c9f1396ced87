"""The factor of safety by Bishop's simplified method: of one section, or of many six-parameter slopes."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.engine.stability import search, solver
from scoring.engine.stability.cells import FACE, blank_model, build_model
from scoring.engine.stability.compiled import plain
from scoring.engine.stability.method import Analysis
from scoring.engine.stability.section import DEFAULT_BASE_HEIGHTS, LEVEL_GROUND_DEPTHS, Section
from scoring.engine.stability.views import caveats, views
from scoring.engine.stability.workspace import Equations

Floats = NDArray[np.float64]


NAME = "bishop"


def applies(section: Section) -> bool:
    return section.method in (None, NAME) and not section.polyline


def solve(section: Section, seismic: bool = False) -> Analysis:
    """Find the worst circle, sliding either way. `seismic` applies the section's kh."""
    if not _is_plain(section):
        return solver.solve(section, seismic, Equations.BISHOP)
    found = []
    for view in views(section):
        row = _search(view.section, float(section.kh) if seismic else 0.0)
        if math.isfinite(factor := float(row[search.FACTOR])):
            found.append((factor, view.circular_slip(row[search.ARC :].tolist(), 0.0)))
    fos, slip = min(found, key=lambda each: each[0], default=(math.nan, None))
    return Analysis(NAME, fos, slip, caveats(section, slip))


def simple_fos(parameters: ArrayLike, kh: ArrayLike | None = None, firm_base_depth: ArrayLike | None = None) -> Floats:
    """The factor of each row of unit weight, cohesion, friction angle, slope angle, height and ru.

    A NaN depth means two heights and a NaN kh means none. An incomplete or impossible row gives NaN.
    """
    rows = np.asarray(parameters, dtype=float).reshape(-1, 6)
    unit_weight, cohesion, friction_angle, slope_angle, height, ru = rows.T
    depth = np.asarray(np.nan if firm_base_depth is None else firm_base_depth, dtype=float)
    depth = np.where(np.isnan(depth), DEFAULT_BASE_HEIGHTS * height, depth)
    shaking = np.asarray(0.0 if kh is None else kh, dtype=float)
    shaking = np.where(np.isnan(shaking), 0.0, shaking)
    possible = np.isfinite(rows).all(1) & (rows >= 0).all(1) & np.isfinite(depth + shaking)
    possible &= (unit_weight > 0) & (height > 0) & (slope_angle > 0) & (slope_angle <= 90)
    possible &= (friction_angle < 90) & (depth >= 0) & (shaking >= 0)

    faces = np.empty(len(rows), FACE)
    faces["unit_weight"], faces["cohesion"], faces["ru"], faces["kh"] = unit_weight, cohesion, ru, shaking
    with np.errstate(invalid="ignore"):
        faces["friction"] = np.tan(np.radians(friction_angle))
        faces["run"] = height * np.tan(np.radians(90 - slope_angle))
        faces["before"] = faces["after"] = LEVEL_GROUND_DEPTHS * (height + depth)
    faces["height"], faces["floor"] = height, -depth
    factors = np.full(len(rows), np.nan)
    factors[possible] = _search_faces(faces[possible])[:, search.FACTOR]
    return np.where(np.isfinite(factors), factors, np.nan)


def warm_up() -> None:
    _search_faces(np.empty(0, FACE))
    search.run(plain.search_from, blank_model(), np.empty((0, search.START_COLUMNS)))


def _search_faces(faces: NDArray[np.void]) -> Floats:
    found = np.empty((len(faces), search.FOUND_COLUMNS))
    plain.search_faces(blank_model(), faces, found)
    return found


def _is_plain(section: Section) -> bool:
    """Whether it holds nothing that the quick solver leaves out."""
    extras = section.anchors or section.piles or section.tension_crack or section.ponded or section.min_depth
    return not extras and not any(layer.hoek_brown for layer in section.layers)


def _search(section: Section, kh: float) -> Floats:
    """The row of the worst slip to the left."""
    if (face := _as_face(section, kh)) is not None:
        return _search_faces(face)[0]
    model = build_model(section, kh)
    run = partial(search.run, plain.search_from, model)
    if section.circle:
        return search.given_circle(section, run, 0.0)[0]
    return search.critical(section, model.cells, model.ground, run)[0]


def _as_face(section: Section, kh: float) -> NDArray[np.void] | None:
    """The section as one soil and one face, if that is all it is. Such a section needs no survey."""
    if (
        section.water_table
        or section.surcharges
        or section.circle
        or len(section.layers) > 1
        or len(section.ground) != 4
    ):
        return None
    (start, low), toe, (run, height), (end, high) = section.ground
    soil, floor = section.layers[0], section.base_level
    if toe != (0, 0) or low != 0 or high != height:
        return None
    # The quick search's starts suit about a six-parameter slope's level ground. Shaken slips use all there is.
    shorter, longer = sorted(side / (height - floor) / LEVEL_GROUND_DEPTHS for side in (-start, end - run))
    if shorter < 0.5 or (kh and longer > 1.25):
        return None
    friction = math.tan(math.radians(soil.friction_angle))
    row = soil.unit_weight, soil.cohesion, friction, soil.ru, kh, floor, -start, run, height, end - run
    return np.array([row], FACE)
