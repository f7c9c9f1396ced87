"""The active thrust of one soil under an even surface: Rankine's, Coulomb's, and Mononobe and Okabe's when shaken."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.units import (
    Cohesion,
    FrictionAngle,
    Pressure,
    Range,
    Share,
    Size,
    UnitWeight,
    WallFriction,
)

Theory = Literal["rankine", "coulomb"]
# What shaking adds to the thrust acts this far up the wall, after Seed and Whitman.
SEISMIC_HEIGHT = 0.6


@dataclass(frozen=True)
class Backfill:
    unit_weight: UnitWeight
    cohesion: Cohesion
    friction_angle: FrictionAngle
    slope: Annotated[float, Range(0, 70)] = 0.0  # of its surface
    surcharge: Pressure = 0.0


@dataclass(frozen=True)
class ThrustProblem:
    height: Size
    backfill: Backfill
    theory: Theory = "rankine"
    wall_friction: WallFriction = 0.0
    back_angle: Annotated[float, Range(45, 135)] = 90.0  # under 90 where the backfill rests on the back
    kh: Share = 0.0


class Thrust(NamedTuple):
    force: float
    height: float  # at which it acts, above the foot of the back
    inclination: float  # degrees below the horizontal
    crack_depth: float = 0.0

    @property
    def horizontal(self) -> float:
        return self.force * math.cos(math.radians(self.inclination))

    @property
    def vertical(self) -> float:
        return self.force * math.sin(math.radians(self.inclination))


def active_thrust(problem: ThrustProblem) -> Thrust:
    static = _thrust(problem, 0.0)
    shaken = _thrust(problem, problem.kh)
    if shaken.force <= static.force:
        return static
    moment = static.force * static.height + (shaken.force - static.force) * SEISMIC_HEIGHT * problem.height
    return shaken._replace(height=moment / shaken.force)


def _thrust(problem: ThrustProblem, kh: float) -> Thrust:
    soil, height = problem.backfill, problem.height
    if problem.theory == "rankine" and (problem.back_angle != 90 or problem.wall_friction):
        raise EngineError(gettext_noop("Rankine's thrust acts on a vertical plane with no wall friction. Use coulomb."))
    # Rankine's thrust is Coulomb's on a vertical plane, with the thrust parallel to the surface.
    wall_friction = soil.slope if problem.theory == "rankine" else problem.wall_friction
    batter = 90 - problem.back_angle
    phi, delta, alpha, beta = map(math.radians, (soil.friction_angle, wall_friction, batter, soil.slope))
    theta = math.atan(kh)
    lean, spread = math.cos(delta + alpha + theta), math.cos(alpha - beta)
    if phi < beta + theta or min(lean, spread) < 1e-6:
        raise EngineError(gettext_noop("The backfill is too steep, or too hard shaken, to have an active thrust."))
    root = math.sqrt(math.sin(phi + delta) * math.sin(max(phi - beta - theta, 0)) / (lean * spread))
    coefficient = max(math.cos(phi - alpha - theta), 0) ** 2 / (
        math.cos(theta) * math.cos(alpha) ** 2 * lean * (1 + root) ** 2
    )
    top = coefficient * soil.surcharge * math.cos(alpha) * math.cos(beta) / spread
    top -= 2 * soil.cohesion * math.sqrt(coefficient)
    foot = top + coefficient * soil.unit_weight * height
    if foot <= 0:
        return Thrust(0.0, 0.0, batter + wall_friction, height)
    # Soil cannot pull on a wall. It cracks instead.
    crack_depth = height * max(-top, 0) / (foot - top)
    top, pressed = max(top, 0), height - crack_depth
    centre = pressed * (2 * top + foot) / (3 * (top + foot))
    return Thrust(pressed * (top + foot) / 2, centre, batter + wall_friction, crack_depth)
