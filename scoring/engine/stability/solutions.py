"""Results kept under a digest of their inputs and of the solver's version, so that nothing is solved twice."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from scoring.engine.stability.analysis import by_mechanism, simple_fos
from scoring.engine.stability.method import Analysis, Caveat, Mechanism, Method, Slip
from scoring.engine.stability.section import Circle, Section

Stored = dict[str, Any]  # an analysis, as JSON


@cache
def solver_version() -> str:
    """Changes with any file of the solver, so that nobody has to remember to raise it."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def digest_of(*inputs: object) -> str:
    return hashlib.blake2b(repr((solver_version(), inputs)).encode(), digest_size=20).hexdigest()


class Solutions:
    """One slope's results. Those that are `used` are the ones worth storing for next time."""

    def __init__(self, stored: Mapping[str, list[Stored]] | None = None) -> None:
        self.stored = stored or {}
        self.used: dict[str, list[Stored]] = {}

    def solve(self, section: Section, methods: tuple[Method, ...]) -> list[Analysis]:
        """The lowest factor of each mechanism. The section is shaken if it has a kh."""
        # As JSON, which is quicker to write than a section's repr.
        digest = digest_of(orjson.dumps(section, option=orjson.OPT_SERIALIZE_NUMPY), len(methods))
        found = self.used.get(digest, self.stored.get(digest))
        if found is None:
            found = list(map(_to_store, by_mechanism(section, bool(section.kh), methods).values()))
        self.used[digest] = found
        return list(map(_read, found))


class SimpleSolutions:
    """The same for a batch of six-parameter slopes, whose results are bare factors. Each list has an item a slope."""

    def __init__(self, stored: Sequence[Mapping[str, float | None]]) -> None:
        self.stored = stored
        self.used: list[dict[str, float]] = [{} for _slope in stored]

    def solve(self, slopes: list[int], inputs: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each of these slopes, `inputs` has a row of the six parameters, kh and the firm base's depth."""
        version = solver_version().encode()
        digests = [hashlib.blake2b(version + row.tobytes(), digest_size=12).hexdigest() for row in inputs]
        # A failed search is stored as null, and so is tried again.
        factors = np.array([self.stored[at].get(digest) for at, digest in zip(slopes, digests, strict=True)], float)
        if len(new := inputs[np.isnan(factors)]):
            factors[np.isnan(factors)] = simple_fos(new[:, :6], new[:, 6], new[:, 7])
        for at, digest, fos in zip(slopes, digests, factors.tolist(), strict=True):
            self.used[at][digest] = fos
        return factors


def _to_store(analysis: Analysis) -> Stored:
    # The factor is text because JSON has no number for a failed search.
    warnings = sorted(each.name for each in analysis.warnings)
    return asdict(analysis) | {"fos": str(float(analysis.fos)), "warnings": warnings}


def _read(stored: Stored) -> Analysis:
    revived: Stored = {
        "fos": float(stored["fos"]),
        "slip": stored["slip"] and _read_slip(stored["slip"]),
        "warnings": frozenset(Caveat[name] for name in stored["warnings"]),
        "mechanism": Mechanism(stored["mechanism"]),
        "parts": tuple(stored["parts"]),
    }
    return Analysis(**stored | revived)


def _read_slip(stored: Stored) -> Slip:
    revived: Stored = {
        "circle": stored["circle"] and Circle(**stored["circle"]),
        "entry": tuple(stored["entry"]),
        "exit": tuple(stored["exit"]),
        "polyline": stored["polyline"] and tuple(map(tuple, stored["polyline"])),
    }
    return Slip(**stored | revived)
