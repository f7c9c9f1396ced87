"""Wu's preparation of the cases: outlier screening, scaling, a variance filter, and tuning."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from scoring.engine.learning.cases import find_families
from scoring.engine.learning.folds import folds

# In interquartile ranges. Heights and cohesions have long tails, so the usual 1.5 or 3 would drop real slopes.
FENCE = 10
INNER_FOLDS = 3


def outliers(X: np.ndarray) -> np.ndarray:
    """Rows with a value that can only be a mistake, such as an ru of 45."""
    low, high = np.quantile(X, [0.25, 0.75], axis=0)
    reach = np.where(high > low, FENCE * (high - low), np.inf)
    return ((low - reach > X) | (high + reach < X)).any(axis=1)


def prepared(model: BaseEstimator, *steps: tuple[str, BaseEstimator]) -> Pipeline:
    return Pipeline([("scale", MinMaxScaler()), ("filter", VarianceThreshold()), *steps, ("model", model)])


class ScreenedSearch(ClassifierMixin, BaseEstimator):
    """Drops outliers from its training rows, then tunes a `prepared` pipeline on folds split by family."""

    def __init__(self, pipeline: Pipeline, grid: dict[str, list], random_state: int = 0) -> None:
        self.pipeline = pipeline
        self.grid = grid
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y)
        kept = ~outliers(X)
        groups = (find_families(X) if groups is None else groups)[kept]
        search = GridSearchCV(
            self.pipeline,
            {f"model__{name}": values for name, values in self.grid.items()},
            scoring="neg_brier_score",  # unlike the AUC, it is defined on a small fold of one class
            cv=folds(y[kept], groups, INNER_FOLDS, self.random_state),
        ).fit(X[kept], y[kept])
        self.pipeline_, self.classes_ = search.best_estimator_, search.classes_
        self.best_params_ = {name.removeprefix("model__"): value for name, value in search.best_params_.items()}
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.pipeline_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.pipeline_.predict(validate_data(self, X, reset=False))

    @property
    def feature_importances_(self) -> np.ndarray:
        if "pca" in self.pipeline_.named_steps:
            raise AttributeError("Principal components have no importances of the inputs.")
        return self.pipeline_["filter"].inverse_transform([self.pipeline_["model"].feature_importances_])[0]
