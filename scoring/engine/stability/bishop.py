"""The factor of safety by Bishop's simplified method: of one section, or of many six-parameter slopes."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.engine.stability import kernel, search
from scoring.engine.stability.cells import FACE, blank_model, build_model
from scoring.engine.stability.lines import Point
from scoring.engine.stability.method import Analysis, Caveat, Slip
from scoring.engine.stability.section import DEFAULT_BASE_HEIGHTS, LEVEL_GROUND_DEPTHS, Circle, Section

Floats = NDArray[np.float64]


NAME = "bishop"


def applies(section: Section) -> bool:
    return True


def solve(section: Section, seismic: bool = False) -> Analysis:
    """Find the worst circle, sliding either way. `seismic` applies the section's kh."""
    kh = float(section.kh) if seismic else 0.0
    # Measuring from the toe keeps survey coordinates from swamping the arithmetic.
    lowest = section.lowest
    found = []
    for sign in _directions(section):
        origin = next(point for point in section.ground[::-sign] if point[1] == lowest)
        for row, crack_depth in _search(section.moved(origin, sign), kh):
            if math.isfinite(factor := float(row[search.FACTOR])):
                found.append((factor, _slip(row, crack_depth, origin, sign)))
    fos, slip = min(found, key=lambda each: each[0], default=(math.nan, None))
    return Analysis(NAME, fos, slip, _warnings(section, slip))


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
    """Compile the kernel, or load it from the cache, so that no request has to wait for it."""
    _search_faces(np.empty(0, FACE))
    search.run(blank_model(), np.empty((0, 6)))


def _search_faces(faces: NDArray[np.void]) -> Floats:
    found = np.empty((len(faces), search.FOUND_COLUMNS))
    kernel.search_faces(blank_model(), faces, found)
    return found


def _directions(section: Section) -> list[int]:
    """1 where soil may slide to the left, -1 to the right. A load can push it either way on any ground."""
    rises = [b[1] - a[1] for a, b in pairwise(section.ground)]
    return [sign for sign in (1, -1) if section.surcharges or any(sign * rise > 0 for rise in rises)]


def _search(section: Section, kh: float) -> list[tuple[Floats, float]]:
    """The kernel's rows for slips to the left, each with the depth of the crack that it ends in."""
    if (face := _as_face(section, kh)) is not None:
        return [(_search_faces(face)[0], 0.0)]
    whole = build_model(section)._replace(kh=kh)
    find = search.given_circle if section.circle else search.critical
    found = [(find(section, whole), 0.0)]
    # Slips that miss the crack still count: otherwise a crack would hide every slip shallower than itself.
    if (crack := section.tension_crack) and crack.depth:
        cracked = whole._replace(crack_depth=float(crack.depth), crack_water=float(crack.water_depth))
        row = find(section, cracked)
        found = [(row, crack.depth)] + ([] if section.circle and row[0] < math.inf else found)
    return found


def _as_face(section: Section, kh: float) -> NDArray[np.void] | None:
    """The section as one soil and one face, if that is all it is. Such a section needs no survey."""
    extras = section.water_table or section.tension_crack or section.anchors or section.surcharges
    if extras or section.circle or len(section.layers) > 1 or len(section.ground) != 4:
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


def _slip(row: Floats, crack_depth: float, origin: Point, sign: int) -> Slip:
    *_, x, y, radius, exit_x, exit_y, end_x, end_y = row.tolist()

    def point(x: float, y: float) -> Point:
        return origin[0] + sign * x, origin[1] + y

    return Slip(Circle(*point(x, y), radius), point(end_x, end_y), point(exit_x, exit_y), crack_depth)


def _warnings(section: Section, slip: Slip | None) -> frozenset[Caveat]:
    found = set()
    if section.circle:
        found.add(Caveat.GIVEN_SLIP)
    elif slip:
        gaps = (math.dist(point, section.ground[end]) for point in (slip.exit, slip.entry) for end in (0, -1))
        if min(gaps) < 0.01 * section.height:
            found.add(Caveat.REACHES_END)
    most_ru = math.cos(math.radians(section.steepest_angle)) ** 2
    if any(layer.friction_angle and layer.ru > most_ru for layer in section.layers):
        found.add(Caveat.STEEP_AND_WET)
    return frozenset(found)
