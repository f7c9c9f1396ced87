"""The fitted stability model as scoring uses it. It needs numpy alone, and is stored as JSON."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from math import comb

import numpy as np

from scoring.engine.learning.trees import Tree, TreeSum

PARAMETERS = ("unit_weight", "cohesion", "friction_angle", "slope_angle", "height", "ru")
INPUTS = (*PARAMETERS, "fos")

# What each input does to the likelihood as it rises. Unit weight has no worse direction: it loads
# the slope, which the factor accounts for, but dense soil and rock are also the stronger.
DIRECTIONS = (0, -1, -1, 1, 1, 1, -1)
FEATURE_DIRECTIONS = DIRECTIONS + DIRECTIONS[1:]


def inputs(parameters: np.ndarray, fos: np.ndarray) -> np.ndarray:
    """The columns of INPUTS. A factor that could not be found counts as the worst."""
    return np.column_stack([parameters, np.clip(np.nan_to_num(fos, nan=0), 0, 10)])


def evened(table: np.ndarray) -> np.ndarray:
    """Every input but unit weight, with the long-tailed ones as logarithms."""
    _, cohesion, friction, angle, height, ru, fos = table.T
    return np.column_stack([np.log1p(cohesion), friction, angle, np.log(height), ru, np.log(fos + 0.1)])


def features(table: np.ndarray, trends: list[float]) -> np.ndarray:
    """The inputs, then each one less its trend with unit weight: 100 m is high for clay, and low for granite."""
    return np.column_stack([table, evened(table) - table[:, :1] * trends])


def bishop_fos(parameters: np.ndarray, firm_base_depth: float | None = None) -> np.ndarray:
    from scoring.engine.stability.analysis import simple_fos  # numba is slow to import

    return simple_fos(parameters, firm_base_depth=firm_base_depth)


@dataclass(frozen=True)
class StabilityModel:
    trees: list[Tree]
    trends: list[float]
    scale: float  # calibration: the log odds are this times the trees' sum
    threshold: float  # a likelihood above this is flagged
    lowest: list[float]  # the range of each parameter in training
    highest: list[float]
    typical: list[float]  # each parameter's median among the cases

    def likelihood(self, parameters: np.ndarray, fos: np.ndarray) -> np.ndarray:
        """Of failure, 0 to 1, from (n, 6) PARAMETERS and their static Bishop factors; NaN if one is blank."""
        parameters = np.asarray(parameters, dtype=float)
        log_odds = self.scale * self._sum(features(inputs(parameters, fos), self.trends))
        return np.where(np.isnan(parameters).any(axis=1), np.nan, 1 / (1 + np.exp(-log_odds)))

    def in_range(self, parameters: np.ndarray) -> np.ndarray:
        values = np.asarray(parameters, dtype=float)
        return np.logical_and.reduce((values >= self.lowest) & (values <= self.highest), axis=1)

    def contributions(self, parameters: np.ndarray, firm_base_depth: float | None = None) -> tuple[float, np.ndarray]:
        """The typical case's likelihood, and what each of one slope's parameters adds to it.

        These are exact Shapley values. The factor of safety is solved afresh for each mixture of the
        two slopes, so its effect is credited to the parameters behind it.
        """
        count = len(PARAMETERS)
        mixtures = np.arange(2**count)
        own = (mixtures[:, None] >> np.arange(count)) & 1 == 1
        mixed = np.where(own, parameters, self.typical)
        likelihood = self.likelihood(mixed, bishop_fos(mixed, firm_base_depth))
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
        return TreeSum(self.trees, len(FEATURE_DIRECTIONS))
