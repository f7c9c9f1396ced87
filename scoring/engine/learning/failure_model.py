"""The model of an agency's own failures, as scoring uses it: numpy alone, stored as JSON."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from scoring.engine.learning.trees import Tree, TreeSum

FORMAT = 1


@dataclass(frozen=True)
class FailureModel:
    """Every input rises as things get worse, and a rise never lowers the chance."""

    inputs: list[str]
    if_missing: list[float]  # what a missing value counts as
    typical: list[float]
    trees: list[Tree]
    scale: float  # these two calibrate the trees' sum as log odds
    offset: float

    @cached_property
    def _sum(self) -> TreeSum:
        return TreeSum(self.trees, len(self.inputs))

    def chances(self, table: np.ndarray) -> np.ndarray:
        """Of a failure within a year. The table has a column for each input, with NaN where it is missing."""
        log_odds = self.scale * self._sum(np.where(np.isnan(table), self.if_missing, table)) + self.offset
        return 1 / (1 + np.exp(-log_odds))

    def effects(self, row: np.ndarray) -> np.ndarray:
        """For each input, how many times the slope's chance is what it would be if that input were typical."""
        one_made_typical = np.where(np.eye(len(row), dtype=bool), self.typical, row)
        return self.chances(row[None]) / self.chances(one_made_typical)

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT} | asdict(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stored = json.loads(data)
        del stored["format"]
        return cls(**stored)
