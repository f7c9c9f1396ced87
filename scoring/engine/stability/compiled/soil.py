"""What both solvers share: the loads of the soil above a point, and the equation of the simplified methods."""

import math

import numpy as np

from scoring.engine.stability.compiled.options import Floats, internal
from scoring.engine.stability.section import WATER_UNIT_WEIGHT

STRENGTH, COSINE, TILT = range(3)  # the rows of `terms` that `balance` reads; tilt is sin α·tan φ
NO_STRENGTH = 1e-4  # a factor this low is as bad as any, so a search stops
# At the edge of a load, cohesionless soil fails on a slip of no size. That says nothing about the slope.
SHORTEST_LOADED = 1.0


@internal
def column_above(cell: np.void, x: float, y: float) -> tuple[float, float, float, float]:
    """For a point in a cell, a metre of width: the soil's weight, that times its height above the point,
    the load on the ground, and the pore pressure, which is never more than lifts them both."""
    top = cell["top"] + cell["top_gradient"] * x
    own = cell["unit_weight"] * (top - y)
    weight = own + cell["weight"] + cell["weight_x"] * x
    moment = own * (top + y) / 2 + cell["moment"] + (cell["moment_x"] + cell["moment_xx"] * x) * x
    surcharge = cell["surcharge"] + cell["surcharge_gradient"] * x
    water = WATER_UNIT_WEIGHT * (cell["water"] + cell["water_gradient"] * x - y)
    return weight, moment - weight * y, surcharge, min(max(cell["ru"] * weight, water), weight + surcharge)


@internal
def balance(terms: Floats, count: int, drive: float, guess: float) -> float:
    """Solve drive = Σ strength / (F·cos α + sin α·tan φ) for F.

    Above the F at which a denominator vanishes the sum only falls, so there is one root. Newton's method
    runs on the sum's reciprocal, which is nearly straight. With no positive root the factor is 0.
    """
    if not drive > 0:
        return math.inf
    low, factor = 0.0, min(max(guess, 0.01), 1e6)
    for _ in range(100):
        total = slope = 0.0
        blocked = 0
        for index in range(count):
            inverse = 1 / (factor * terms[COSINE, index] + terms[TILT, index])
            share = terms[STRENGTH, index] * inverse
            total += share
            slope += share * inverse * terms[COSINE, index]
            blocked += inverse < 0
        if blocked:
            for index in range(count):
                low = max(low, -terms[TILT, index] / terms[COSINE, index])
            factor = 1.5 * low
            continue
        if total <= 0:
            return 0.0
        excess = total / drive - 1
        step = total * excess / slope
        if abs(excess) < 2e-3 and abs(step) < 2e-3 * factor:
            return factor + step
        if excess < 0 and factor - low < 1e-6 * (1 + low):
            return low
        factor = max(factor + step, low + 0.1 * (factor - low))
    return math.inf
