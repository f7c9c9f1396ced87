"""The fitted stability model as scoring uses it. It needs numpy alone, and is stored as JSON."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from math import comb
from pathlib import Path

import numpy as np

from scoring.engine.learning.trees import Tree, TreeSum

STARTER_FILE = Path(__file__).with_name("starter.json")
PARAMETERS = ("unit_weight", "cohesion", "friction_angle", "slope_angle", "height", "ru")

# What each feature does to the likelihood as it rises. Every derived feature moves the right way
# with every parameter in it, so the whole model is monotone. A heavier material is neither worse
# nor better in itself: it loads the slope, but dense soil and rock are the stronger.
DIRECTIONS = {
    "unit_weight": 0,
    "cohesion": -1,
    "friction_angle": -1,
    "slope_angle": 1,
    "height": 1,
    "ru": 1,
    "log_fos": -1,
    "cohesion_ratio": -1,
    "friction_ratio": -1,
}


def features(parameters: np.ndarray, fos: np.ndarray) -> np.ndarray:
    """The columns of DIRECTIONS. A factor that could not be found counts as the worst."""
    weight, cohesion, friction, angle, height, ru = parameters.T
    log_fos = np.log(np.clip(np.nan_to_num(fos, nan=0), 0.2, 5))
    friction_ratio = (1 - ru) * np.tan(np.radians(friction)) / np.tan(np.radians(np.maximum(angle, 1)))
    return np.column_stack([parameters, log_fos, cohesion / (weight * height), friction_ratio])


def bishop_fos(parameters: np.ndarray) -> np.ndarray:
    from scoring.engine.stability.solver import simple_fos  # numba is slow to import

    return simple_fos(np.ascontiguousarray(parameters, dtype=float))


@dataclass(frozen=True)
class StabilityModel:
    trees: list[Tree]
    scale: float  # calibration: log odds = scale × the trees' sum + offset
    offset: float
    threshold: float  # a likelihood above this is flagged
    lowest: list[float]  # the range of each parameter in training
    highest: list[float]
    typical: list[float]  # each parameter's median among the cases

    def likelihood(self, parameters: np.ndarray, fos: np.ndarray) -> np.ndarray:
        """Of failure, 0 to 1, from (n, 6) PARAMETERS and their static Bishop factors; NaN if one is blank."""
        parameters = np.asarray(parameters, dtype=float)
        log_odds = self.scale * self._sum(features(parameters, fos)) + self.offset
        return np.where(np.isnan(parameters).any(axis=1), np.nan, 1 / (1 + np.exp(-log_odds)))

    def in_range(self, parameters: np.ndarray) -> np.ndarray:
        values = np.asarray(parameters, dtype=float)
        return ((values >= self.lowest) & (values <= self.highest)).all(axis=1)

    def contributions(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The typical case's likelihood, and what each of one slope's parameters adds to it.

        These are exact Shapley values. The factor of safety is solved afresh for each mixture of the
        two slopes, so its effect is credited to the parameters behind it.
        """
        count = len(PARAMETERS)
        mixtures = np.arange(2**count)
        own = (mixtures[:, None] >> np.arange(count)) & 1 == 1
        mixed = np.where(own, parameters, self.typical)
        likelihood = self.likelihood(mixed, bishop_fos(mixed))
        share = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
        added = np.empty(count)
        for index in range(count):
            without = mixtures[~own[:, index]]
            added[index] = share[own[without].sum(axis=1)] @ (likelihood[without + 2**index] - likelihood[without])
        return float(likelihood[0]), added

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "StabilityModel":
        return cls(**json.loads(data))

    @cached_property
    def _sum(self) -> TreeSum:
        return TreeSum(self.trees, len(DIRECTIONS))
