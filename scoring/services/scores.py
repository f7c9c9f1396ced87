"""Scoring a batch of slopes and writing what changed: scores, their history, and flags."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from inspections.engine.grades import LETTERS
from scoring.models import Basis, Flag, Score, ScoreChange
from scoring.services.basis import current_basis
from scoring.services.flag_changes import FlagChanges
from scoring.services.rules import load_rules
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.judge import judge
from scoring.verdicts.reasons import to_store
from scoring.verdicts.stability import LIKELIHOOD_OF_STATE
from scoring.verdicts.state import SlopeFacts
from scoring.verdicts.verdict import Verdict
from slopeasset.common import bulk
from slopes.models import Slope

TRIES = 3


class Headline(NamedTuple):
    """The part of a score whose change is worth a row of history."""

    fos: float | None
    seismic_fos: float | None
    required_fos: float
    stability_state: str
    health_grade: str
    partial: bool
    likelihood: int
    consequence: int
    risk: int
    tier: int
    needs_measures: bool
    needs_assessment: bool


RESULT_COLUMNS = (*Headline._fields, "slope_id", "failure_likelihood", "reasons", "inspection_id")
SCORE_COLUMNS = (*RESULT_COLUMNS, "slope_revision", "recheck_on", "visit_due_on", "likelihood_left", "rank", "code")


@dataclass
class Outcome:
    changed: int = 0
    errors: dict[int, str] = field(default_factory=dict)  # by slope id


def score_slopes(slope_ids: Collection[int]) -> Outcome:
    """Score and store. Safe to repeat, and to run beside other scoring of the same slopes."""
    outcome = Outcome()
    for _ in range(TRIES):
        if not slope_ids:
            break
        slope_ids = _score_once(slope_ids, outcome)
    # A slope that changed on every try is left out of date, so its own re-score or the sweep takes it.
    return outcome


def _score_once(slope_ids: Collection[int], outcome: Outcome) -> list[int]:
    """Returns the slopes that somebody changed or scored meanwhile, for which nothing was written."""
    basis, now = current_basis(), timezone.now()
    scored_at = _when_scored(slope_ids)
    states = load_state(slope_ids, timezone.localdate(now))
    slopes = [state.slope for state in states]
    rules = load_rules(basis.rule_set, models_in_use())
    verdicts = judge([state for state in states if not state.slope.retired], rules)
    previous = Score.objects.filter(pk__in=bulk.among(scored_at)).order_by().values_list("pk", *Headline._fields)
    before = {pk: Headline._make(headline) for pk, *headline in previous}
    writes = _Writes(verdicts, before, now)

    with transaction.atomic():
        if overtaken := _overtaken(slopes, scored_at, basis):
            writes = _Writes([verdict for verdict in verdicts if verdict.state.slope.id not in overtaken], before, now)
        writes.store(basis)
        if retired := [slope.id for slope in slopes if slope.retired and slope.id not in overtaken]:
            _withdraw(retired, now)
    outcome.changed += len(writes.history)
    outcome.errors |= writes.errors
    return sorted(overtaken)


def _when_scored(slope_ids: Collection[int]) -> dict[int, datetime]:
    return dict(Score.objects.filter(pk__in=bulk.among(slope_ids)).order_by().values_list("pk", "scored_at"))


def _overtaken(slopes: list[SlopeFacts], scored_at: dict[int, datetime], basis: Basis) -> set[int]:
    """Lock the slopes, and find those whose verdict is no longer the newest."""
    ids = [slope.id for slope in slopes]
    locked = Slope.objects.filter(pk__in=bulk.among(ids)).order_by("pk").select_for_update(no_key=True)
    revisions = dict(locked.values_list("pk", "revision"))
    if current_basis() != basis:
        return set(ids)
    scored_since = _when_scored(ids)
    return {
        slope.id
        for slope in slopes
        if revisions[slope.id] != slope.revision or scored_since.get(slope.id) != scored_at.get(slope.id)
    }


class _Writes:
    """The rows for a batch, made before the transaction opens so that it stays short."""

    def __init__(self, verdicts: list[Verdict], before: dict[int, Headline], now: datetime) -> None:
        self.now, today = now, timezone.localdate(now)
        self.scores: list[tuple[object, ...]] = []
        self.history: list[tuple[object, ...]] = []
        self.flags = FlagChanges(now)
        self.errors: dict[int, str] = {}
        for verdict in verdicts:
            slope, headline = verdict.state.slope, _headline(verdict)
            result = (
                *headline,
                slope.id,
                verdict.stability.failure_likelihood,
                bulk.as_json(to_store(verdict.reasons)),
                verdict.health.inspection_id,
            )
            earlier = before.get(slope.id)
            worsened = headline != earlier and _worsened(earlier, headline)
            if headline != earlier:
                self.history.append((*result, worsened))
            recheck_on = _earliest(verdict.stability.recheck_on, self.flags.reconcile(verdict))
            if verdict.needs_assessment and (errors := verdict.errors):
                # Every run tries it again, and so reports it again, until its record is corrected.
                self.errors[slope.id], recheck_on = "; ".join(errors), today
            self.scores.append(
                (
                    *result,
                    slope.revision,
                    recheck_on,
                    verdict.visit_due_on,
                    verdict.likelihood_left,
                    verdict.rank,
                    slope.code,
                )
            )

    def store(self, basis: Basis) -> None:
        bulk.upsert(Score, SCORE_COLUMNS, self.scores, ["slope_id"], basis_id=basis.pk, scored_at=self.now)
        bulk.insert(ScoreChange, (*RESULT_COLUMNS, "worsened"), self.history, basis_id=basis.pk, scored_at=self.now)
        self.flags.store()


def _headline(verdict: Verdict) -> Headline:
    return Headline(
        verdict.stability.fos,
        verdict.stability.seismic_fos,
        verdict.stability.required,
        verdict.stability_state.value,
        LETTERS[verdict.health.grade],
        verdict.health.partial,
        verdict.likelihood,
        verdict.consequence,
        verdict.risk,
        verdict.tier.value,
        verdict.needs_measures,
        verdict.needs_assessment,
    )


def _worsened(before: Headline | None, now: Headline) -> bool:
    if before is None:
        return now.needs_measures
    return (
        now.risk > before.risk
        or now.tier < before.tier
        or now.health_grade > (before.health_grade or "A")
        or LIKELIHOOD_OF_STATE[now.stability_state] > LIKELIHOOD_OF_STATE[before.stability_state]
    )


def _earliest(one: date | None, other: date | None) -> date | None:
    return min(one, other) if one and other else one or other


def _withdraw(slope_ids: list[int], now: datetime) -> None:
    Score.objects.filter(pk__in=bulk.among(slope_ids)).delete()
    Flag.objects.filter(slope__in=bulk.among(slope_ids), cleared_at=None).update(
        status=Flag.Status.WITHDRAWN, cleared_at=now
    )
