"""A continuous-time Markov chain: left alone, a slope goes from A to B to C to D, and never back."""

import numpy as np
from numpy.typing import ArrayLike

GRADES = 4
STEPS = GRADES - 1  # A to B, B to C and C to D, each with its own yearly rate
# The series for the exponential is cut after so many terms, which is exact to rounding for so small an exponent.
TERMS, SMALL_EXPONENT = 8, 1 / 16


def transition_matrix(rates: ArrayLike, years: ArrayLike) -> np.ndarray:
    """Entry [..., i, j] is the chance that a slope at grade i is at grade j so many years later.

    The last axis of `rates` has the three steps. Its other axes are broadcast against those of `years`.
    """
    return exponential(generator(rates) * np.asarray(years, dtype=float)[..., None, None])


def generator(rates: ArrayLike) -> np.ndarray:
    """Entry [..., i, j] is the yearly rate from grade i to grade j, and each row sums to zero."""
    yearly, step = np.asarray(rates, dtype=float), np.arange(STEPS)
    matrix = np.zeros((*yearly.shape[:-1], GRADES, GRADES))
    matrix[..., step, step + 1], matrix[..., step, step] = yearly, -yearly
    return matrix


def exponential(exponents: np.ndarray) -> np.ndarray:
    """Of each matrix, by scaling and squaring."""
    # The closed form divides by the difference of two rates, and SciPy's expm is slow to import and to batch.
    halvings = int(np.ceil(np.log2(exponents.max(initial=SMALL_EXPONENT) / SMALL_EXPONENT)))
    small, matrix = exponents / 2**halvings, np.eye(GRADES)
    for term in range(TERMS, 0, -1):
        matrix = np.eye(GRADES) + small @ matrix / term
    for _ in range(halvings):
        matrix = matrix @ matrix
    return matrix
