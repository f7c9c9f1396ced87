"""Freeing the bodies of finished requests. Each stays in a reference cycle until the garbage collector runs.

The collector counts objects, not bytes, so a client that repeats a large request could fill the memory first.
"""

import gc

MOST_UNCOLLECTED_BYTES = 20_000_000


class Bodies:
    """Threads count without a lock, since a lost count only puts off one collection."""

    def __init__(self) -> None:
        self._bytes = 0

    def count(self, environ: dict[str, str], **signal: object) -> None:
        """Call it as a request starts."""
        if self._bytes > MOST_UNCOLLECTED_BYTES:
            self._bytes = 0
            gc.collect()
        if (length := str(environ.get("CONTENT_LENGTH"))).isdecimal():
            self._bytes += int(length)


bodies = Bodies()
