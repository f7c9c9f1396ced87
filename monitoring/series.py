"""Stored readings as arrays."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db import connection

from monitoring.models import Reading

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FOREVER = 2**62


class Series(NamedTuple):
    times: np.ndarray  # seconds since 1970, rising
    values: np.ndarray


def moment(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=int(seconds))


def seconds(when: datetime) -> int:
    return (when - EPOCH) // timedelta(seconds=1)


def read_series(instrument_id: int, start: int = -FOREVER, end: int = FOREVER, last: int = FOREVER) -> Series:
    """The readings from `start` to `end`, both included; or only the `last` so many of them."""
    # Plain SQL: a batch asks this for each of its instruments, and the ORM would take longer than the database.
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT time, value FROM {Reading._meta.db_table}"
            " WHERE instrument_id = %s AND time BETWEEN %s AND %s ORDER BY time DESC LIMIT %s",
            [instrument_id, int(start), int(end), last],
        )
        rows = np.array(cursor.fetchall(), dtype=[("time", np.int64), ("value", float)])[::-1]
    return Series(rows["time"].copy(), rows["value"].copy())


def joined(*parts: Series) -> Series:
    return Series(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
