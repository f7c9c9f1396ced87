"""Testing a fit on later visits, beside simpler forecasts."""

from typing import NamedTuple

import numpy as np

from scoring.engine.deterioration.chain import GRADES
from scoring.engine.deterioration.fit import STARTERS, fit
from scoring.engine.deterioration.hidden_chain import next_readings
from scoring.engine.deterioration.rates import RANGE
from scoring.engine.deterioration.visits import Visits
from scoring.engine.learning.catalogue import FEWEST_PAIRS

FITTED, NO_CHANGE, COUNTED, STARTER = "fitted", "no_change", "counted", "starter"
EARLIER_SHARE = 0.7
RESAMPLES = 400


class Figure(NamedTuple):
    value: float
    low: float
    high: float


class Backtest(NamedTuple):
    last_day: int  # of the visits that it learned from
    pairs: int  # that it learned from
    tested: int
    scores: dict[str, Figure]  # by forecast
    behind: dict[str, Figure]  # by how much each is worse than the fitted one


def backtest(visits: Visits, kinds: int, seed: int) -> Backtest | None:
    """Fit the earlier visits, and forecast the last visit of each run that goes on past them. None if too few do."""
    last_day = int(np.quantile(visits.days[visits.pairs - 1], EARLIER_SHARE))
    earlier = visits.where(visits.days <= last_day)
    is_tested = (visits.days[visits.firsts] <= last_day) & (visits.days[visits.lasts] > last_day)
    if min(len(earlier.pairs), is_tested.sum()) < FEWEST_PAIRS:
        return None
    known = visits.where(np.repeat(is_tested, visits.lasts - visits.firsts + 1) & (visits.days <= last_day))
    later, last_grades = visits.where(visits.lasts[is_tested]), known.grades[known.lasts]
    usual_gap = np.mean(earlier.days[earlier.pairs] - earlier.days[earlier.pairs - 1])
    steps = np.maximum(1, np.rint((later.days - known.days[known.lasts]) / usual_gap)).astype(int)
    forecasts = {
        FITTED: next_readings(fit(earlier, kinds, seed).parameters, known, later.days),
        NO_CHANGE: np.eye(GRADES)[last_grades],
        COUNTED: counted_forecast(earlier, last_grades, steps),
        STARTER: next_readings(np.tile(STARTERS, (kinds, 1)), known, later.days),
    }
    scores = {name: ranked_probability_scores(chances, later.grades) for name, chances in forecasts.items()}
    return Backtest(
        last_day,
        len(earlier.pairs),
        len(later.days),
        {name: mean_with_range(its, seed) for name, its in scores.items()},
        {name: mean_with_range(its - scores[FITTED], seed) for name, its in scores.items() if name != FITTED},
    )


def counted_forecast(visits: Visits, grades: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """From each of `grades`, so many steps by the shares in which one visit's grade followed another's."""
    counts = np.zeros((GRADES, GRADES))
    np.add.at(counts, (visits.grades[visits.pairs - 1], visits.grades[visits.pairs]), 1)
    counts += np.diag(counts.sum(axis=1) == 0)  # a grade that was never seen stays as it is
    shares = counts / counts.sum(axis=1, keepdims=True)
    powers = {count: np.linalg.matrix_power(shares, count) for count in np.unique(steps)}
    return np.array([powers[count][grade] for count, grade in zip(steps, grades, strict=True)])


def ranked_probability_scores(chances: np.ndarray, grades: np.ndarray) -> np.ndarray:
    """0 for a sure forecast that was right. A sure one that was wrong scores the number of grades it was out."""
    return ((chances - np.eye(GRADES)[grades]).cumsum(axis=1) ** 2).sum(axis=1)


def mean_with_range(values: np.ndarray, seed: int) -> Figure:
    rng = np.random.default_rng(seed)
    low, high = np.quantile([rng.choice(values, len(values)).mean() for _ in range(RESAMPLES)], RANGE)
    return Figure(float(values.mean()), float(low), float(high))
