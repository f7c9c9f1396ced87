"""A run's life: started, split into chunks, claimed chunk by chunk, and ended.

Every step is claimed by a conditional UPDATE, so a task may be lost, repeated or killed at any point.
"""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from monitoring.services.checks import report_silence
from scoring.models import Run, RunChunk, RunError
from scoring.services.basis import current_basis, forget_scored_revisions, out_of_date
from slopeasset.accounts.models import User
from slopeasset.common import bulk, claims
from slopeasset.common.choices import UNFINISHED, Status
from slopeasset.common.clock import happened_since, happened_within, last_time_it_was
from slopeasset.common.installation import note_clock
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import Slope
from slopes.services.revisions import give_owed_revisions

logger = logging.getLogger(__name__)
# Long enough to spread each query's cost, short enough that an inspector never waits long for SQLite's lock.
CHUNK_SIZE = 4000


def create_run(trigger: Run.Trigger, user: User | None = None, from_scratch: bool = False) -> Run | None:
    """A new run, or None if one is under way."""
    try:
        with transaction.atomic():
            return Run.objects.create(trigger=trigger, user=user, from_scratch=from_scratch)
    except IntegrityError:
        return None


def plan(run_id: int) -> None:
    """Split the slopes that need scoring into chunks."""
    queued = Run.objects.filter(pk=run_id, status=Status.QUEUED)
    if (run := queued.first()) is None:
        return
    try:
        # An install that only runs `slopeasset score` has no beat to notice a silent instrument, or a wrong clock.
        report_silence()
        note_clock()
        give_owed_revisions()
        basis = current_basis()
    except Exception as error:
        logger.exception("Run %s cannot start", run_id)
        _end(run_id, str(error) or type(error).__name__)
        return
    every_slope = Slope.objects.exclude(retired=True, score=None)
    due = every_slope if run.from_scratch else out_of_date(basis, timezone.localdate())
    ids = sorted(due.values_list("pk", flat=True))
    slopes = Slope.objects.filter(retired=False).count()
    with transaction.atomic():
        # The sweep may be planning the same run. Only the one that starts it stores its chunks.
        if queued.update(status=Status.RUNNING, slopes=slopes, to_score=len(ids), alive_at=timezone.now()):
            chunks = [(bulk.as_json(ids[start : start + CHUNK_SIZE]),) for start in range(0, len(ids), CHUNK_SIZE)]
            bulk.insert(RunChunk, ["slope_ids"], chunks, run_id=run_id)
    end_if_complete(run_id)


def waiting_chunks(run_id: int) -> list[int]:
    return list(RunChunk.objects.filter(run=run_id, status=Status.QUEUED).order_by("pk").values_list("pk", flat=True))


def work_on(chunk_id: int) -> bool:
    """Score a chunk unless somebody else has it. Returns whether it should be tried again."""
    from scoring.services.scores import score_slopes

    row = RunChunk.objects.filter(pk=chunk_id)
    chunk = claims.claim_queued(row)
    if chunk is None:
        return False  # another worker has it, or `slopeasset score`, which works beside them
    # If this worker is taken for dead, the chunk goes to another. Only the latest attempt may then count it.
    mine = row.filter(status=Status.RUNNING, attempts=chunk.attempts)
    try:
        with claims.showing_life(mine):
            outcome = score_slopes(chunk.slope_ids, reads_every_visit=chunk.run.from_scratch)
    except Exception as error:
        logger.exception("Chunk %s of run %s failed", chunk_id, chunk.run_id)
        again = chunk.attempts < claims.MAX_ATTEMPTS
        mine.update(status=Status.QUEUED if again else Status.FAILED, error=f"{type(error).__name__}: {error}")
        end_if_complete(chunk.run_id)
        return again
    with transaction.atomic():
        if mine.update(status=Status.DONE):
            bulk.insert(RunError, ("slope_id", "message"), outcome.errors.items(), run_id=chunk.run_id)
            Run.objects.filter(pk=chunk.run_id).update(
                scored=F("scored") + len(chunk.slope_ids),
                changed=F("changed") + outcome.changed,
                failed=F("failed") + len(outcome.errors),
                alive_at=timezone.now(),
            )
    end_if_complete(chunk.run_id)
    return False


def release_dead_chunks(run_id: int) -> int:
    """Put back the chunks whose worker has died, and count them."""
    released = claims.release_dead(RunChunk.objects.filter(run=run_id), error="Its worker stopped on every try.")
    end_if_complete(run_id)
    return released


def end_if_complete(run_id: int) -> None:
    chunks = RunChunk.objects.filter(run=run_id)
    is_running = Run.objects.filter(pk=run_id, status=Status.RUNNING).exists()
    if not is_running or chunks.filter(status__in=UNFINISHED).exists():
        return
    _end(run_id, "\n".join(sorted(set(chunks.filter(status=Status.FAILED).values_list("error", flat=True)))))
    forget_scored_revisions()  # an install that only runs commands has no beat to do it


@transaction.atomic
def _end(run_id: int, error: str) -> None:
    ending = {"status": Status.FAILED if error else Status.DONE, "error": error, "finished_at": timezone.now()}
    # The workers of the last two chunks may both find the run complete.
    if Run.objects.filter(pk=run_id, active=True).update(active=None, **ending):
        RunChunk.objects.filter(run=run_id).delete()
        if error:
            # One notice a day for one cause, however often the run is tried.
            notify(Notice.Kind.RUN_FAILED, f"{timezone.localdate()}:{error[:150]}", run=run_id, error=error)


def night_was_missed() -> bool:
    started_at = Run.objects.values_list("started_at", flat=True).first()
    return not happened_since(started_at, last_time_it_was(settings.NIGHTLY_AT))


def failed_lately() -> bool:
    """Whether a run has failed too recently to be worth trying again unasked."""
    latest = Run.objects.exclude(status__in=UNFINISHED).first()
    return (
        latest is not None
        and latest.status == Status.FAILED
        and happened_within(latest.started_at, timedelta(minutes=15))
    )
