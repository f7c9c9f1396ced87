"""When scoring happens: nightly, on demand, on a change, and whenever any of those was missed."""

import logging
from collections.abc import Collection

from celery.schedules import crontab
from django.conf import settings
from django.utils import timezone

from scoring.engine.progress import OutOfTime, time_limit
from scoring.models import Run
from scoring.services import long_answers, runs
from scoring.services.basis import current_basis, out_of_date
from slopeasset.accounts.models import User
from slopeasset.common import claims
from slopeasset.common.choices import Status
from slopeasset.common.locks import RowsHeld, unless_rows_are_held
from slopeasset.common.schedule import Daily
from slopeasset.common.task_queue import app, enqueue
from slopes.models import OwedRevision

logger = logging.getLogger(__name__)
# Up to this many changed slopes are scored by the process that changed them, with no broker or queue in the way.
SCORE_AT_ONCE = 200


def start_run(trigger: Run.Trigger, user: User | None = None, from_scratch: bool = False) -> Run | None:
    """Queue a run, or return None if one is under way. The sweep takes whatever that one misses."""
    if run := runs.create_run(trigger, user, from_scratch):
        enqueue(plan_run, run.pk)
    return run


def rescore(slope_ids: Collection[int] | None, **signal: object) -> None:
    if slope_ids is not None and len(slope_ids) <= SCORE_AT_ONCE:
        try:
            from scoring.services.scores import score_slopes

            with time_limit(long_answers.SECONDS_IN_A_REQUEST), unless_rows_are_held():
                score_slopes(slope_ids)
            return
        except RowsHeld:
            # A run would leave them behind all the slopes of the import that holds them.
            OwedRevision.add(slope_ids)
            return
        except OutOfTime:
            pass  # A large section is left to a run. Until then its score shows as out of date.
        except Exception:
            # The record is already saved. A run tries again, and fails where people can see it.
            logger.exception("Re-scoring failed")
    start_run(Run.Trigger.CHANGES)


@app.task
def score_nightly() -> None:
    # Asking the database makes a second scheduler, or a repeated message, harmless.
    if runs.night_was_missed():
        start_run(Run.Trigger.NIGHTLY)


@app.task
def plan_run(run_id: int) -> None:
    runs.plan(run_id)
    for chunk_id in runs.waiting_chunks(run_id):
        enqueue(score_chunk, chunk_id)


@app.task
def score_chunk(chunk_id: int) -> None:
    if runs.work_on(chunk_id):
        enqueue(score_chunk, chunk_id)


@app.task
def sweep() -> None:
    """Revive a stalled run, make up a missed night, and score changes whose own re-score was lost."""
    if run := Run.objects.filter(active=True).first():
        stalled = claims.silent(Run.objects.filter(pk=run.pk)).update(alive_at=timezone.now())
        if runs.release_dead_chunks(run.pk) or stalled or run.status == Status.QUEUED:
            plan_run(run.pk)
    elif runs.night_was_missed():
        start_run(Run.Trigger.NIGHTLY)
    elif not runs.failed_lately() and _has_work():
        start_run(Run.Trigger.CHANGES)


@app.task
def refresh_models() -> None:
    from scoring.services.training.upkeep import refresh_health_model

    refresh_health_model()


@app.task
def refresh_deterioration() -> None:
    from scoring.services.training.upkeep import refresh_deterioration_model

    refresh_deterioration_model()


def _has_work() -> bool:
    try:
        basis = current_basis()
    except Exception:
        # Most likely a damaged model. The run that this starts fails with the cause, and tells people.
        return True
    latest = Run.objects.first()
    return (latest is not None and latest.status == Status.FAILED) or out_of_date(basis).exists()


app.add_periodic_task(Daily(settings.NIGHTLY_AT), score_nightly.s(), name="score-nightly")
app.add_periodic_task(settings.LEASE_SECONDS / 2, sweep.s(), name="sweep")
app.add_periodic_task(crontab(minute=17), refresh_models.s(), name="refresh-models")
app.add_periodic_task(crontab(minute=47), refresh_deterioration.s(), name="refresh-deterioration")
