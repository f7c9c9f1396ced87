"""Simulated data, for what no published data covers. Figures from it must say that they are simulated."""

import numpy as np

from scoring.engine.health.grading import Grading
from scoring.engine.learning.cases import Samples


def soil_slopes(count: int, seed: int) -> np.ndarray:
    """The six parameters of ordinary soil slopes, 3 to 60 m high."""
    slopes = np.random.default_rng(seed).uniform(
        [15, 0, 10, 15, np.log(3), 0], [23, 60, 40, 60, np.log(60), 0.5], (count, 6)
    )
    slopes[:, 4] = np.exp(slopes[:, 4])
    return slopes


def graded_inspections(grading: Grading, slopes: int, visits: int, seed: int) -> Samples:
    """Indicator values, graded by an imagined engineer who goes by the three worst defects and sometimes wavers."""
    rng = np.random.default_rng(seed)
    indicators = len(grading.limits)
    # Wear of 1, 2 and 3 is where grades B, C and D begin. A slope's visits resemble each other.
    wear = rng.gamma(3, 0.22, (slopes, 1)) * rng.gamma(2, 0.5, (slopes, indicators))
    wear = np.repeat(wear, visits, axis=0) * rng.lognormal(0, 0.15, (slopes * visits, indicators))
    values = np.column_stack(
        [
            np.interp(wear[:, i], [0.5, 1, 2, 3, 6], [0, *limits, 2 * limits[2]])
            for i, limits in enumerate(grading.limits)
        ]
    )
    grades = grading.indicator_grades(values)
    judged = np.sort(grades[:, grading.works], axis=1)[:, -3:].mean(axis=1) + rng.normal(0, 0.12, len(values))
    confirmed = grading.bounded(np.maximum(np.rint(judged), 1).astype(int), grades)
    return Samples(values, confirmed, np.repeat(np.arange(slopes), visits))
