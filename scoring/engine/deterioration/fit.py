"""Fitting the hidden chain to visits: maximum likelihood, penalised for leaving the starter values.

The penalty is a normal prior in which kinds are correlated. A kind with few visits thus leans on the agency's other
kinds, and they all lean on the starters.
"""

from typing import NamedTuple

import numpy as np

from scoring.engine.deterioration import hidden_chain
from scoring.engine.deterioration.hidden_chain import PARAMETERS, WORSENING, follow
from scoring.engine.deterioration.rates import AGENCY_SPREAD, DRAWS, KIND_SPREAD, STARTER_RATES
from scoring.engine.deterioration.visits import Visits
from scoring.engine.errors import EngineError, gettext_noop

STARTERS, SHARED_SPREADS, OWN_SPREADS = np.empty((3, PARAMETERS))
# All ours. The spreads are as AGENCY_SPREAD and KIND_SPREAD.
for part, starter, shared, own in (
    (WORSENING, STARTER_RATES, AGENCY_SPREAD, KIND_SPREAD),
    (hidden_chain.MENDING, 0.01, 1.5, 0.5),
    (hidden_chain.READ_WORSE, 0.05, 1.0, 0.3),
    (hidden_chain.READ_BETTER, 0.05, 1.0, 0.3),
    (hidden_chain.AT_FIRST, (0.7, 0.3, 0.1), 1.5, 0.7),
    (hidden_chain.AFTER_WORKS, (0.3, 0.1, 0.03), 1.5, 0.5),
):
    STARTERS[part], SHARED_SPREADS[part], OWN_SPREADS[part] = np.log(starter), shared, own

NUDGE = 1e-6  # for derivatives by differences
LONGEST_STEP, SHORTEST_STEP, MOST_STEPS = 1.0, 1e-4, 300
# The search ends when a step would move the estimate by less than a tenth of its standard error.
CLOSE_ENOUGH = 0.1**2


class Fit(NamedTuple):
    parameters: np.ndarray  # [kind, parameter]
    draws: np.ndarray  # [kind, draw, parameter]
    assumed: np.ndarray  # for each kind, the share of the starter rates' variance that the visits have left


def fit(visits: Visits, kinds: int, seed: int) -> Fit:
    by_kind = {kind: visits.where(visits.kinds == kind) for kind in np.unique(visits.kinds).tolist()}
    prior = np.kron(np.ones((kinds, kinds)), np.diag(SHARED_SPREADS**2)) + np.diag(np.tile(OWN_SPREADS**2, kinds))
    parameters, information = _climb(by_kind, np.tile(STARTERS, (kinds, 1)), np.linalg.inv(prior))
    covariance = np.linalg.inv(information)
    draws = np.random.default_rng(seed).multivariate_normal(parameters.ravel(), covariance, DRAWS, method="cholesky")
    left = (covariance.diagonal() / prior.diagonal()).reshape(kinds, PARAMETERS)
    return Fit(parameters, draws.reshape(DRAWS, kinds, PARAMETERS).swapaxes(0, 1), left[:, WORSENING].mean(axis=1))


def _climb(by_kind: dict[int, Visits], starters: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best parameters, and the information there.

    This is the method of Berndt, Hall, Hall and Hausman: Newton's, with the outer products of the runs' gradients
    in place of second derivatives.
    """

    def height(parameters: np.ndarray) -> float:
        away = (parameters - starters).ravel()
        likelihood = sum(follow(parameters[[kind]], its)[0].sum() for kind, its in by_kind.items())
        return likelihood - away @ precision @ away / 2

    parameters, reached = starters, height(starters)
    for _ in range(MOST_STEPS):
        gradient, information = -precision @ (parameters - starters).ravel(), precision.copy()
        for kind, its in by_kind.items():
            gradients, block = _gradients(parameters[kind], its), slice(kind * PARAMETERS, (kind + 1) * PARAMETERS)
            gradient[block] += gradients.sum(axis=0)
            information[block, block] += gradients.T @ gradients
        step = np.linalg.solve(information, gradient)
        if step @ gradient < CLOSE_ENOUGH:
            return parameters, information
        step = step.reshape(parameters.shape) * min(1, LONGEST_STEP / np.abs(step).max())
        # A step is halved until it gains, and then for as long as that gains more.
        gained = height(parameters + step)
        while np.abs(step).max() > SHORTEST_STEP:
            if (halfway := height(parameters + step / 2)) <= gained and gained > reached:
                break
            step, gained = step / 2, halfway
        parameters, reached = parameters + step, gained
    raise EngineError(gettext_noop("No steady rates fit these visits. Check their dates and grades."))


def _gradients(parameters: np.ndarray, visits: Visits) -> np.ndarray:
    """Of each run's log-likelihood."""
    likelihoods, _beliefs = follow(np.vstack([parameters, parameters + NUDGE * np.eye(PARAMETERS)]), visits)
    return (likelihoods[:, 1:] - likelihoods[:, :1]) / NUDGE
