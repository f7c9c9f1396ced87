"""Reading and writing stored readings as arrays."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db import connection

from monitoring.models import Reading

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FOREVER = 2**62
ROWS_A_STATEMENT = 400
READINGS_FOR_INTERVAL = 50
# PostgreSQL's binary COPY format: a header; for each row a count of fields, each after its size; an end mark.
COPY_START, COPY_END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
COPY_ROW = np.dtype(
    {
        "names": ["fields", "size_1", "instrument", "size_2", "time", "size_3", "value"],
        "formats": [">i2", ">i4", ">i8", ">i4", ">i8", ">i4", ">f8"],
    }
)


class Series(NamedTuple):
    times: np.ndarray  # seconds since 1970, rising
    values: np.ndarray

    def place_of(self, time: int) -> int:
        """That of the first reading at this time or after it."""
        return int(np.searchsorted(self.times, time))


def moment(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=int(seconds))


def seconds(when: datetime) -> int:
    return (when - EPOCH) // timedelta(seconds=1)


def read_series(instrument_id: int, start: int = -FOREVER, end: int = FOREVER, last: int = FOREVER) -> Series:
    """The readings from `start` to `end`, both included; or only the `last` so many of them."""
    # Plain SQL: a batch asks this for each of its instruments, and the ORM would take longer than the database.
    # Until PostgreSQL has analysed new readings it guesses that few lie between two bounds, and then sorts an
    # instrument's whole record to find its last ones. So an open start is left out.
    since = "" if start == -FOREVER else "AND time >= %(start)s"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT time, value FROM {Reading._meta.db_table}"
            f" WHERE instrument_id = %(id)s {since} AND time <= %(end)s ORDER BY time DESC LIMIT %(last)s",
            {"id": instrument_id, "start": int(start), "end": int(end), "last": last},
        )
        rows = np.array(cursor.fetchall(), dtype=[("time", np.int64), ("value", float)])[::-1]
    return Series(rows["time"].copy(), rows["value"].copy())


class StoredSeries(NamedTuple):
    """An instrument's stored readings. Its `latest` are at hand, having just been stored, and are not read back."""

    instrument_id: int
    latest: Series | None = None

    def read(self, start: int = -FOREVER, end: int = FOREVER, last: int = FOREVER) -> Series:
        """As `read_series`."""
        if self.latest is None:
            return read_series(self.instrument_id, start, end, last)
        times, values = self.latest
        stop = self.latest.place_of(end + 1)
        wanted = slice(max(self.latest.place_of(start), stop - last), stop)
        at_hand = Series(times[wanted], values[wanted])
        if start >= times[0] or len(at_hand.times) == last:
            return at_hand
        return joined(
            read_series(self.instrument_id, start, min(end, times[0] - 1), last - len(at_hand.times)), at_hand
        )


def time_before(instrument_id: int, time: int) -> int:
    """The time of the reading before this time, or the time itself if there is none."""
    return int(min(read_series(instrument_id, end=time - 1, last=1).times, default=time))


def add_series(instrument_id: int, series: Series) -> None:
    """Store new readings. As arrays they go in quicker than the tuples of `bulk.insert` would."""
    into = f"{Reading._meta.db_table} (instrument_id, time, value)"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            rows = np.empty(len(series.times), COPY_ROW)
            rows["fields"], rows["size_1"], rows["size_2"], rows["size_3"] = 3, 8, 8, 8
            rows["instrument"], rows["time"], rows["value"] = instrument_id, *series
            with cursor.copy(f"COPY {into} FROM STDIN (FORMAT BINARY)") as copy:
                copy.write(COPY_START + rows.tobytes() + COPY_END)
            return
        pairs = np.column_stack(series)  # an integer column turns a whole float back
        for start in range(0, len(pairs), ROWS_A_STATEMENT):
            part = pairs[start : start + ROWS_A_STATEMENT]
            places = ",".join([f"({instrument_id:d},?,?)"] * len(part))
            connection.connection.execute(f"INSERT INTO {into} VALUES {places}", part.ravel().tolist())


def joined(*parts: Series) -> Series:
    return Series(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
