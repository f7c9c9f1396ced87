"""Scoring a batch of slopes and writing what changed: scores, their history, and flags."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import orjson
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from inspections.engine.grades import LETTERS
from scoring.choices import Evidence, Tier
from scoring.models import Basis, Flag, Score, ScoreChange, Solution
from scoring.services.basis import current_basis
from scoring.services.flag_changes import FlagChanges
from scoring.services.history import SNAPSHOT_COLUMNS
from scoring.services.judging import judge_stored
from scoring.services.rules import load_rules
from scoring.services.state import VisitsJudged, load_state
from scoring.services.training.in_use import models_in_use
from scoring.signals import slopes_scored
from scoring.verdicts.reasons import Code, to_store
from scoring.verdicts.state import SlopeFacts
from scoring.verdicts.verdict import Verdict
from scoring.worsening import Aspect, Snapshot, differs, has_worsened, occasion_of, slipped
from slopeasset.common import bulk
from slopes.models import Slope

TRIES = 3
# Parameters and past failures that a slope gains within this time of being registered are part of its first import.
FIRST_IMPORT_LASTS = timedelta(days=7)
PAST_FAILURES = (Code.PAST_FAILURE, Code.HISTORY)

LIKELIHOODS_AHEAD = ("likelihood_left", "likelihood_if_sound", "likelihood_if_strengthened")
SCORE_COLUMNS = (
    *Snapshot._fields,
    *("slope_revision", "recheck_on", "visit_due_on", *LIKELIHOODS_AHEAD, "rank", "code"),
    *("visits_judged", "every_visit_from"),
)
# It is only compared with itself, and text is far quicker to read than a time.
SCORED_AT = Cast("scored_at", TextField())
HISTORY_COLUMNS = (*Snapshot._fields, "is_first", "worsened", "declined", "occasion")


@dataclass
class Outcome:
    changed: int = 0
    errors: dict[int, str] = field(default_factory=dict)  # by slope id


def score_slopes(slope_ids: Collection[int], reads_every_visit: bool = True) -> Outcome:
    """Score and store. Safe to repeat, and to run beside other scoring of the same slopes.

    Unless it `reads_every_visit`, it trusts that a slope with the same revision has the same inspections.
    """
    outcome = Outcome()
    for _ in range(TRIES):
        if not slope_ids:
            break
        slope_ids = _score_once(slope_ids, reads_every_visit, outcome)
    # A slope that changed on every try is left out of date, so its own re-score or the sweep takes it.
    return outcome


def _score_once(slope_ids: Collection[int], reads_every_visit: bool, outcome: Outcome) -> list[int]:
    """Returns the slopes that somebody changed or scored meanwhile, for which nothing was written."""
    basis, now = current_basis(), timezone.now()
    scored_at, before, basis_ids = {}, {}, {}
    for moment, basis_id, *columns in bulk.read(_scores_of(slope_ids), SCORED_AT, "basis", *SNAPSHOT_COLUMNS):
        score = Snapshot._make(columns)
        scored_at[score.slope_id], before[score.slope_id] = moment, score
        basis_ids[score.slope_id] = basis_id
    renewed, today = _renewed(basis_ids, basis), timezone.localdate(now)
    states = load_state(slope_ids, today, judged=None if reads_every_visit else _visits_judged(slope_ids, basis))
    slopes = [state.slope for state in states]
    rules = load_rules(basis.rule_set, models_in_use())
    verdicts = judge_stored([state for state in states if not state.slope.retired], today, rules)
    writes = _Writes(verdicts, before, renewed, now)

    with transaction.atomic():
        if overtaken := _overtaken(slopes, scored_at, basis):
            verdicts = [verdict for verdict in verdicts if verdict.state.slope.id not in overtaken]
            writes = _Writes(verdicts, before, renewed, now)
        writes.store(basis)
        if retired := [slope.id for slope in slopes if slope.retired and slope.id not in overtaken]:
            _withdraw(retired, now)
    slopes_scored.send(sender=None, slope_ids=slope_ids)
    outcome.changed += len(writes.history)
    outcome.errors |= writes.errors
    return sorted(overtaken)


def _scores_of(slope_ids: Collection[int]) -> QuerySet[Score]:
    return Score.objects.filter(bulk.one_of("pk", slope_ids)).order_by()


def _visits_judged(slope_ids: Collection[int], basis: Basis) -> dict[int, VisitsJudged]:
    """Which visits are spent does not depend on the rules or models, but another program might think otherwise."""
    scores = _scores_of(slope_ids).filter(basis__program=basis.program, every_visit_from__isnull=False)
    rows = bulk.read(scores, "pk", "slope_revision", "visits_judged", "every_visit_from")
    return {pk: VisitsJudged(revision, orjson.loads(ids), day) for pk, revision, ids, day in rows}


def _renewed(basis_ids: dict[int, int], basis: Basis) -> dict[int, list[Aspect]]:
    """By slope, which of the rules and models have changed since it was last scored."""
    parts = {
        Aspect.NEW_RULES: "rule_set_id",
        Aspect.NEW_HEALTH_MODEL: "health_model",
        Aspect.NEW_STABILITY_MODEL: "stability_model",
        Aspect.NEW_FAILURE_MODEL: "failure_model",
    }
    changed = {
        old.pk: [aspect for aspect, name in parts.items() if getattr(old, name) != getattr(basis, name)]
        for old in Basis.objects.filter(pk__in=set(basis_ids.values()) - {basis.pk})
    }
    return {slope_id: changed[basis_id] for slope_id, basis_id in basis_ids.items() if basis_id in changed}


def _overtaken(slopes: list[SlopeFacts], scored_at: dict[int, str], basis: Basis) -> set[int]:
    """Lock the slopes, and find those whose verdict is no longer the newest."""
    ids = [slope.id for slope in slopes]
    locked = Slope.objects.filter(bulk.one_of("pk", ids)).order_by("pk").select_for_update(no_key=True)
    revisions = dict(locked.values_list("pk", "revision"))
    if current_basis() != basis:
        return set(ids)
    scored_since = dict(bulk.read(_scores_of(ids), "pk", SCORED_AT))
    return {
        slope.id
        for slope in slopes
        if revisions[slope.id] != slope.revision or scored_since.get(slope.id) != scored_at.get(slope.id)
    }


class _Writes:
    """The rows for a batch, made before the transaction opens so that it stays short."""

    def __init__(
        self, verdicts: list[Verdict], before: dict[int, Snapshot], renewed: dict[int, list[Aspect]], now: datetime
    ) -> None:
        self.now, today = now, timezone.localdate(now)
        self.scores: list[tuple[object, ...]] = []
        self.history: list[tuple[object, ...]] = []
        self.flags = FlagChanges(now)
        self.errors: dict[int, str] = {}
        self.solutions: list[tuple[int, str, str]] = []  # where they have changed
        for verdict in verdicts:
            slope, score = verdict.state.slope, _snapshot(verdict)
            earlier = before.get(slope.id)
            self._keep_solutions(verdict)
            if earlier is None or differs(earlier, score):
                self._add_to_history(earlier, score, verdict, renewed.get(slope.id, []))
            deferral_ends = self.flags.reconcile(verdict, earlier, score)
            dates = (verdict.stability.recheck_on, verdict.history.recheck_on, verdict.chance.recheck_on, deferral_ends)
            recheck_on = min(filter(None, dates), default=None)
            if verdict.needs_assessment and (errors := verdict.errors):
                # Every run tries it again, and so reports it again, until its record is corrected.
                self.errors[slope.id], recheck_on = "; ".join(errors), today
            cut_on = verdict.state.every_visit_from
            self.scores.append(
                (
                    *score,
                    slope.revision,
                    recheck_on,
                    verdict.visit_due_on,
                    verdict.likelihood_left,
                    verdict.likelihood_if_sound,
                    verdict.likelihood_if_strengthened,
                    verdict.rank,
                    slope.code,
                    bulk.as_json([visit.id for visit in verdict.state.inspections]) if cut_on else None,
                    cut_on,
                )
            )

    def _keep_solutions(self, verdict: Verdict) -> None:
        state, stability = verdict.state, verdict.stability
        used, simple = stability.solutions.used if stability.solutions else {}, stability.simple_solutions
        if used.keys() != state.solutions.keys() or simple.keys() != state.simple_solutions.keys():
            self.solutions.append((state.slope.id, bulk.as_json(used), bulk.as_json(simple)))

    def _add_to_history(
        self, earlier: Snapshot | None, score: Snapshot, verdict: Verdict, renewed: list[Aspect]
    ) -> None:
        is_first, worsened, declined, occasion = True, False, False, ""
        if earlier is not None and not _is_first_import(earlier, score, verdict):
            is_first, worsened = False, has_worsened(earlier, score)
            declined = worsened or slipped(earlier, score)
            occasion = str(occasion_of(earlier, score, renewed)) if worsened else ""
        self.history.append((*score, is_first, worsened, declined, occasion))

    def store(self, basis: Basis) -> None:
        bulk.upsert(Score, SCORE_COLUMNS, self.scores, ["slope_id"], basis_id=basis.pk, scored_at=self.now)
        bulk.insert(ScoreChange, HISTORY_COLUMNS, self.history, basis_id=basis.pk, scored_at=self.now)
        self.flags.store()
        if self.solutions:
            bulk.upsert(Solution, ("slope_id", "results", "simple_results"), self.solutions, ["slope_id"])


def _snapshot(verdict: Verdict) -> Snapshot:
    return Snapshot(
        verdict.state.slope.id,
        verdict.stability.fos,
        verdict.stability.storm_fos,
        verdict.stability.seismic_fos,
        verdict.stability.method,
        str(verdict.stability.load_case),
        verdict.stability.required,
        verdict.stability_state.value,
        verdict.stability.failure_likelihood,
        LETTERS[verdict.health.grade],
        verdict.health.partial,
        LETTERS[verdict.ground.grade],
        verdict.ground.partial,
        verdict.evidence.value,
        verdict.screening.score,
        verdict.likelihood,
        verdict.consequence,
        verdict.risk,
        verdict.tier.value,
        verdict.needs_measures,
        verdict.needs_assessment,
        verdict.health.inspection_id,
        bulk.as_json(to_store(verdict.reasons)),
    )


def _is_first_import(earlier: Snapshot, score: Snapshot, verdict: Verdict) -> bool:
    """Whether the change only brings in what the agency knew of the slope when it registered it."""
    state = verdict.state
    registered_on = state.slope.registered_on
    if score.tier == Tier.URGENT and earlier.tier != Tier.URGENT:
        return False
    if earlier.screening is None and (score.tier, score.stability_state) == (earlier.tier, earlier.stability_state):
        return True  # its first screening, after an upgrade
    if earlier.inspection_id is None and state.inspections:
        return all(inspection.date <= registered_on for inspection in state.inspections)
    if state.as_of - registered_on > FIRST_IMPORT_LASTS:
        return False
    old_reasons = {stored["code"]: stored for stored in orjson.loads(earlier.reasons)}
    if any(one.code in PAST_FAILURES and one.code not in old_reasons for one in verdict.reasons):
        return True
    if earlier.evidence in (Evidence.SCREENING, Evidence.NONE) and not (state.inspections or state.assessments):
        return not (state.warnings or state.alarms)
    missing = old_reasons.get(Code.MISSING_PARAMETERS, {}).get("fields", [])
    assumed = old_reasons.get(Code.ASSUMED, {}).get("assumptions", [])
    given = {name for name in missing + assumed if getattr(state.slope, name, None) not in (None, "")}
    # A section may go on assuming what the register gives.
    return bool(given and given.difference(*(one.values.get("assumptions", ()) for one in verdict.reasons)))


def _withdraw(slope_ids: list[int], now: datetime) -> None:
    _scores_of(slope_ids).delete()
    Flag.objects.open().filter(slope__in=bulk.among(slope_ids)).update(status=Flag.Status.WITHDRAWN, cleared_at=now)
