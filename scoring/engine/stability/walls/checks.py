"""Sliding, overturning and base pressure of a gravity or cantilever wall, for each metre of its length.

The toe is at the origin and the backfill to the right. The soil in front is not relied on to resist.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.units import (
    Cohesion,
    Corners,
    Distance,
    Force,
    Friction,
    Range,
    Share,
    UnitWeight,
    WallFriction,
)
from scoring.engine.stability.walls.earth_thrust import Backfill, Theory, Thrust, ThrustProblem, active_thrust
from scoring.engine.stability.walls.outlines import Outline, between, outline_of

STEEPEST_BASE = 20.0  # degrees


class Push(NamedTuple):
    """A force on the wall, and a point on its line."""

    outward: float
    downward: float
    x: float
    y: float
    holds: bool = False  # a bar's pull adds to the resistance, and is not taken off the thrust


class WallResult(NamedTuple):
    """A factor is infinite where nothing drives it. So is a pressure, where the wall tips over or floats."""

    sliding: float
    overturning: float
    resisting_moment: float
    overturning_moment: float
    resultant_from_toe: float
    eccentricity: float  # towards the toe
    toe_pressure: float
    heel_pressure: float


def heel_of(outline: Outline) -> Point:
    """The back corner of the base. Behind it the underside may only rise, as that of a wall which leans back."""
    (toe_x, toe_y), heel, *back = outline.lower
    tilt = math.degrees(math.atan2(toe_y - heel[1], heel[0] - toe_x))
    if abs(tilt) > STEEPEST_BASE or any(a[1] >= b[1] for a, b in zip((heel, *back), back, strict=False)):
        message = gettext_noop("A wall's base must be one straight edge from its toe, tilted by %(most)s° at most.")
        raise EngineError(message, most=f"{STEEPEST_BASE:g}")
    return heel


def on_base(outward: float, downward: float, tilt: float) -> tuple[float, float]:
    """A force's parts along and normal to a base that falls towards the heel by `tilt` radians."""
    return outward * math.cos(tilt) - downward * math.sin(tilt), outward * math.sin(tilt) + downward * math.cos(tilt)


def ratio(resisting: float, driving: float) -> float:
    return max(resisting, 0.0) / driving if driving > 0 else math.inf


def check_wall(
    pushes: list[Push], heel: Point, friction: float, adhesion: float, leans_back: bool = False
) -> WallResult:
    """A wall that is built to lean back is propped by its backfill, and so never presses harder at its heel."""
    width, tilt = math.hypot(*heel), math.atan2(-heel[1], heel[0])
    along, normal = on_base(sum(push.outward for push in pushes), sum(push.downward for push in pushes), tilt)
    bars = [push for push in pushes if push.holds]
    held, _ = on_base(-sum(bar.outward for bar in bars), -sum(bar.downward for bar in bars), tilt)
    moments = [moment for push in pushes for moment in (push.downward * push.x, -push.outward * push.y)]
    resisting, overturning = sum(m for m in moments if m > 0), -sum(m for m in moments if m < 0)
    from_toe = (resisting - overturning) / normal if normal > 0 else 0.0
    if leans_back:
        from_toe = min(from_toe, width / 2)
    eccentricity = width / 2 - from_toe
    # The base cannot pull on the ground. With the resultant outside its middle third, part of it lifts.
    pressed = min(max(3 * (width / 2 - abs(eccentricity)), 0.0), width)
    if pressed == width:
        most = normal / width * (1 + 6 * abs(eccentricity) / width)
        least = 2 * normal / width - most
    else:
        most, least = 2 * normal / pressed if pressed else math.inf, 0.0
    return WallResult(
        ratio(normal * friction + adhesion * pressed + held, along + held) if normal > 0 else 0.0,
        ratio(resisting, overturning),
        resisting,
        overturning,
        from_toe,
        eccentricity,
        *((most, least) if eccentricity >= 0 else (least, most)),
    )


def weight_of(upper: Line, lower: Line, unit_weight: float, kh: float) -> Push:
    body = between(upper, lower)
    return Push(kh * unit_weight * body.area, unit_weight * body.area, body.x, body.y)


@dataclass(frozen=True)
class ToeLoad:
    force: Force
    x: Distance


