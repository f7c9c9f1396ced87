"""The recipe in use: monotone XGBoost, helped by a smoother teacher and by the solver."""

import json
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import xgboost
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.utils.validation import check_is_fitted, validate_data

from scoring.engine.learning.cases import find_families
from scoring.engine.learning.folds import folds
from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import (
    FEATURE_DIRECTIONS,
    INPUTS,
    StabilityModel,
    bishop_fos,
    evened,
    features,
    inputs,
)
from scoring.engine.learning.trees import read_tree

FALSE_ALARMS = 0.15
INNER_FOLDS = 5
# Each kind of added row weighs this much in all, where the cases weigh 1.
PRIOR_SLOPES, PRIOR_WEIGHT = 500, 0.1
VARIANTS_OF_A_CASE, VARIANTS_WEIGHT = 8, 2
SCATTER = (0.03, 0.2, 0.06, 0.06, 0.15, 0.2)  # of a variant's parameters, as a share
HIGHEST = (np.inf, np.inf, 89, 90, np.inf, 1)
SETTINGS = {
    "objective": "binary:logistic",
    "base_score": 0.5,  # log odds of 0, so that the trees' sum is the whole margin
    "monotone_constraints": FEATURE_DIRECTIONS,
    "max_depth": 4,  # at most 16 leaves, as TreeSum needs
    "learning_rate": 0.05,
    "subsample": 0.7,
    "colsample_bynode": 0.4,
    "nthread": 1,
}
# Unit weight tells soil from rock, so nearly every split may use it.
SAMPLING_WEIGHTS = [20] + [1] * (len(FEATURE_DIRECTIONS) - 1)


class Boosted(NamedTuple):
    booster: xgboost.Booster
    trends: list[float]

    def margins(self, table: np.ndarray) -> np.ndarray:
        return self.booster.inplace_predict(features(table, self.trends), predict_type="margin")


class MonotoneBoost(ClassifierMixin, BaseEstimator):
    """`model_` is what scoring uses. `predict` is its flag, not a likelihood above a half.

    It learns from three kinds of row:
    - the cases;
    - variants of each case, labelled by extremely randomised trees. Those judge new slopes better than
      boosting does from so few cases, but are not monotone;
    - simulated soil slopes, labelled by the solver. Published cases hold few ordinary slopes, and
      alone they would have many sound ones flagged.
    """

    def __init__(self, rounds: int = 300, teacher_trees: int = 100, random_state: int = 0) -> None:
        self.rounds = rounds
        self.teacher_trees = teacher_trees
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, failed = np.unique(y, return_inverse=True)
        groups = find_families(X) if groups is None else groups
        scatter = np.random.default_rng(self.random_state).lognormal(0, SCATTER, (VARIANTS_OF_A_CASE, *X.shape))
        table, variants = _solved(X), np.stack([_solved(np.minimum(X * factors, HIGHEST)) for factors in scatter])

        held_out = np.empty(len(X))
        for train, test in folds(failed, groups, INNER_FOLDS, self.random_state):
            held_out[test] = self._boost(table[train], failed[train], variants[:, train]).margins(table[test])
        scale = _calibration(held_out, failed)
        self.boosted_ = self._boost(table, failed, variants)
        self.model_ = StabilityModel(
            trees=[read_tree(json.loads(tree)) for tree in self.boosted_.booster.get_dump(dump_format="json")],
            trends=self.boosted_.trends,
            scale=scale,
            threshold=float(expit(scale * np.quantile(held_out[failed == 0], 1 - FALSE_ALARMS))),
            lowest=X.min(axis=0).tolist(),
            highest=X.max(axis=0).tolist(),
            typical=np.median(X, axis=0).tolist(),
        )
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        likelihood = self.model_.likelihood(X, bishop_fos(X))
        return np.column_stack([1 - likelihood, likelihood])

    def predict(self, X: np.ndarray) -> np.ndarray:
        flagged = self.predict_proba(X)[:, 1] > self.model_.threshold
        return self.classes_[flagged.astype(int)]

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each input's share of the gain, with that of the feature derived from it."""
        by_name: dict[str, Any] = self.boosted_.booster.get_score(importance_type="total_gain")
        own, derived = np.split([by_name.get(f"f{i}", 0.0) for i in range(len(FEATURE_DIRECTIONS))], [len(INPUTS)])
        gains = own + np.r_[0, derived]
        return gains / gains.sum()

    def _boost(self, table: np.ndarray, failed: np.ndarray, variants: np.ndarray) -> Boosted:
        prior, prior_failed = _solver_labelled()
        rows, labels = np.r_[table, prior], np.r_[failed, prior_failed]
        weights = np.r_[np.ones(len(table)), np.full(len(prior), PRIOR_WEIGHT * len(table) / len(prior))]
        teacher = ExtraTreesRegressor(self.teacher_trees, max_features=0.5, random_state=self.random_state)
        variants = np.concatenate(variants)
        taught = teacher.fit(rows, labels, weights).predict(variants).clip(0, 1)

        trends = LinearRegression().fit(table[:, :1], evened(table)).coef_[:, 0].tolist()
        data = xgboost.DMatrix(
            features(np.r_[rows, variants], trends),
            np.r_[labels, taught],
            weight=np.r_[weights, np.full(len(variants), VARIANTS_WEIGHT / VARIANTS_OF_A_CASE)],
            feature_weights=SAMPLING_WEIGHTS,
            nthread=1,
        )
        return Boosted(xgboost.train(SETTINGS | {"seed": self.random_state}, data, self.rounds), trends)


def _solved(parameters: np.ndarray) -> np.ndarray:
    return inputs(parameters, bishop_fos(parameters))


@cache
def _solver_labelled() -> tuple[np.ndarray, np.ndarray]:
    """Simulated slopes, and the chance that each fails if its factor is uncertain by about a fifth."""
    table = _solved(soil_slopes(PRIOR_SLOPES, seed=1))
    return table, expit(-np.log(np.maximum(table[:, -1], 0.01)) / 0.12)


def _calibration(margins: np.ndarray, failed: np.ndarray) -> float:
    """The scale of least log loss. It is kept positive, so that no cases can turn the model round."""

    def loss(scale: float) -> float:
        return (np.logaddexp(0, scale * margins) - failed * scale * margins).mean()

    return float(minimize_scalar(loss, bounds=(0.05, 2)).x)
