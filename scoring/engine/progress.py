"""How long work tells its caller how far it has come, and how the caller stops it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # called between steps, with how many are done and how many there are


class OutOfTime(Exception):
    pass


def unwatched(done: int = 0, total: int = 0) -> None:
    pass


_check: ContextVar[Callable[[], None]] = ContextVar("check", default=unwatched)


def check_time() -> None:
    """The solver calls this between its steps. It raises OutOfTime once a `time_limit` has passed."""
    _check.get()()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """It counts this thread's own work from the solver's first step, so a busy or cold server changes no answer."""
    started: float | None = None

    def check() -> None:
        nonlocal started
        started = started or time.thread_time()
        if time.thread_time() - started > seconds:
            raise OutOfTime

    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)
