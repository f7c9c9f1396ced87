"""Planes and lines in rock, as unit vectors with x east, y north and z up."""

import math

import numpy as np
from numpy.typing import NDArray

from scoring.engine.stability.section import Plane

Vector = NDArray[np.float64]
PARALLEL = 1e-6  # the sine of an angle that is too small to tell from none


def normal_of(plane: Plane) -> Vector:
    """Pointing upward, and so out of a face."""
    return direction(plane.dip_direction, plane.dip - 90)


def direction(trend: float, plunge: float) -> Vector:
    """A positive plunge points downward."""
    trend, plunge = math.radians(trend), math.radians(plunge)
    return np.array([math.sin(trend) * math.cos(plunge), math.cos(trend) * math.cos(plunge), -math.sin(plunge)])


def trend_and_plunge(line: Vector) -> tuple[float, float]:
    east, north, up = line.tolist()
    return math.degrees(math.atan2(east, north)) % 360, math.degrees(math.atan2(-up, math.hypot(east, north)))


def cross(a: Vector, b: Vector) -> Vector:
    # For one pair of vectors this is ten times as quick as numpy's.
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def intersection(one: Plane, other: Plane) -> Vector | None:
    """The line in which two planes meet, pointing downward. Parallel planes have none."""
    line = cross(normal_of(one), normal_of(other))
    if (length := math.hypot(*line)) < PARALLEL:
        return None
    return line / (length if line[2] <= 0 else -length)


def angle_between(one: float, other: float) -> float:
    """Between two azimuths, from 0 to 180 degrees."""
    return abs((one - other + 180) % 360 - 180)
