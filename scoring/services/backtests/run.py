"""Judging slopes as they stood on a past day, and measuring their order."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from scoring.engine.learning.orders import compare_orders, with_usual
from scoring.services.backtests.results import DRAFT, HEIGHT, LIST, SCREENING, Group, Results
from scoring.services.past_state import Past
from scoring.services.rules import load_rules
from scoring.services.runs import CHUNK_SIZE
from scoring.services.training.in_use import models_on
from scoring.verdicts.judge import judge
from slopeasset.tabular.writers import csv_text
from slopes.models import Failure, RuleSet, Slope


class Line(NamedTuple):
    """A slope on the past list."""

    rank: float
    code: str
    risk: int
    failed_later: bool
    failed_before: bool
    screening: float
    height: float | None
    rank_by_draft: float


class PastList(NamedTuple):
    lines: list[Line]  # worst first
    results: Results

    def as_csv(self) -> Iterator[str]:
        rows = ((line.code, place, line.risk, int(line.failed_later)) for place, line in enumerate(self.lines, 1))
        return csv_text(("code", "priority", "risk", "failed_later"), rows)


def backtest(
    slopes: QuerySet[Slope],
    as_of: date,
    until: date,
    rule_set: RuleSet,
    draft: RuleSet | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> PastList:
    """The failures that count are those from `as_of` to `until`, both included."""
    models = models_on(as_of)
    rules, draft_rules = load_rules(rule_set, models), draft and load_rules(draft, models)
    later = Failure.objects.standing().filter(slope__in=slopes, date__range=(as_of, until))
    failed, ids = set(later.values_list("slope", flat=True)), list(slopes.order_by("pk").values_list("pk", flat=True))
    lines, registered_since, undated_ratings, unscored = [], 0, 0, 0
    for start in range(0, len(ids), CHUNK_SIZE):
        states = Past(ids[start : start + CHUNK_SIZE], as_of, as_of).states(as_of)
        verdicts = judge(states, rules)
        for verdict, by_draft in zip(verdicts, judge(states, draft_rules) if draft_rules else verdicts, strict=True):
            slope = verdict.state.slope
            line = Line(
                verdict.rank,
                slope.code,
                verdict.risk,
                failed_later=slope.id in failed,
                failed_before=bool(verdict.state.failures),
                screening=verdict.screening.score,
                height=slope.height,
                rank_by_draft=by_draft.rank,
            )
            lines.append(line)
            unscored += bool(verdict.errors)
            if slope.registered_on >= as_of:
                registered_since += 1
                undated_ratings += bool(slope.prior_likelihood and not slope.prior_rated_on)
        # The last fifth is the intervals.
        progress(0.8 * min(start + CHUNK_SIZE, len(ids)), len(ids))
    lines.sort(key=lambda line: (line.rank, line.code))
    results = Results(
        all=_measured(lines, bool(draft)),
        failed_before=_measured([line for line in lines if line.failed_before], bool(draft)),
        registered_since=registered_since,
        undated_ratings=undated_ratings,
        without_height=sum(line.height is None for line in lines),
        unscored=unscored,
    )
    return PastList(lines, results)


def _measured(lines: list[Line], has_draft: bool) -> Group:
    failed = np.array([line.failed_later for line in lines], dtype=bool)
    group = Group(slopes=len(lines), failed=int(failed.sum()), orders={})
    if failed.any() and not failed.all():
        heights = np.array([line.height for line in lines], dtype=float)
        scores = {LIST: -np.array([line.rank for line in lines])}
        if has_draft:
            scores[DRAFT] = -np.array([line.rank_by_draft for line in lines])
        scores[SCREENING] = np.array([line.screening for line in lines])
        scores[HEIGHT] = with_usual(heights)
        group["orders"] = compare_orders(failed, scores)
    return group
