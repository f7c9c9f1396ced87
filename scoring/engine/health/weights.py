"""Weights of the health indicators: three-scale AHP (judgement), CRITIC (data) and their mean."""

import numpy as np
from numpy.typing import ArrayLike

from scoring.engine.errors import EngineError, gettext_noop

FEWEST_INSPECTIONS = 3


def ahp_weights(importance: ArrayLike) -> np.ndarray:
    """Weights from importance ranks, where higher is more important and only the order counts.

    Each pair is judged 1, 0 or -1, and a weight is the softmax of its row's mean.
    """
    ranks = np.asarray(importance, dtype=float)
    judgements = np.sign(ranks[:, None] - ranks[None, :])
    weights = np.exp(judgements.mean(axis=1))
    return weights / weights.sum()


def critic_weights(grades: ArrayLike) -> np.ndarray:
    """Weights from (inspections, indicators) grades, with NaN where an indicator is absent.

    An indicator weighs more the more it varies and the less it repeats the others. One that
    never varies gets no weight, and takes no part in the weights of the others.
    """
    grades = np.asarray(grades, dtype=float)
    if len(grades) < FEWEST_INSPECTIONS:
        raise EngineError(
            gettext_noop("CRITIC weights need at least %(needed)s inspections; there are %(found)s."),
            needed=FEWEST_INSPECTIONS,
            found=len(grades),
        )
    lowest = np.fmin.reduce(grades)
    span = np.fmax.reduce(grades) - lowest
    varies = span > 0
    scaled = (grades[:, varies] - lowest[varies]) / span[varies]
    information = np.zeros(grades.shape[1])
    information[varies] = np.nanstd(scaled, axis=0, ddof=1) * (1 - _correlations(scaled)).sum(axis=0)
    if information.sum() < 1e-9:
        raise EngineError(gettext_noop("CRITIC weights need items whose grades vary, and not all in step."))
    return information / information.sum()


def combine(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The mean of two sets of weights."""
    return (np.asarray(a, dtype=float) + np.asarray(b, dtype=float)) / 2


def _correlations(values: np.ndarray) -> np.ndarray:
    """Pearson's r for each pair of columns over the rows that hold both; 0 where it is undefined."""
    present = (~np.isnan(values)).astype(float)
    filled = np.nan_to_num(values)
    count = present.T @ present
    sums = filled.T @ present
    spread = count * ((filled**2).T @ present) - sums**2
    covariance = count * (filled.T @ filled) - sums * sums.T
    defined = (spread > 1e-9) & (spread.T > 1e-9)
    scale = np.sqrt(np.where(defined, spread * spread.T, 1))
    return np.where(defined, np.clip(covariance / scale, -1, 1), 0)
