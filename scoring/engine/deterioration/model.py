"""A fit as it is stored, which is plain JSON, and what it says of one slope."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import orjson

from scoring.engine.deterioration.chain import GRADES, transition_matrix
from scoring.engine.deterioration.fit import Fit
from scoring.engine.deterioration.hidden_chain import WORSENING, true_grades
from scoring.engine.deterioration.rates import Rates

FORMAT = 1
DECIMALS = 4
NEEDS_REPAIR = slice(2, GRADES)  # C and D


class DeteriorationModel(NamedTuple):
    kinds: list[str]
    fit: Fit

    def to_bytes(self) -> bytes:
        arrays = {name: array.round(DECIMALS).tolist() for name, array in self.fit._asdict().items()}
        return orjson.dumps({"format": FORMAT, "kinds": self.kinds, **arrays})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stored = orjson.loads(data)
        return cls(stored["kinds"], Fit(*(np.array(stored[name]) for name in Fit._fields)))

    def rates(self, kind: str) -> Rates:
        row = self.kinds.index(kind)
        best, draws = np.exp(self.fit.parameters[row, WORSENING]), np.exp(self.fit.draws[row, :, WORSENING])
        return Rates(best, draws, float(self.fit.assumed[row]))

    def true_grades(self, kind: str, read: int) -> np.ndarray:
        """A row for the best fit, and then one for each draw. A slope may be worse than it was read, never better."""
        row = self.kinds.index(kind)
        chances = true_grades(np.vstack([self.fit.parameters[row], self.fit.draws[row]]), read)
        return chances @ np.eye(GRADES)[np.maximum(np.arange(GRADES), read)]


def repair_chances(rates: Rates, grades: np.ndarray, years: Sequence[float]) -> np.ndarray:
    """The chance of C or D so many years after having these chances of each grade, with no works.

    It has a row for the best rates, and then one for each draw. So may `grades`.
    """
    matrices = transition_matrix(np.vstack([rates.rates, rates.draws])[:, None], years)
    return (grades[..., None, :] * matrices[..., NEEDS_REPAIR].sum(axis=-1)).sum(axis=-1)
