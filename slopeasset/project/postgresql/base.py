"""A hung server keeps its connections open and says nothing, so no timeout of the network or the server ends a query.

A deadline would also end a long import. So a query that is slow asks whether the server still takes a new connection.
"""

import time
from typing import Any, TypeVar

import psycopg
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

from slopeasset.common.outages import Outage
from slopeasset.project.postgresql.cursors import SpooledCursor

T = TypeVar("T")
SECONDS_BEFORE_ASKING = 3
CONNECT_TIMEOUT = 5  # unless DATABASE_URL gives a `connect_timeout`
_hung = Outage(seconds=5)


class WatchfulConnection(psycopg.Connection):
    parameters: dict[str, Any]

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        try:
            return super().wait(self._watched(gen), *args, **kwargs)
        except ConnectionTimeout:
            _hung.note()
            self.pgconn.finish()
            raise

    def _watched(self, steps: PQGen[T]) -> PQGen[T]:
        """psycopg resumes this when the socket is ready, and ten times a second while it is not."""
        heard_at = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                is_ready = yield wanted
                if is_ready:
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > SECONDS_BEFORE_ASKING:
                    self._require_an_answer()
                    heard_at = time.monotonic()
                wanted = steps.send(is_ready)
        except StopIteration as finished:
            return finished.value

    def _require_an_answer(self) -> None:
        try:
            psycopg.connect(**self.parameters).close()
        except psycopg.OperationalError as error:
            # A refusal, as for too many connections, is an answer too.
            if isinstance(error, ConnectionTimeout):
                raise


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> WatchfulConnection:
        if _hung.is_recent:
            raise ConnectionTimeout("the database did not answer a moment ago")
        parameters = {"connect_timeout": CONNECT_TIMEOUT} | conn_params
        try:
            connection = super().get_new_connection(parameters)
        except ConnectionTimeout:
            _hung.note()
            raise
        # Django has no setting for the class of its connections.
        connection.__class__, connection.parameters = WatchfulConnection, parameters
        return connection

    def chunked_cursor(self) -> CursorWrapper | SpooledCursor:  # type: ignore[override]
        return super().chunked_cursor() if self.in_atomic_block else SpooledCursor(self.alias, super().chunked_cursor)
