"""Whether the fit of deterioration recovers known rates: python -m benchmarks.deterioration [TRIALS]

Each trial simulates an agency: slopes of three kinds, visited at uneven intervals, misread at one visit in ten, and
repaired after some bad visits. Some works go unrecorded. The simulation shares no code with the fit.
"""

import sys
from typing import NamedTuple

import numpy as np

from scoring.engine.deterioration.fit import fit
from scoring.engine.deterioration.hidden_chain import WORSENING
from scoring.engine.deterioration.rates import RANGE
from scoring.engine.deterioration.visits import DAYS_A_YEAR, Link, Visits

# A row a kind. They lie from 0.6 to 2.3 times the starter rates.
TRUE_RATES = np.array([[0.20, 0.15, 0.25], [0.06, 0.08, 0.10], [0.12, 0.25, 0.15]])
VISITS, MISREAD, REPAIRED = 8, 0.1, 0.4
UNRECORDED_A_YEAR = 0.01


class Recovery(NamedTuple):
    covered: float  # the share of true rates that lay in their ranges
    bias: float  # the mean logarithm of the fitted rate over the true one
    error: float  # its root mean square


def simulate(slopes: int, rng: np.random.Generator, frailty: float = 0) -> Visits:
    """With `frailty`, slopes of one kind differ in pace by that standard deviation of its logarithm."""
    rows = []
    for slope in range(slopes):
        kind, grade = slope % len(TRUE_RATES), rng.choice(4, p=[0.5, 0.3, 0.15, 0.05])
        rates, day, link = TRUE_RATES[kind] * rng.lognormal(0, frailty), 730_000 + rng.integers(1000), Link.FIRST
        for _visit in range(VISITS):
            slip = rng.choice([-1, 1]) if rng.random() < MISREAD else 0
            read = min(max(grade + slip, 0), 3)
            rows.append((slope, kind, day, read, link))
            link, gap = Link.CONTINUES, rng.integers(90, 1100)
            if read >= 2 and rng.random() < REPAIRED:
                grade, link = 0, Link.AFTER_WORKS
            grade, day = _aged(grade, gap / DAYS_A_YEAR, rates, rng), day + gap
    return Visits(*np.array(rows).T)


def _aged(grade: int, years: float, rates: np.ndarray, rng: np.random.Generator) -> int:
    while True:
        worsens_in = rng.exponential(1 / rates[grade]) if grade < 3 else np.inf
        mended_in = rng.exponential(1 / UNRECORDED_A_YEAR)
        years -= min(worsens_in, mended_in)
        if years < 0:
            return grade
        grade = grade + 1 if worsens_in < mended_in else 0


def recovery(trials: int, slopes: int, frailty: float = 0) -> Recovery:
    covered, errors = [], []
    for seed in range(trials):
        fitted = fit(simulate(slopes, np.random.default_rng([slopes, seed]), frailty), len(TRUE_RATES), seed)
        low, high = np.quantile(np.exp(fitted.draws[..., WORSENING]), RANGE, axis=1)
        covered.append((low <= TRUE_RATES) & (high >= TRUE_RATES))
        errors.append(fitted.parameters[:, WORSENING] - np.log(TRUE_RATES))
    return Recovery(float(np.mean(covered)), float(np.mean(errors)), float(np.sqrt(np.mean(np.square(errors)))))


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 100
    for slopes, frailty in ((60, 0), (300, 0), (1500, 0), (300, 0.5)):
        found = recovery(trials, slopes, frailty)
        print(
            f"{slopes} slopes{', of unequal pace' if frailty else ''}: ranges held {found.covered:.1%} of "
            f"{trials * TRUE_RATES.size} rates; bias {found.bias:+.1%}, error {found.error:.1%}"
        )
