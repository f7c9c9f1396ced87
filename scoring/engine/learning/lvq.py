"""Kohonen's learning vector quantisation (LVQ1)."""

from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class LVQClassifier(ClassifierMixin, BaseEstimator):
    """The nearest prototype moves towards a case of its own class and away from any other."""

    def __init__(self, prototypes: int = 20, epochs: int = 30, rate: float = 0.1, random_state: int = 0) -> None:
        self.prototypes = prototypes
        self.epochs = epochs
        self.rate = rate
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        rng = np.random.default_rng(self.random_state)
        self.classes_ = np.unique(y)
        shares = [np.flatnonzero(y == label) for label in self.classes_]
        starts = np.concatenate(
            [rng.permutation(rows)[: max(1, round(self.prototypes * len(rows) / len(y)))] for rows in shares]
        )
        self.prototypes_, self.labels_ = X[starts], y[starts]
        for rate in np.linspace(self.rate, 0, self.epochs, endpoint=False):
            for row in rng.permutation(len(X)):
                offsets = X[row] - self.prototypes_
                nearest = (offsets**2).sum(axis=1).argmin()
                self.prototypes_[nearest] += offsets[nearest] * (rate if self.labels_[nearest] == y[row] else -rate)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Each class's share of nearness. It ranks cases, and is not calibrated."""
        check_is_fitted(self)
        distances = cdist(validate_data(self, X, reset=False), self.prototypes_)
        nearest = np.column_stack([distances[:, self.labels_ == label].min(axis=1) for label in self.classes_])
        nearness = 1 / (nearest + 1e-12)
        return nearness / nearness.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
