"""Screening a batch of slopes from what can be seen: the register, the checklist and past failures."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from scoring.choices import ScreeningSource
from scoring.engine.screening.scale import Criterion, Kind, score_items
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.rules import ScreeningRules
from scoring.verdicts.state import SlopeFacts
from slopes.choices import WITH_ROCK, Material, SlopeType

PROVISIONAL_LIKELIHOODS = (2, 4)


class Seen(NamedTuple):
    slope: SlopeFacts
    checklist: Mapping[str, float]  # the values that count now, by code
    failures_a_year: float


class Screening(NamedTuple):
    score: float
    best: float
    worst: float
    likelihood: int
    kind: Kind  # as which it was scored
    worst_item: str
    widest_item: str  # the item to find out next, or blank if none is unknown
    is_anything_known: bool

    @property
    def is_provisional(self) -> bool:
        return bool(self.widest_item)


def screen(batch: Sequence[Seen], rules: ScreeningRules) -> list[Screening]:
    """A slope of unknown ground or type is screened as each kind that it might be, and the worst counts."""
    values = values_of(batch, rules.criteria)
    by_kinds: dict[tuple[Kind, ...], list[int]] = {}
    for index, seen in enumerate(batch):
        by_kinds.setdefault(kinds_of(seen.slope.material, seen.slope.slope_type), []).append(index)
    found: dict[int, Screening] = {}
    for kinds, indexes in by_kinds.items():
        found.update(zip(indexes, _screen_as(kinds, values[indexes], rules), strict=True))
    return [found[index] for index in range(len(batch))]


@cache
def kinds_of(material: str, slope_type: str) -> tuple[Kind, ...]:
    materials = [material] if material else [Material.SOIL, Material.ROCK, Material.MIXED]
    walls = [slope_type == SlopeType.WALL] if slope_type else [False, True]
    return tuple(Kind(one != Material.ROCK, one in WITH_ROCK, is_wall) for one, is_wall in product(materials, walls))


def values_of(batch: Sequence[Seen], criteria: Sequence[Criterion]) -> np.ndarray:
    slopes = [at_its_worst(seen.slope) for seen in batch]

    def column(source: str) -> list[float | None]:
        if source == ScreeningSource.FAILURES:
            return [seen.failures_a_year for seen in batch]
        if source in ScreeningSource.values:
            return [getattr(slope, source) for slope in slopes]
        return [seen.checklist.get(source) for seen in batch]

    return np.array([column(criterion.source) for criterion in criteria], dtype=float).T


def _screen_as(kinds: Sequence[Kind], values: np.ndarray, rules: ScreeningRules) -> list[Screening]:
    as_each = [score_items(rules.criteria, values, kind) for kind in kinds]
    counted, best, worst = (
        np.array([getattr(scores, name).mean(axis=1) for scores in as_each]).round(2)
        for name in ("counted", "best", "worst")
    )
    widest_item = np.full(len(values), "", dtype=object)
    worst_item, governing = widest_item.copy(), counted.argmax(axis=0)
    for number, scores in enumerate(as_each):
        names, widths, governs = np.array(scores.items), scores.worst - scores.best, governing == number
        # What is unknown of any kind that it might be leaves it provisional.
        is_open = widths.any(axis=1) & (governs | (widest_item == ""))
        widest_item[is_open] = names[widths.argmax(axis=1)[is_open]].tolist()
        worst_item[governs] = names[scores.best.argmax(axis=1)[governs]].tolist()
    score, best, worst = (means.max(axis=0) for means in (counted, best, worst))
    likelihood, at_best = (1 + np.searchsorted(rules.likelihood_from, one, side="right") for one in (score, best))
    # Guesses give neither the lowest likelihood nor the highest. What is known may still give the highest.
    provisional = np.maximum(likelihood.clip(*PROVISIONAL_LIKELIHOODS), at_best)
    likelihood = np.where(widest_item == "", likelihood, provisional)
    is_of_record = np.array([criterion.source == ScreeningSource.FAILURES for criterion in rules.criteria])
    is_known = np.where(is_of_record, values > 0, ~np.isnan(values))
    return list(
        map(
            Screening,
            *(column.tolist() for column in (score, best, worst, likelihood)),
            (kinds[number] for number in governing),
            worst_item,
            widest_item,
            (is_known.sum(axis=1) > 0).tolist(),
        )
    )
