"""`QuerySet.iterator()` with no cursor that outlives its transaction.

Outside a transaction, Django keeps the cursor on the session. A pooler such as PgBouncer may give the next fetch to
another session. Turning such cursors off would hold a whole export in memory, and a transaction that lasted as long
as the loop would hold a pooled connection for as long as a slow download.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from tempfile import SpooledTemporaryFile

from django.db import transaction
from django.db.backends.utils import CursorWrapper

ROWS_IN_A_BATCH = 2000
BYTES_IN_MEMORY = 4_000_000

Row = tuple[object, ...]


class SpooledCursor:
    """Copies a query's rows to a temporary file in one short transaction, and then gives them from there."""

    def __init__(self, alias: str, open_cursor: Callable[[], CursorWrapper]) -> None:
        self.alias, self.open_cursor = alias, open_cursor
        self.spool = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115 (Django closes the cursor)
        self.rows: Iterator[Row] = iter(())

    def execute(self, sql: str, params: Sequence[str]) -> None:
        batches = 0
        with transaction.atomic(self.alias), self.open_cursor() as cursor:
            cursor.execute(sql, params)
            while batch := cursor.fetchmany(ROWS_IN_A_BATCH):
                pickle.dump(batch, self.spool)
                batches += 1
        self.spool.seek(0)
        self.rows = (row for _batch in range(batches) for row in pickle.load(self.spool))

    def fetchmany(self, size: int) -> list[Row]:
        return list(islice(self.rows, size))

    def close(self) -> None:
        self.spool.close()
