"""The shallow check for expansive soil: an infinite slope with seepage parallel to its face."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.engine.stability.section import WATER_UNIT_WEIGHT


def shallow_fos(
    unit_weight: ArrayLike,
    cohesion: ArrayLike,
    friction_angle: ArrayLike,
    slope_angle: ArrayLike,
    depth: ArrayLike,
) -> NDArray[np.float64]:
    """The lowest factor over angles up to the slope's own, on a plane `depth` metres down (vertically)."""
    weight = np.asarray(unit_weight, dtype=float)
    cohesive = np.asarray(cohesion, dtype=float) / (weight * np.asarray(depth, dtype=float))
    frictional = np.maximum(1 - WATER_UNIT_WEIGHT / weight, 0) * np.tan(np.radians(friction_angle))
    # With t = tan(angle) the factor is cohesive·t + (cohesive + frictional)/t, which turns upward at:
    with np.errstate(divide="ignore", invalid="ignore"):
        turning = np.where(cohesive > 0, np.sqrt(1 + frictional / cohesive), np.inf)
    gradient = np.minimum(np.tan(np.radians(slope_angle)), turning)
    return cohesive * gradient + (cohesive + frictional) / gradient
