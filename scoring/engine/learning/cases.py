"""Case histories, and the families of near-duplicates among them."""

from dataclasses import dataclass, fields

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scoring.engine.errors import EngineError, gettext_noop

FEWEST_CASES = 30
FEWEST_FAMILIES = 10  # of each outcome: every fold must have some left to learn from

# Twins differ by no more than either of these, in each parameter but ru.
TWIN_DIFFERENCE = np.array([0.5, 0.3, 0.6, 0.6, 0.1])
TWIN_SHARE = np.array([0, 0.01, 0, 0, 0.01])


@dataclass(frozen=True)
class Cases:
    parameters: np.ndarray  # (n, 6)
    failed: np.ndarray  # 1, 0, or NaN where the outcome is unknown
    reported_fos: np.ndarray  # NaN where there is none
    families: np.ndarray
    locations: np.ndarray

    def __len__(self) -> int:
        return len(self.parameters)

    def where(self, keep: np.ndarray) -> "Cases":
        return Cases(*(getattr(self, field.name)[keep] for field in fields(self)))

    def with_outcome(self) -> "Cases":
        """The cases that a classifier learns from, or a refusal if they are too few."""
        cases = self.where(~np.isnan(self.failed))
        if len(cases) < FEWEST_CASES:
            raise EngineError(
                gettext_noop("Training needs at least %(needed)s cases with an outcome; there are %(found)s."),
                needed=FEWEST_CASES,
                found=len(cases),
            )
        stable, failed = (len(set(cases.families[cases.failed == outcome])) for outcome in (0, 1))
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
        return cases

    def with_fos(self) -> "Cases":
        """The cases that a regression learns from, or a refusal if they are too few."""
        cases = self.where(~np.isnan(self.reported_fos))
        if len(cases) < FEWEST_CASES or len(set(cases.families)) < FEWEST_FAMILIES:
            raise EngineError(
                gettext_noop(
                    "Training needs at least %(needed)s cases with a reported factor of safety, from "
                    "%(needed_slopes)s distinct slopes; there are %(found)s, from %(slopes)s."
                ),
                needed=FEWEST_CASES,
                needed_slopes=FEWEST_FAMILIES,
                found=len(cases),
                slopes=len(set(cases.families)),
            )
        return cases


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
