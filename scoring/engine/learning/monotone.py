"""The recipe in use: monotone XGBoost on the cases and on solver-labelled soil slopes."""

import json
from functools import cache
from typing import Any, Self

import numpy as np
import xgboost
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.validation import check_is_fitted, validate_data

from scoring.engine.learning.cases import find_families
from scoring.engine.learning.stability_model import DIRECTIONS, StabilityModel, bishop_fos, features
from scoring.engine.learning.trees import Tree

FALSE_ALARMS = 0.15
INNER_FOLDS = 5


def soil_slopes(count: int, seed: int) -> np.ndarray:
    """Simulated parameters of ordinary soil slopes."""
    rng = np.random.default_rng(seed)
    slopes = rng.uniform([15, 0, 10, 15, np.log(3), 0], [23, 60, 40, 60, np.log(60), 0.5], (count, 6))
    slopes[:, 4] = np.exp(slopes[:, 4])
    return slopes


@cache
def solver_labelled(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Features of simulated slopes, and the chance of failure if the factor is uncertain by about a fifth."""
    slopes = soil_slopes(count, seed=1)
    fos = bishop_fos(slopes)
    return features(slopes, fos), expit(-np.log(np.maximum(fos, 0.01)) / 0.12)


class MonotoneBoost(ClassifierMixin, BaseEstimator):
    def __init__(self, rounds: int = 200, depth: int = 4, prior_share: float = 0.25, random_state: int = 0) -> None:
        self.rounds = rounds
        self.depth = depth
        self.prior_share = prior_share
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, failed = np.unique(y, return_inverse=True)
        groups = find_families(X) if groups is None else groups
        table = features(X, bishop_fos(X))
        held_out = np.empty(len(X))
        folds = StratifiedGroupKFold(INNER_FOLDS, shuffle=True, random_state=self.random_state)
        for train, test in folds.split(X, failed, groups):
            held_out[test] = self._boost(table[train], failed[train]).inplace_predict(table[test])
        self.booster_ = self._boost(table, failed)
        self.model_ = StabilityModel(
            trees=[_tree(json.loads(tree)) for tree in self.booster_.get_dump(dump_format="json")],
            scale=1.0,
            offset=0.0,
            threshold=float(np.quantile(held_out[failed == 0], 1 - FALSE_ALARMS)),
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

    def _boost(self, table: np.ndarray, failed: np.ndarray) -> xgboost.Booster:
        prior, prior_failed = solver_labelled(500)
        weights = np.r_[np.ones(len(table)), np.full(len(prior), self.prior_share * len(table) / len(prior))]
        data = xgboost.DMatrix(np.r_[table, prior], np.r_[failed, prior_failed], weight=weights, nthread=1)
        settings = {
            "objective": "binary:logistic",
            "base_score": 0.5,
            "monotone_constraints": tuple(DIRECTIONS.values()),
            "max_depth": self.depth,
            "learning_rate": 0.05,
            "subsample": 0.7,
            "colsample_bynode": 0.4,
            "seed": self.random_state,
            "nthread": 1,
        }
        return xgboost.train(settings, data, self.rounds)


def _tree(node: dict[str, Any]) -> Tree:
    if "leaf" in node:
        return round(node["leaf"], 6)
    children = {child["nodeid"]: _tree(child) for child in node["children"]}
    return [int(node["split"][1:]), node["split_condition"], children[node["yes"]], children[node["no"]]]
