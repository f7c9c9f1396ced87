"""The papers' BP network: one tanh layer and a linear output, trained by Levenberg-Marquardt.

scikit-learn's network has neither Bayesian regularisation nor a way to give its starting weights.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from scoring.engine.learning.searches import SEARCHES

# Until the fit has taken shape its errors say nothing of the noise, and estimating the penalty
# from them would shrink the network to a constant.
EPOCHS_BEFORE_EVIDENCE = 5
FIRST_PENALTY = 0.01


class Network(BaseEstimator):
    """Minimises squared error + penalty × squared weights, with inputs and output scaled to ±1.

    With `bayesian`, MacKay's evidence rule sets the penalty (his α/β) at each epoch; without, it is 0.
    `start` names the search that finds the starting weights.
    """

    def __init__(
        self, hidden: int = 15, start: str = "random", bayesian: bool = True, epochs: int = 100, random_state: int = 0
    ) -> None:
        self.hidden = hidden
        self.start = start
        self.bayesian = bayesian
        self.epochs = epochs
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.scaler_ = MinMaxScaler((-1, 1)).fit(X)
        self.middle_, self.half_range_ = (y.max() + y.min()) / 2, (y.max() - y.min()) / 2 or 1.0
        inputs, target = self._inputs(X), (y - self.middle_) / self.half_range_
        start = SEARCHES[self.start](
            lambda many: ((self._forward(many, inputs)[0] - target) ** 2).mean(axis=-1),
            self.hidden * (inputs.shape[1] + 1) + 1,
            np.random.default_rng(self.random_state),
        )
        self.weights_ = self._descend(start, inputs, target)
        return self

    def output(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        inputs = self._inputs(validate_data(self, X, reset=False))
        return self.middle_ + self.half_range_ * self._forward(self.weights_, inputs)[0]

    def formula(self, names: Sequence[str]) -> str:
        """The network as lines of arithmetic, from the named inputs in their own units to its output K."""
        into, out_of, bias = self._layers(self.weights_)
        scales = zip(names, self.scaler_.scale_, self.scaler_.min_, strict=True)
        lines = [f"x{i} = {scale:.10g}*{name} {shift:+.10g}" for i, (name, scale, shift) in enumerate(scales, 1)]
        lines += [f"h{j} = tanh({_sum(unit[-1], unit[:-1], 'x')})" for j, unit in enumerate(into.T, 1)]
        lines.append(f"K = {_sum(self.middle_ + self.half_range_ * bias[0], self.half_range_ * out_of, 'h')}")
        return "\n".join(lines)

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.scaler_.transform(X), np.ones(len(X))])

    def _layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weights into the hidden layer, out of it, and the output's bias, of one network or a population."""
        into, out_of, bias = np.split(weights, [-self.hidden - 1, -1], axis=-1)
        return into.reshape(*weights.shape[:-1], -1, self.hidden), out_of, bias

    def _forward(self, weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        into, out_of, bias = self._layers(weights)
        hidden = np.tanh(inputs @ into)
        return (hidden @ out_of[..., None])[..., 0] + bias, hidden

    def _jacobian(self, weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        hidden = self._forward(weights, inputs)[1]
        into = inputs[:, :, None] * ((1 - hidden**2) * self._layers(weights)[1])[:, None, :]
        return np.column_stack([into.reshape(len(inputs), -1), hidden, np.ones(len(inputs))])

    def _descend(self, weights: np.ndarray, inputs: np.ndarray, target: np.ndarray) -> np.ndarray:
        damping, penalty = 0.005, FIRST_PENALTY if self.bayesian else 0.0
        identity = np.eye(len(weights))
        errors = self._forward(weights, inputs)[0] - target
        for epoch in range(self.epochs):
            jacobian = self._jacobian(weights, inputs)
            curvature = jacobian.T @ jacobian
            if self.bayesian and epoch >= EPOCHS_BEFORE_EVIDENCE:
                effective = len(weights) - penalty * np.linalg.inv(curvature + penalty * identity).trace()
                noise = errors @ errors / max(len(target) - effective, 1)
                penalty = np.clip(noise * effective / (weights @ weights), 1e-6, 1e6)
            cost = errors @ errors + penalty * weights @ weights
            gradient = jacobian.T @ errors + penalty * weights
            while True:
                trial = weights - np.linalg.solve(curvature + (penalty + damping) * identity, gradient)
                errors = self._forward(trial, inputs)[0] - target
                if errors @ errors + penalty * trial @ trial < cost:
                    break
                damping *= 10
                if damping > 1e10:  # no step helps
                    return weights
            weights, damping = trial, max(damping / 10, 1e-8)
            if (errors**2).mean() < 1e-6:
                break
        return weights


class NetworkRegressor(RegressorMixin, Network):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        return self._fit(*validate_data(self, X, y, y_numeric=True))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.output(X)


class NetworkClassifier(ClassifierMixin, Network):
    """Learns 0 and 1 for the two classes, and rounds its output."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X, y = validate_data(self, X, y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return self._fit(X, labels.astype(float))

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.output(X) - 0.5

    def predict(self, X: np.ndarray) -> np.ndarray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]


def _sum(constant: float, coefficients: np.ndarray, letter: str) -> str:
    return " ".join([f"{constant:.10g}", *(f"{c:+.10g}*{letter}{i}" for i, c in enumerate(coefficients, 1))])
