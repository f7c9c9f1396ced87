"""The fitted GS-SVM as scoring uses it. It needs numpy alone, and is stored as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from scoring.engine.health.grading import FIRST_RELEASE_CODES

ROWS_AT_ONCE = 512


def quantised(grades: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Indicator grades times their weights. Works that are absent show no defect."""
    return np.nan_to_num(grades, nan=1) * weights


@dataclass(frozen=True, eq=False)
class HealthModel:
    """A radial-kernel machine in which each pair of grades has one vote."""

    weights: np.ndarray
    gamma: np.ndarray
    vectors: np.ndarray
    coefficients: np.ndarray  # (vectors, pairs of classes); a positive sum is a vote for the first of the pair
    intercepts: np.ndarray
    classes: np.ndarray
    codes: np.ndarray  # of the items that it was fitted to

    def predict_by_code(self, grades: np.ndarray, codes: Sequence[str]) -> np.ndarray:
        """From the grades of today's items. One that has left the checklist is absent, and a new one is passed over."""
        columns, absent = dict(zip(codes, grades.T, strict=True)), np.full(len(grades), np.nan)
        return self.predict(np.column_stack([columns.get(code, absent) for code in self.codes.tolist()]))

    def predict(self, grades: np.ndarray) -> np.ndarray:
        """Grades of 1 to 4 from the grades of its own items, with NaN for an absent one."""
        inputs = quantised(np.asarray(grades, dtype=float), self.weights)
        first, second = np.array(list(combinations(range(len(self.classes)), 2))).T
        winners = np.empty((len(inputs), len(first)), dtype=int)
        lengths = (self.vectors**2).sum(axis=1)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            part = inputs[start : start + ROWS_AT_ONCE]
            distances = (part**2).sum(axis=1, keepdims=True) + lengths - 2 * part @ self.vectors.T
            decisions = np.exp(-self.gamma * distances) @ self.coefficients + self.intercepts
            winners[start : start + ROWS_AT_ONCE] = np.where(decisions > 0, first, second)
        votes = (winners[:, :, None] == np.arange(len(self.classes))).sum(axis=1)
        return self.classes[votes.argmax(axis=1)]

    def to_bytes(self) -> bytes:
        return json.dumps({name: array.tolist() for name, array in vars(self).items()}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "HealthModel":
        stored = {"codes": FIRST_RELEASE_CODES} | json.loads(data)
        return cls(**{name: np.array(values) for name, values in stored.items()})
