"""Case histories, and the families of near-duplicates among them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.learning.catalogue import FEWEST_CASES

FEWEST_FAMILIES = 10  # of each outcome: every fold must have some left to learn from
FEWEST_OF_A_GRADE = 5  # slopes

# Twins differ by no more than either of these, in each parameter but ru.
TWIN_DIFFERENCE = np.array([0.5, 0.3, 0.6, 0.6, 0.1])
TWIN_SHARE = np.array([0, 0.01, 0, 0, 0.01])


class Samples(NamedTuple):
    """What one kind of model learns from. Rows of one group are never split between training and test."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    def where(self, keep: np.ndarray) -> "Samples":
        return Samples(*(column[keep] for column in self))


@dataclass(frozen=True)
class Cases:
    parameters: np.ndarray  # (n, 6)
    failed: np.ndarray  # 1, 0, or NaN where the outcome is unknown
    reported_fos: np.ndarray  # NaN where there is none
    families: np.ndarray

    def outcomes(self) -> Samples:
        """What a classifier learns from, or a refusal if it is too little."""
        known = ~np.isnan(self.failed)
        samples = Samples(self.parameters[known], self.failed[known].astype(int), self.families[known])
        if len(samples.y) < FEWEST_CASES:
            raise EngineError(
                gettext_noop("Training needs at least %(needed)s cases with an outcome; there are %(found)s."),
                needed=FEWEST_CASES,
                found=len(samples.y),
            )
        stable, failed = (len(set(samples.groups[samples.y == outcome])) for outcome in (0, 1))
        if min(stable, failed) < FEWEST_FAMILIES:
            raise EngineError(
                gettext_noop(
                    "Training needs both stable and failed cases, at least %(needed)s distinct slopes of "
                    "each; there are %(stable)s stable and %(failed)s failed."
                ),
                needed=FEWEST_FAMILIES,
                stable=stable,
                failed=failed,
            )
        return samples

    def factors(self) -> Samples:
        """What a regression learns from, or a refusal if it is too little."""
        samples = Samples(self.parameters, self.reported_fos, self.families).where(~np.isnan(self.reported_fos))
        _require_enough(
            samples,
            gettext_noop(
                "Training needs at least %(needed)s cases with a reported factor of safety, from "
                "%(needed_slopes)s distinct slopes; there are %(found)s, from %(slopes)s."
            ),
        )
        return samples


def require_confirmed_grades(samples: Samples) -> None:
    _require_enough(
        samples,
        gettext_noop(
            "Training needs at least %(needed)s approved inspections with a confirmed grade, from "
            "%(needed_slopes)s slopes; there are %(found)s, from %(slopes)s."
        ),
    )
    common = [grade for grade in set(samples.y) if len(set(samples.groups[samples.y == grade])) >= FEWEST_OF_A_GRADE]
    if len(common) < 2:
        raise EngineError(
            gettext_noop("Training needs at least two different confirmed grades, each on %(needed)s slopes or more."),
            needed=FEWEST_OF_A_GRADE,
        )


def _require_enough(samples: Samples, refusal: str) -> None:
    found, slopes = len(samples.y), len(set(samples.groups))
    if found < FEWEST_CASES or slopes < FEWEST_FAMILIES:
        raise EngineError(refusal, needed=FEWEST_CASES, needed_slopes=FEWEST_FAMILIES, found=found, slopes=slopes)


def find_families(parameters: np.ndarray, given: list[str] | None = None) -> np.ndarray:
    """Number the families: twins, and cases given the same family name, linked transitively.

    Twins are linked even when their names differ, as they do when two files hold the same slope.
    """
    values, twin_of = np.unique(parameters[:, : len(TWIN_SHARE)], axis=0, return_inverse=True)
    widest = np.maximum(TWIN_DIFFERENCE, TWIN_SHARE * values.max(axis=0, initial=0))
    a, b = KDTree(values / widest).query_pairs(1 + 1e-6, p=np.inf, output_type="ndarray").T
    allowed = np.maximum(TWIN_DIFFERENCE, TWIN_SHARE * np.maximum(values[a], values[b]))
    twins = (np.abs(values[a] - values[b]) <= allowed + 1e-9).all(axis=1)
    links = list(zip(a[twins], b[twins], strict=True))
    first_named: dict[str, int] = {}
    links += [(first_named.setdefault(name, twin_of[i]), twin_of[i]) for i, name in enumerate(given or []) if name]
    ends = np.array(links, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(values), len(values)))
    return connected_components(graph, directed=False)[1][twin_of]
