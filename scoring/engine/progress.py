"""How long work tells its caller how far it has come, and how the caller stops it."""

import time
from collections.abc import Callable

Progress = Callable[[int, int], None]  # called between steps, with how many are done and how many there are


class OutOfTime(Exception):
    pass


def unwatched(done: int = 0, total: int = 0) -> None:
    pass


def time_limit(seconds: float) -> Callable[..., None]:
    """A `Progress` that raises OutOfTime. It counts this thread's own work, so a busy server changes no answer."""
    stop_at = time.thread_time() + seconds

    def check(done: int = 0, total: int = 0) -> None:
        if time.thread_time() > stop_at:
            raise OutOfTime

    return check
