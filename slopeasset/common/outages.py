import math
import time


class Outage:
    """Remembers for some seconds, in this process, that something has failed.

    Requests can then give up at once. If each waited out a timeout, they would soon hold all of the server's threads.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._ends_at = seconds, -math.inf

    def note(self) -> None:
        self._ends_at = time.monotonic() + self._seconds

    @property
    def is_recent(self) -> bool:
        return time.monotonic() < self._ends_at
