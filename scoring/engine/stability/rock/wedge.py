"""A wedge of rock between two joints, by resolving forces in three dimensions. Its toe is the origin."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.rock.kinematics import line_daylights
from scoring.engine.stability.rock.orientation import (
    PARALLEL,
    Vector,
    cross,
    direction,
    intersection,
    normal_of,
    trend_and_plunge,
)
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Plane
from scoring.engine.stability.units import (
    Azimuth,
    Cohesion,
    Distance,
    Force,
    FrictionAngle,
    Inclination,
    Pressure,
    Range,
    Share,
    Size,
    UnitWeight,
)


@dataclass(frozen=True)
class Joint(Plane):
    cohesion: Cohesion
    friction_angle: FrictionAngle
    water_pressure: Pressure = 0.0  # the mean over the joint


@dataclass(frozen=True)
class WedgeCrack(Plane):
    distance: Distance  # from the crest, along the trace of joint 1


@dataclass(frozen=True)
class Load:
    force: Force
    trend: Azimuth
    plunge: Inclination


@dataclass(frozen=True)
class WedgeBolt(Load):
    active: bool = False


@dataclass(frozen=True)
class WedgeProblem:
    joints: Annotated[tuple[Joint, ...], Range(2, 2)]
    face: Plane
    height: Size
    unit_weight: UnitWeight
    upper: Plane = Plane(0.0, 0.0)
    height_to: Literal["apex", "joint_1_crest_corner", "higher_crest_corner"] = "apex"
    kh: Share = 0.0
    water_unit_weight: UnitWeight = WATER_UNIT_WEIGHT
    water: Literal["dry", "filled"] = "dry"
    tension_crack: WedgeCrack | None = None
    forces: Annotated[tuple[Load, ...], Range(0, 50)] = ()
    bolts: Annotated[tuple[WedgeBolt, ...], Range(0, 50)] = ()


class Side(NamedTuple):
    area: float
    inward: Vector


class Shape(NamedTuple):
    volume: float
    joints: tuple[Side, Side]
    crack: Side | None
    line: Vector  # of intersection, pointing out of the face
    width: float  # along the crest
    filled_head: float  # the mean head of water on its sides when they are full


class WedgeResult(NamedTuple):
    fos: float  # infinite where nothing drives it
    volume: float
    slides_on: list[int]  # the joints that it stays on, counted from 1


class Resolved(NamedTuple):
    """All but the last have a row for each state of the water."""

    fos: Vector
    touches: NDArray[np.bool_]  # whether the wedge stays on each joint
    pressing: Vector  # on each joint
    forces: Vector  # all but the passive bolts'
    motion: Vector
    passive: Vector


def wedge_shape(problem: WedgeProblem) -> Shape:
    one, other = problem.joints
    line = intersection(one, other)
    if line is None or not line_daylights(problem.face, line):
        raise EngineError(gettext_noop("The joints do not meet in a line that comes out of the face: no wedge forms."))
    up = normal_of(problem.upper)
    edges = [intersection(one, problem.face), intersection(other, problem.face), line]
    # Each edge runs from the toe to the upper surface, which is at first taken to be one metre away.
    corners = [edge / (edge @ up) for edge in edges if edge is not None and abs(edge @ up) > PARALLEL]
    if len(corners) < 3 or line @ up > 0 or min(corner[2] for corner in corners) <= 0:
        raise EngineError(gettext_noop("The joints do not reach the upper surface, so the wedge has no end."))
    first, second, apex = corners
    heights = {"apex": apex[2], "joint_1_crest_corner": first[2], "higher_crest_corner": max(first[2], second[2])}
    first, second, apex = (corner * problem.height / heights[problem.height_to] for corner in corners)
    whole = Shape(
        _volume(first, second, apex),
        (_side(first, apex, towards=second), _side(second, apex, towards=first)),
        None,
        line,
        math.dist(first, second),
        apex[2] / 6,
    )
    return _cut_short(whole, first, second, apex, problem.tension_crack, up) if problem.tension_crack else whole


def _volume(a: Vector, b: Vector, c: Vector) -> float:
    return abs(float(cross(a, b) @ c)) / 6


def _side(a: Vector, b: Vector, towards: Vector) -> Side:
    """The triangle between two edges from one corner."""
    normal = cross(a, b)
    size = math.hypot(*normal)
    return Side(size / 2, normal / math.copysign(size, normal @ towards))


def _cut_short(whole: Shape, first: Vector, second: Vector, apex: Vector, crack: WedgeCrack, up: Vector) -> Shape:
    """The wedge without its tip, which stays behind the crack."""
    on_trace = first + (apex - first) * crack.distance / math.dist(first, apex)
    across, tip_edges = (on_trace - apex) @ normal_of(crack), []
    for edge in (first - apex, second - apex, -apex):
        along = edge @ normal_of(crack)
        if crack.distance >= math.dist(first, apex) or not along or not 0 < across / along <= 1 + PARALLEL:
            raise EngineError(gettext_noop("The tension crack must cross the wedge between its crest and its apex."))
        tip_edges.append(edge * across / along)
    to_first, to_second, to_foot = tip_edges
    one, other = whole.joints
    return whole._replace(
        volume=whole.volume - _volume(*tip_edges),
        joints=(
            one._replace(area=one.area - _side(to_first, to_foot, to_second).area),
            other._replace(area=other.area - _side(to_second, to_foot, to_first).area),
        ),
        crack=_side(to_first - to_foot, to_second - to_foot, towards=to_foot),
        filled_head=-(to_foot @ up) / up[2] / 3,
    )


def wedge_fos(problem: WedgeProblem) -> WedgeResult:
    shape = wedge_shape(problem)
    found = resolve(problem, shape, np.array([[joint.water_pressure for joint in problem.joints]]))
    return WedgeResult(found.fos.item(), shape.volume, (np.flatnonzero(found.touches) + 1).tolist())


def resolve(problem: WedgeProblem, shape: Shape, pressures: Vector) -> Resolved:
    """For each row of two water pressures."""
    normals, areas = np.array([side.inward for side in shape.joints]), np.array([side.area for side in shape.joints])
    filled = problem.water_unit_weight * shape.filled_head if problem.water == "filled" else 0.0
    trend, _plunge = trend_and_plunge(shape.line)
    dry = problem.unit_weight * shape.volume * (np.array([0.0, 0.0, -1.0]) + problem.kh * direction(trend, 0))
    dry += _total([*problem.forces, *(bolt for bolt in problem.bolts if bolt.active)])
    forces = dry + (np.maximum(pressures, filled) * areas) @ normals
    if shape.crack:
        forces += filled * shape.crack.area * shape.crack.inward
    passive = _total([bolt for bolt in problem.bolts if not bolt.active])

    touches, motion = _motion(normals, shape.line, forces)
    on_both = touches.all(axis=1, keepdims=True)
    pressing = np.where(on_both, _on_both(normals, forces + passive), -(forces + passive) @ normals.T)
    cohesion = np.array([joint.cohesion for joint in problem.joints])
    friction = np.tan(np.radians([joint.friction_angle for joint in problem.joints]))
    resisting = (touches * (cohesion * areas + np.maximum(pressing, 0) * friction)).sum(axis=1) - motion @ passive
    driving = (forces * motion).sum(axis=1)
    fos = np.where(driving > 0, np.maximum(resisting, 0) / np.where(driving > 0, driving, 1), np.inf)
    return Resolved(fos, touches, pressing, forces, motion, passive)


def _total(loads: list[Load]) -> Vector:
    return sum((load.force * direction(load.trend, load.plunge) for load in loads), np.zeros(3))


def _on_both(normals: Vector, forces: Vector) -> Vector:
    """What each joint must push with, if the wedge touches both."""
    return np.linalg.solve(normals @ normals.T, -normals @ forces.T).T.astype(float)


def _motion(normals: Vector, line: Vector, forces: Vector) -> tuple[NDArray[np.bool_], Vector]:
    """The joints that the wedge stays on, and the direction in which it moves. On neither, it is lifted off."""
    touches, motion = np.zeros((len(forces), 2), bool), forces.copy()
    for index, (normal, other) in enumerate((normals, normals[::-1])):
        shear = forces - np.outer(forces @ normal, normal)
        touches[:, index] = alone = (forces @ normal < 0) & (shear @ other > 0)
        motion[alone] = shear[alone]
    both = _on_both(normals, forces).min(axis=1) >= 0
    touches[both], motion[both] = True, line
    return touches, motion / np.linalg.norm(motion, axis=1, keepdims=True)
