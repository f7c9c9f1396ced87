"""Bishop's factor of safety as an estimator, so that the learned methods can be judged beside it."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from scoring.engine.learning.stability_model import bishop_fos


class BishopRegressor(RegressorMixin, BaseEstimator):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.nan_to_num(bishop_fos(X))


class BishopClassifier(ClassifierMixin, BaseEstimator):
    """A factor below 1 is a failure."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return 1 - np.nan_to_num(bishop_fos(X))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]
