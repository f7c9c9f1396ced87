"""The cohesion and friction that stand in for a Hoek–Brown strength in a slope (Hoek, Carranza-Torres and Corkum)."""

import math
from dataclasses import dataclass
from typing import Annotated

from scoring.engine.stability.section import HoekBrown
from scoring.engine.stability.units import Range, Share, Size, UnitWeight


@dataclass(frozen=True)
class RockMassProblem:
    sigma_ci: Annotated[float, Range(1, 1e6)]
    gsi: Annotated[float, Range(0, 100)]
    mi: Annotated[float, Range(1, 50)]
    d: Share
    slope_height: Size | None = None
    unit_weight: UnitWeight | None = None


def equivalent_strength(rock: HoekBrown, unit_weight: float, height: float) -> tuple[float, float]:
    """Cohesion and friction angle, fitted over the stresses in a slope of that height."""
    mb, s, a = rock.constants
    spread = (1 + a) * (2 + a)
    mass_strength = rock.sigma_ci * (mb + 4 * s - a * (mb - 8 * s)) * (mb / 4 + s) ** (a - 1) / (2 * spread)
    confinement = 0.72 * mass_strength * (mass_strength / (unit_weight * height)) ** -0.91 / rock.sigma_ci
    power = (s + mb * confinement) ** (a - 1)
    gradient = 6 * a * mb * power
    cohesion = rock.sigma_ci * ((1 + 2 * a) * s + (1 - a) * mb * confinement) * power
    friction_angle = math.degrees(math.asin(gradient / (2 * spread + gradient)))
    return cohesion / (spread * math.sqrt(1 + gradient / spread)), friction_angle
