"""GS-SVM for the health of protection works, and the weighted grade that it must beat.

Both take indicator values, with NaN for an absent one, and give grades within the rules' bounds.
"""

from contextlib import suppress
from itertools import combinations
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from scoring.engine.errors import EngineError
from scoring.engine.health.grading import Grading
from scoring.engine.health.weights import combine, critic_weights
from scoring.engine.learning.folds import folds
from scoring.engine.learning.health_model import HealthModel, quantised

LOG2_C = (-1, 1, 3, 5, 7)
LOG2_GAMMA = (-9, -7, -5, -3, -1, 1)
INNER_FOLDS = 3


class WeightedGrade(ClassifierMixin, BaseEstimator):
    def __init__(self, grading: Grading) -> None:
        self.grading = grading

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.grading.weighted_grade(self.grading.indicator_grades(X))


class GridSVM(ClassifierMixin, BaseEstimator):
    """Takes the smallest C, then the smallest γ, of those most accurate on held-out slopes.

    Its input is each indicator's grade times its combined weight or, without `quantise`, min-max scaled values.
    """

    def __init__(self, grading: Grading, quantise: bool = True, random_state: int = 0) -> None:
        self.grading = grading
        self.quantise = quantise
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        if self.quantise:
            self.weights_ = self._combined_weights(self.grading.indicator_grades(X))
        else:
            self.scaler_ = MinMaxScaler().fit(np.nan_to_num(X))
        inputs = self._inputs(X)
        self.accuracies_ = np.zeros((len(LOG2_C), len(LOG2_GAMMA)))
        for train, test in folds(y, np.arange(len(y)) if groups is None else groups, INNER_FOLDS, self.random_state):
            if len(set(y[train])) > 1:
                self.accuracies_ += _grid_of_hits(inputs[train], y[train], inputs[test], y[test])
        self.accuracies_ /= len(y)
        row, column = np.argwhere(self.accuracies_ == self.accuracies_.max())[0]
        self.best_params_ = {"C": 2.0 ** LOG2_C[row], "gamma": 2.0 ** LOG2_GAMMA[column]}
        self.svm_ = SVC(**self.best_params_).fit(inputs, y)
        self.classes_ = self.svm_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.grading.bounded(self.svm_.predict(self._inputs(X)), self.grading.indicator_grades(X))

    def health_model(self) -> HealthModel:
        """The weight-quantised machine, for scoring."""
        svm = self.svm_
        class_of = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
        coefficients = np.column_stack(
            [
                np.select([class_of == first, class_of == second], [svm.dual_coef_[second - 1], svm.dual_coef_[first]])
                for first, second in combinations(range(len(svm.classes_)), 2)
            ]
        )
        sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns a two-class machine round
        return HealthModel(
            self.weights_,
            np.array(svm.gamma),
            svm.support_vectors_,
            sign * coefficients,
            sign * svm.intercept_,
            svm.classes_,
            np.array(self.grading.codes),
        )

    def _combined_weights(self, grades: np.ndarray) -> np.ndarray:
        """Scaled to a mean of 1, which suits the grid of γ."""
        weights = self.grading.weights / self.grading.weights.sum()
        with suppress(EngineError):  # when a single indicator varies, CRITIC has nothing to say
            weights = combine(weights, critic_weights(grades))
        return weights / weights.mean()

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        if self.quantise:
            return quantised(self.grading.indicator_grades(X), self.weights_)
        return self.scaler_.transform(np.nan_to_num(X))


def _grid_of_hits(inputs: np.ndarray, y: np.ndarray, test_inputs: np.ndarray, test_y: np.ndarray) -> np.ndarray:
    """Test rows graded rightly for each C and γ. Sharing a kernel between the Cs makes it quicker than GridSearchCV."""
    hits = np.empty((len(LOG2_C), len(LOG2_GAMMA)))
    for column, log2_gamma in enumerate(LOG2_GAMMA):
        kernel, test_kernel = (rbf_kernel(rows, inputs, gamma=2.0**log2_gamma) for rows in (inputs, test_inputs))
        for row, log2_c in enumerate(LOG2_C):
            svm = SVC(C=2.0**log2_c, kernel="precomputed").fit(kernel, y)
            hits[row, column] = (svm.predict(test_kernel) == test_y).sum()
    return hits
