"""Taking a stored piece of work so that one process does it, and giving it back if that process dies.

A message may be lost or repeated, and several workers may find the same row. So the row alone says who has it.
Work of unknown length has a `status`, and holds its claim by keeping `alive_at` fresh.
Work of bounded length has a time at which it is due, and holds its claim by putting that time off.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread
from typing import TypeVar

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, Model, Q, QuerySet
from django.utils import timezone

from slopeasset.common.choices import Status
from slopeasset.common.clock import latest_believable

M = TypeVar("M", bound=Model)
MAX_ATTEMPTS = 3
# No work is put off for longer than this. A later time was set before the clock went back.
LONGEST_DELAY = timedelta(hours=25)


def claim_queued(row: QuerySet[M]) -> M | None:
    """Start a queued row, or return None if it is taken. Do its work inside `showing_life`."""
    is_queued = Q(status=Status.QUEUED)
    return _claim(row, is_queued, status=Status.RUNNING, alive_at=timezone.now(), attempts=F("attempts") + 1)


def claim_due(row: QuerySet[M], due_field: str, hold: timedelta, **changes: object) -> M | None:
    """Take a row whose time has come, or return None. If this process dies, it falls due again after `hold`."""
    now = timezone.now()
    is_due = Q(**{f"{due_field}__lte": now}) | Q(**{f"{due_field}__gt": now + LONGEST_DELAY})
    return _claim(row, is_due, **{due_field: now + hold}, **changes)


def bring_forward(rows: QuerySet, due_field: str, longest_wait: timedelta) -> None:
    """Make due at once the rows that are due later than any is ever put off. The clock has gone back since."""
    too_late = rows.filter(**{f"{due_field}__gt": latest_believable() + longest_wait})
    # Asked first, because on SQLite even an update of no rows waits for the one writer.
    if too_late.exists():
        too_late.update(**{due_field: timezone.now()})


def _claim(row: QuerySet[M], is_free: Q, **mark: object) -> M | None:
    # Another worker may have been sent the same message, or have found the row in its own periodic search.
    # One UPDATE both tests and marks the row, so the database lets only one of them through.
    won = row.filter(is_free).update(**mark)
    if not won:
        return None
    # It can still be gone: a run that another process has just ended deletes its chunks.
    return row.first()


@contextmanager
def showing_life(row: QuerySet) -> Iterator[None]:
    """Keep the row's `alive_at` fresh, so that slow work is not taken for dead."""
    finished = Event()

    def beat() -> None:
        while not finished.wait(settings.LEASE_SECONDS / 4):
            # On SQLite the work's own transaction may hold the lock; the next beat tries again.
            with suppress(DatabaseError):
                row.update(alive_at=timezone.now())
            connection.close()

    Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def silent(rows: QuerySet[M]) -> QuerySet[M]:
    """Those that have shown no sign of life for so long that their process is taken for dead.

    A sign that lies ahead of the clock counts for nothing. A living process soon gives another.
    """
    lease = timedelta(seconds=settings.LEASE_SECONDS)
    return rows.filter(Q(alive_at__lt=timezone.now() - lease) | Q(alive_at__gt=latest_believable()))


def release_dead(rows: QuerySet, **failure: object) -> int:
    """Queue again the rows whose process died, and count them. Those out of attempts fail, with these values."""
    dead = silent(rows).filter(status=Status.RUNNING)
    dead.filter(attempts__gte=MAX_ATTEMPTS).update(status=Status.FAILED, **failure)
    return dead.update(status=Status.QUEUED)