@dataclass(frozen=True)
class WallProblem:
    """It has either a `backfill`, or a `thrust` that is already known and acts a third of the way up."""

    outline: Corners
    unit_weight: UnitWeight
    backfill: Backfill | None = None
    thrust: Force | None = None
    theory: Theory = "rankine"
    plane: Literal["heel"] | Annotated[tuple[Point, ...], Range(2, 2)] = "heel"  # on which the thrust acts
    wall_friction: WallFriction = 0.0
    base_friction: Friction | None = None  # without it, sliding is not checked
    base_adhesion: Cohesion = 0.0
    toe_load: ToeLoad | None = None
    kh: Share = 0.0


def solve_wall(problem: WallProblem) -> tuple[Thrust, WallResult]:
    outline, soil = outline_of(problem.outline), problem.backfill
    if outline.lower[0] != (0, 0):
        raise EngineError(gettext_noop("The wall's toe must be at (0, 0), with the backfill to the right."))
    heel = heel_of(outline)
    top = max(outline.upper, key=lambda point: (point[1], point[0]))
    gradient = math.tan(math.radians(soil.slope if soil else 0))
    surface = (top, (top[0] + 1e3, top[1] + 1e3 * gradient))
    if problem.plane == "heel":
        foot, head = heel, (heel[0], top[1] + max(heel[0] - top[0], 0) * gradient)
    else:
        foot, head = sorted(problem.plane, key=lambda point: point[1])
    thrust = _thrust_on(problem, foot, head)
    share = thrust.height / (head[1] - foot[1])
    pushes = [
        weight_of(outline.upper, outline.lower, problem.unit_weight, problem.kh),
        Push(thrust.horizontal, thrust.vertical, foot[0] + share * (head[0] - foot[0]), foot[1] + thrust.height),
    ]
    if soil and foot[0] > top[0]:
        # The soil between the wall and the plane moves with the wall.
        cover = lines.envelope(surface, (head, foot), min) if head[0] < foot[0] else surface
        back = lines.envelope(((top[0], heel[1]), (foot[0], heel[1])), outline.upper, max)
        pushes.append(weight_of(cover, back, soil.unit_weight, problem.kh))
    if problem.toe_load:
        pushes.append(Push(0.0, problem.toe_load.force, problem.toe_load.x, 0.0))
    return thrust, check_wall(pushes, heel, problem.base_friction or 0.0, problem.base_adhesion)


def _thrust_on(problem: WallProblem, foot: Point, head: Point) -> Thrust:
    height = head[1] - foot[1]
    back_angle = math.degrees(math.atan2(height, foot[0] - head[0]))
    if height <= 0 or not 45 <= back_angle <= 135:
        raise EngineError(gettext_noop("The plane on which the thrust acts must be within 45° of the vertical."))
    if problem.backfill and problem.thrust is None:
        return active_thrust(
            ThrustProblem(height, problem.backfill, problem.theory, problem.wall_friction, back_angle, problem.kh)
        )
    if problem.backfill or problem.thrust is None:
        raise EngineError(gettext_noop("A wall needs either a backfill or a thrust, and not both."))
    return Thrust(problem.thrust, height / 3, 90 - back_angle + problem.wall_friction)


@dataclass(frozen=True)
class WallForces:
    """A wall that is known only by its weight and its thrust, which is enough to check sliding."""

    weight: Force
    thrust: Force
    base_friction: Friction
    back_angle: Annotated[float, Range(45, 135)] = 90.0
    base_tilt: Annotated[float, Range(-STEEPEST_BASE, STEEPEST_BASE)] = 0.0
    wall_friction: WallFriction = 0.0


class Sliding(NamedTuple):
    sliding: float
    thrust_along_base: float
    thrust_normal_to_base: float


def sliding_of(wall: WallForces) -> Sliding:
    thrust, tilt = Thrust(wall.thrust, 0.0, 90 - wall.back_angle + wall.wall_friction), math.radians(wall.base_tilt)
    along, normal = on_base(thrust.horizontal, thrust.vertical + wall.weight, tilt)
    return Sliding(ratio(normal * wall.base_friction, along), *on_base(thrust.horizontal, thrust.vertical, tilt))
