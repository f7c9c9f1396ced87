"""A slab of rock sliding on one joint, for each metre of the face's length."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.section import WATER_UNIT_WEIGHT
from scoring.engine.stability.units import (
    Cohesion,
    Distance,
    Force,
    FrictionAngle,
    Inclination,
    Range,
    Share,
    Size,
    SteepDip,
    UnitWeight,
)

Amount = float | NDArray[np.float64]  # of one slab, or of each of several


@dataclass(frozen=True)
class Bolt:
    force: Force
    plunge: Inclination  # into the rock, below the horizontal
    active: bool = False


@dataclass(frozen=True)
class Crack:
    distance: Distance  # behind the crest
    water_depth: Distance = 0.0


@dataclass(frozen=True)
class PlanarProblem:
    """One face under a level top."""

    height: Size
    face_dip: SteepDip
    plane_dip: SteepDip
    unit_weight: UnitWeight
    cohesion: Cohesion
    friction_angle: FrictionAngle
    kh: Share = 0.0
    water_unit_weight: UnitWeight = WATER_UNIT_WEIGHT
    water: Literal["dry", "peak_at_mid_height"] = "dry"
    tension_crack: Crack | None = None
    vertical_load: Force = 0.0
    bolts: Annotated[tuple[Bolt, ...], Range(0, 50)] = ()


class Slab(NamedTuple):
    dip: float
    length: Amount  # of its base
    weight: Amount
    load: Amount  # on its top. It is not shaken
    uplift: Amount
    crack_thrust: Amount


def slab_fos(
    slab: Slab, cohesion: float, friction_angle: float, kh: float, bolts: tuple[Bolt, ...]
) -> NDArray[np.float64]:
    """0 where water lifts the slab off its joint, and infinite where active bolts leave nothing to drive it."""
    sine, cosine = math.sin(math.radians(slab.dip)), math.cos(math.radians(slab.dip))
    down, out = slab.weight + slab.load, kh * slab.weight + slab.crack_thrust
    driving, normal = down * sine + out * cosine, down * cosine - out * sine - slab.uplift
    resisting = cohesion * slab.length
    for bolt in bolts:
        angle = math.radians(slab.dip + bolt.plunge)
        normal = normal + bolt.force * math.sin(angle)
        if bolt.active:
            driving = driving - bolt.force * math.cos(angle)
        else:
            resisting = resisting + bolt.force * math.cos(angle)
    resisting = np.maximum(resisting + normal * math.tan(math.radians(friction_angle)), 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(normal < -1e-9 * down, 0.0, np.where(driving > 0, resisting / driving, np.inf))


def planar_slab(problem: PlanarProblem) -> Slab:
    height, crack, water = problem.height, problem.tension_crack, problem.water_unit_weight
    if problem.plane_dip >= problem.face_dip:
        raise EngineError(gettext_noop("The plane is as steep as the face or steeper, so nothing can slide on it."))
    dip = math.radians(problem.plane_dip)
    crest, reach = height / math.tan(math.radians(problem.face_dip)), height / math.tan(dip)
    end = crest + crack.distance if crack else reach
    if end > reach:
        raise EngineError(gettext_noop("The tension crack lies beyond the top of the sliding block."))
    crack_depth, water_depth = height - end * math.tan(dip), crack.water_depth if crack else 0.0
    if water_depth > crack_depth + 1e-3:
        raise EngineError(gettext_noop("The water in the tension crack is deeper than the crack."))
    length = end / math.cos(dip)
    area = (end * (height + crack_depth) - crest * height) / 2
    peak_head = max(water_depth, height / 2 if problem.water == "peak_at_mid_height" else 0.0)
    uplift, crack_thrust = water * peak_head * length / 2, water * water_depth**2 / 2
    return Slab(problem.plane_dip, length, problem.unit_weight * area, problem.vertical_load, uplift, crack_thrust)


def planar_fos(problem: PlanarProblem) -> float:
    return float(slab_fos(planar_slab(problem), problem.cohesion, problem.friction_angle, problem.kh, problem.bolts))
