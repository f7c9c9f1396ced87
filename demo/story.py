"""Builds the demo: a register, ten years of failures, three of visits scored as they came, and some recent events."""

from collections.abc import Callable
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
from django.utils import timezone

from demo.failures import add_failures, failures_a_year
from demo.inspections import DAYS_BETWEEN_VISITS, simulate_visits
from demo.instruments import add_monitoring
from demo.network import store_frame
from demo.people import create_users
from demo.register import add_register
from demo.sections import add_studies
from demo.works import add_works
from inspections.models import Inspection, UrgentReport
from scoring.models import Flag, Score, ScoreChange
from scoring.services.runs import CHUNK_SIZE
from scoring.services.scores import score_slopes
from scoring.services.training.upkeep import refresh_deterioration_model
from slopeasset.accounts.models import User
from slopes.choices import Material, StabilityState
from slopes.models import Assessment, Failure, Slope

ROUNDS = 6
MOST_ASSESSMENTS = 300
SHARE_NEVER_VISITED = 0.1


def build(count: int, say: Callable[[str], None]) -> None:
    rng = np.random.default_rng(2026)
    create_users()
    inspector, engineer = (User.objects.get(username=name) for name in ("inspector", "engineer"))
    slopes = add_register(count, rng, engineer)
    add_failures(slopes, rng)
    _assess_some_slopes(slopes, rng)
    visited = slopes.drop(slopes.sample(frac=SHARE_NEVER_VISITED, random_state=rng).index)
    for number, visits in enumerate(simulate_visits(visited, ROUNDS, rng), start=1):
        say(f"Simulating and scoring inspections: round {number} of {ROUNDS}")
        awaiting = (rng.random(len(visits)) < 0.03) & (number == ROUNDS)
        approved = {"status": Inspection.Status.APPROVED, "reviewed_by": engineer}
        store_frame(Inspection, visits[~awaiting], inspector=inspector, **approved)
        store_frame(Inspection, visits[awaiting].assign(grade=""), inspector=inspector)
        _score_as_of(slopes.id.tolist(), days_ago=3 + (ROUNDS - number) * DAYS_BETWEEN_VISITS)
    say("Simulating instruments")
    add_monitoring(rng)
    add_studies()
    _report_events(slopes.id.sample(min(2, count), random_state=1).tolist(), inspector)
    add_works()
    say("Fitting deterioration to the visits")
    refresh_deterioration_model()


def _assess_some_slopes(slopes: pd.DataFrame, rng: np.random.Generator) -> None:
    """The imagined engineer has passed some of the higher walls and rock cuts, and none that often fails."""
    is_high = slopes.wall & (slopes.height > 6) | (slopes.material == Material.ROCK) & (slopes.height > 18)
    passed = slopes.id[is_high & (failures_a_year(slopes) < 0.05)]
    for slope in Slope.objects.filter(pk__in=passed[:MOST_ASSESSMENTS].tolist()).order_by("pk"):
        if rng.random() < 0.5:
            Assessment.objects.create(
                slope=slope,
                date=timezone.localdate() - timedelta(days=int(rng.integers(1100, 1900))),
                state="" if slope.wall else StabilityState.STABLE,
                fos=round(float(rng.uniform(1.22, 2.1)), 2) if slope.wall else None,
                reference="Simulated assessment",
            )


def _score_as_of(slope_ids: list[int], days_ago: int) -> None:
    """Score now, then date the results back, so that the demo has a history to draw."""
    began = timezone.now()
    then = datetime.combine(timezone.localdate() - timedelta(days=days_ago), time(2), timezone.get_current_timezone())
    for start in range(0, len(slope_ids), CHUNK_SIZE):
        score_slopes(slope_ids[start : start + CHUNK_SIZE])
    for model, field in (
        (Score, "scored_at"),
        (ScoreChange, "scored_at"),
        (Flag, "opened_at"),
        (Flag, "cleared_at"),
    ):
        model.objects.filter(**{f"{field}__gte": began}).update(**{field: then})


def _report_events(slope_ids: list[int], inspector: User) -> None:
    text = "Simulated: a fresh crack runs along the crest, and water is seeping at the toe."
    UrgentReport.objects.create(slope_id=slope_ids[0], description=text, reported_by=inspector)
    text = "Simulated: a shallow slip has reached the side drain."
    Failure.objects.create(slope_id=slope_ids[-1], description=text, volume=120, reported_by=inspector)
