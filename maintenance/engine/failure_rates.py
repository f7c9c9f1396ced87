"""How often slopes fail, and what one failure brings: starting values, which give way to the agency's own record."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

DRAWS = 200
YEAR = 365
# A starting rate weighs as much as this many failures: once for the whole network, and once for each likelihood.
RATE_WEIGHT = 3
# A starting cost or length of closure weighs as much as this many failures.
MEAN_WEIGHT = 5
# Where this many failures were due, a year with none comes about once in twenty. The records have more likely stopped.
TOO_MANY_TO_MISS = 3


class FailureRates(NamedTuple):
    """Likelihood 1 is at index 0. No rate, and no draw, is lower than that of a lower likelihood."""

    rates: np.ndarray  # (5,) failures a year on one slope
    draws: np.ndarray  # (DRAWS, 5), for ranges
    assumed: np.ndarray  # (5,) the share of each that rests on starting values, from 0 to 1


class Sample(NamedTuple):
    """One column of the failures in which it was filled in."""

    number: int = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        return cls(len(values), sum(values), sum(value**2 for value in values))


class Estimate(NamedTuple):
    value: float
    assumed: float  # the share that rests on the starting value
    spread: float  # its standard error, as a share of it


def watched_days(recorded: np.ndarray, days: int, expected_a_year: float) -> np.ndarray:
    """On which of so many days somebody was keeping records, given the days on which anything was recorded.

    A record vouches for the year that follows it, but not for its own day. To count a day because it had a failure
    would make failures seem commoner than they are.
    """
    watched, recorded = np.zeros(days, bool), np.unique(recorded)
    for run in np.split(recorded, np.flatnonzero(np.diff(recorded) > YEAR) + 1):
        first, last = run[0], run[-1]
        usual = max(expected_a_year, (len(run) - 1) * YEAR / max(last - first, YEAR))
        has_stopped = last + YEAR < days and usual >= TOO_MANY_TO_MISS
        watched[first + 1 : last + 1 + (0 if has_stopped else YEAR)] = True
    return watched


def fit_rates(
    starting: Sequence[float],
    failures: Sequence[int],
    slope_years: Sequence[float],
    earlier_failures: int,
    earlier_slope_years: Sequence[float],
) -> FailureRates:
    """Each likelihood's own failures against its slope-years, shrunk towards its starting rate (gamma and Poisson).

    That rate is first scaled by how the rest of the network compares with its own. The earlier failures, from before
    any slope had a score, count only in that scale: nobody knows what likelihood their slopes had.
    """
    start, counted, years = np.array(starting), np.array(failures), np.array(slope_years)
    seen_elsewhere = RATE_WEIGHT + earlier_failures + counted.sum() - counted
    due_elsewhere = RATE_WEIGHT + start @ earlier_slope_years + start @ years - start * years
    scaled = start * seen_elsewhere / due_elsewhere
    weights = RATE_WEIGHT / scaled + years

    rng = np.random.default_rng(0)
    scales = uncertain_factors(seen_elsewhere**-0.5, rng.standard_normal((DRAWS, 1)))
    draws = rng.gamma(RATE_WEIGHT + counted, size=(DRAWS, len(start))) / (RATE_WEIGHT / (scaled * scales) + years)
    # The rest of the network can settle half of the doubt. Only a likelihood's own slopes settle the other half.
    assumed = (1 + RATE_WEIGHT / due_elsewhere) / 2 * (1 - years / weights)
    return FailureRates(_rising((RATE_WEIGHT + counted) / weights, weights), _rising(draws, weights), assumed)


def _rising(rates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pool neighbours that are out of order (isotonic regression), so that a worse slope never looks cheaper."""

    def pooled(first: int, last: int) -> np.ndarray:
        return np.average(rates[..., first : last + 1], axis=-1, weights=weights[first : last + 1])

    places = range(len(weights))
    lowest_from = [
        [np.min([pooled(first, last) for last in places[at:]], axis=0) for first in places[: at + 1]] for at in places
    ]
    return np.stack([np.max(means, axis=0) for means in lowest_from], axis=-1)


def fit_mean(starting: float, sample: Sample) -> Estimate:
    weight = MEAN_WEIGHT + sample.number
    mean = (MEAN_WEIGHT * starting + sample.total) / weight
    # Failures differ widely, so the starting value is given a standard deviation of twice itself.
    variance = (MEAN_WEIGHT * 5 * starting**2 + sample.squares) / weight - mean**2
    return Estimate(mean, MEAN_WEIGHT / weight, (variance / weight) ** 0.5 / mean)


def fit_casualties(starting: float, casualties: float, thousands_a_day: float) -> Estimate:
    """For each failure and 1,000 vehicles a day. The starting value weighs as much as one casualty."""
    traffic = 1 / starting + thousands_a_day
    return Estimate((1 + casualties) / traffic, 1 / starting / traffic, (1 + casualties) ** -0.5)


def uncertain_factors(spread: float | np.ndarray, normal_draws: np.ndarray) -> np.ndarray:
    """Lognormal factors with a mean of 1 and this standard deviation."""
    variance = np.log1p(np.square(spread))
    return np.exp(np.sqrt(variance) * normal_draws - variance / 2)
