"""Screening a batch of slopes from what can be seen: the register, the checklist and past failures."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from inspections.checklist import NOT_PRESENT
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
    blanked: Mapping[str, float] = {}  # as in SlopeState


class Screening(NamedTuple):
    score: float
    best: float
    worst: float
    likelihood: int
    kind: Kind  # as which it was scored
    worst_item: str
    widest_item: str  # the item to find out next, or blank if none need be
    is_anything_known: bool

    @property
    def is_provisional(self) -> bool:
        return bool(self.widest_item)


def screen(batch: Sequence[Seen], rules: ScreeningRules) -> list[Screening]:
    """A slope of unknown ground or type is screened as each kind that it might be, and the worst counts."""
    values, blanked = values_of(batch, rules.criteria), blanked_of(batch, rules.criteria)
    by_kinds: dict[tuple[Kind, ...], list[int]] = {}
    for index, seen in enumerate(batch):
        by_kinds.setdefault(kinds_of(seen.slope.material, seen.slope.slope_type), []).append(index)
    found: dict[int, Screening] = {}
    for kinds, indexes in by_kinds.items():
        found.update(zip(indexes, _screen_as(kinds, values[indexes], blanked[indexes], rules), strict=True))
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

    values = np.array([column(criterion.source) for criterion in criteria], dtype=float).T
    # Another visit would tell no more of what is not present, so it gets the points of an unknown without being one.
    return np.where(values == NOT_PRESENT, [criterion.value_of_unknown for criterion in criteria], values)


def blanked_of(batch: Sequence[Seen], criteria: Sequence[Criterion]) -> np.ndarray:
    blanked = np.full((len(batch), len(criteria)), np.nan)
    for row, seen in enumerate(batch):
        if seen.blanked:
            blanked[row] = [seen.blanked.get(criterion.source, np.nan) for criterion in criteria]
    return blanked


def _screen_as(
    kinds: Sequence[Kind], values: np.ndarray, blanked: np.ndarray, rules: ScreeningRules
) -> list[Screening]:
    as_each = [score_items(rules.criteria, values, blanked, kind) for kind in kinds]
    counted, best, worst, shown = (
        np.array([getattr(scores, name).mean(axis=1) for scores in as_each]).round(2)
        for name in ("counted", "best", "worst", "shown")
    )
    widest_item = np.full(len(values), "", dtype=object)
    worst_item, governing = widest_item.copy(), counted.argmax(axis=0)
    for number, scores in enumerate(as_each):
        names, governs = np.array(scores.items), governing == number
        widths = (scores.worst - scores.best) * [item not in rules.items_of_record for item in scores.items]
        # What is unknown of any kind that it might be leaves it provisional.
        is_open = widths.any(axis=1) & (governs | (widest_item == ""))
        widest_item[is_open] = names[widths.argmax(axis=1)[is_open]].tolist()
        worst_item[governs] = names[scores.shown.argmax(axis=1)[governs]].tolist()
    score, best, worst, shown = (means.max(axis=0) for means in (counted, best, worst, shown))
    likelihood, at_least = (1 + np.searchsorted(rules.likelihood_from, one, side="right") for one in (score, shown))
    # Guesses give neither the lowest likelihood nor the highest. What is known may still give the highest.
    guessed = np.maximum(likelihood.clip(*PROVISIONAL_LIKELIHOODS), at_least)
    likelihood = np.where((widest_item == "") & (best == worst), likelihood, guessed)
    is_of_record = np.array([criterion.source == ScreeningSource.FAILURES for criterion in rules.criteria])
    is_known = np.where(is_of_record, values > 0, ~np.isnan(np.fmax(values, blanked)))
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
