"""The yearly rates of each kind of slope, and how sure they are."""

from typing import NamedTuple

import numpy as np

from scoring.engine.deterioration.chain import STEPS

# Ours, since no published rates were found: the median years that a slope spends in A, B and C.
STARTER_YEARS = (8.0, 6.0, 4.0)
STARTER_RATES = np.log(2) / np.array(STARTER_YEARS)
# How far the logarithm of a true rate may lie from the starter's, as standard deviations: what all of an agency's
# kinds share, and what sets one kind apart. Together they allow a factor of 3.3 either way, nine times in ten.
AGENCY_SPREAD, KIND_SPREAD = 0.6, 0.4
DRAWS = 200
RANGE = (0.05, 0.95)  # the quantiles between which a range lies


class Rates(NamedTuple):
    """Of one kind of slope."""

    rates: np.ndarray  # a year, from A to B, B to C and C to D
    draws: np.ndarray  # (DRAWS, 3), for ranges. The same row of each kind's draws belongs to one possible world.
    assumed: float  # the share that rests on the starter rates and not on the agency's visits, from 0 to 1


def starter_rates(kinds: int) -> list[Rates]:
    covariance = np.kron(AGENCY_SPREAD**2 + KIND_SPREAD**2 * np.eye(kinds), np.eye(STEPS))
    logarithms = np.tile(np.log(STARTER_RATES), kinds)
    draws = np.random.default_rng(0).multivariate_normal(logarithms, covariance, DRAWS, method="cholesky")
    return [Rates(STARTER_RATES, np.exp(its), 1.0) for its in np.split(draws, kinds, axis=1)]
