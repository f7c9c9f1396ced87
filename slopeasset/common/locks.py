"""Giving up on a lock that a long transaction holds. An import keeps its locks until its last row is stored."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection, transaction
from psycopg.errors import LockNotAvailable

# Longer than a request holds a lock, and shorter than PostgreSQL waits before it looks for a deadlock.
PATIENCE_MS = 400


class RowsHeld(Exception):
    pass


@contextmanager
def unless_rows_are_held() -> Iterator[None]:
    """Undo the block and raise RowsHeld if it waits long for a row. SQLite locks no rows, so there it just runs."""
    if connection.vendor != "postgresql":
        yield
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL lock_timeout = {PATIENCE_MS}")
            yield
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")  # for the rest of an outer transaction
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise RowsHeld from error
        raise


@contextmanager
def only_if_convenient() -> Iterator[None]:
    """For a write that reading makes on the side. It is dropped if it would wait, or fails, as on a full disk."""
    try:
        with unless_rows_are_held(), _without_waiting_for_sqlite():
            yield
    except (RowsHeld, OperationalError):
        pass


@contextmanager
def _without_waiting_for_sqlite() -> Iterator[None]:
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        [(usual,)] = cursor.execute("PRAGMA busy_timeout").fetchall()
        cursor.execute("PRAGMA busy_timeout = 20")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
