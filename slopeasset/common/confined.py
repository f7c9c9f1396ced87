"""Calling a function in a child process, which is ended if it takes too much memory or time.

Decoders of workbooks, maps and images can be made to allocate gigabytes by a small file. Only the child then dies.
It is started by `subprocess`, because `multiprocessing` is closed to Celery's prefork workers. It is watched from
outside, because macOS and Windows enforce no resource limit. A child that stays small is kept for the next call.
"""

import atexit
import math
import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from queue import LifoQueue
from threading import Event, Thread
from typing import NamedTuple, TypeVar, cast

import django
import psutil
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext as _

T = TypeVar("T")

MEGABYTE = 1_000_000
MOST_CHILDREN = 3  # for each process. Further calls wait their turn.
MOST_IDLE_MEGABYTES = 150
SECONDS_BETWEEN_LOOKS = 0.01
SHARE_OF_FREE_MEMORY = 0.8
WHOLE_INSTALLATION = "--installation"  # given to a child in place of the folders of translations


class Allowance(NamedTuple):
    megabytes: int
    seconds: float


class Cause(Enum):
    MEMORY = auto()
    TIME = auto()
    CRASH = auto()


class ReaderStopped(ValidationError):
    def __init__(self, cause: Cause, allowance: Allowance) -> None:
        messages = {
            Cause.MEMORY: _("Reading this file needs more than the limit of %(megabytes)s MB of memory."),
            Cause.TIME: _("Reading this file takes longer than the limit of %(seconds)s seconds."),
            Cause.CRASH: _("This file is damaged, or needs more than the limit of %(megabytes)s MB of memory."),
        }
        super().__init__(messages[cause] % allowance._asdict())
        self.cause = cause


def call(allowance: Allowance, function: Callable[..., T], *arguments: object) -> T:
    """The function's result or error. It has the caller's language, but no database, models or other settings."""
    places = _places(os.getpid())
    child = places.get()
    try:
        if not (child and child.is_alive):
            child = Child(*map(str, settings.LOCALE_PATHS))
        return cast(T, child.call(allowance, function, arguments))
    finally:
        places.put(child)


def call_in_installation(function: Callable[..., T], *arguments: object) -> T:
    """As `call`, in a new child that has the settings and the database. It may use most of the memory that is free."""
    allowance = Allowance(int(SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available / MEGABYTE), math.inf)
    child = Child(WHOLE_INSTALLATION)
    try:
        return cast(T, child.call(allowance, function, arguments))
    finally:
        child.end()


@cache
def _places(process_id: int) -> "LifoQueue[Child | None]":
    """By process, so that a forked worker never speaks to its parent's children."""
    places: LifoQueue[Child | None] = LifoQueue()
    for _place in range(MOST_CHILDREN):
        places.put(None)
    return places


class Child:
    def __init__(self, *setup: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *setup],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout
        # In a virtual environment on Windows, the process that we started only launches the real one.
        self.interpreter = psutil.Process(pickle.load(self.answers))
        self.owner_id = os.getpid()
        self.killed_for: Cause | None = None
        atexit.register(self.end)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def call(self, allowance: Allowance, function: Callable[..., object], arguments: tuple[object, ...]) -> object:
        answered, is_reusable = Event(), False
        watcher = Thread(target=self._watch, args=(allowance, answered), daemon=True)
        watcher.start()
        try:
            pickle.dump((translation.get_language(), allowance.megabytes, function, arguments), self.requests)
            self.requests.flush()
            result, error = pickle.load(self.answers)
            is_reusable = self._megabytes() < MOST_IDLE_MEGABYTES
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ReaderStopped(self.killed_for or Cause.CRASH, allowance) from None
        finally:
            answered.set()
            watcher.join()
            if self.killed_for or not is_reusable:
                self.end()
        if isinstance(error, MemoryError):
            raise ReaderStopped(Cause.MEMORY, allowance)
        if error:
            raise error
        return result

    def _watch(self, allowance: Allowance, answered: Event) -> None:
        deadline = time.monotonic() + allowance.seconds
        while not answered.wait(SECONDS_BETWEEN_LOOKS):
            is_late = time.monotonic() > deadline
            if is_late or self._megabytes() > allowance.megabytes:
                self.killed_for = Cause.TIME if is_late else Cause.MEMORY
                self._kill()
                return

    def _megabytes(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return self.interpreter.memory_info().rss / MEGABYTE
        return 0

    def _kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.interpreter.kill()

    def end(self) -> None:
        if os.getpid() == self.owner_id:
            atexit.unregister(self.end)
            self._kill()
            self.process.wait()
            self.answers.close()
            with suppress(OSError):  # a request may be left unsent
                self.requests.close()


def _answer_calls() -> None:
    """The child's life. It ends when its parent closes the pipe, or dies."""
    if WHOLE_INSTALLATION in sys.argv:
        django.setup()
    else:
        settings.configure(LOCALE_PATHS=sys.argv[1:])
        apps.populate([])
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not mix with the answers
    answer: object = os.getpid()
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        language, megabytes, function, arguments = pickle.load(sys.stdin.buffer)
        _limit_allocations(2 * megabytes * MEGABYTE)
        try:
            with translation.override(language):
                answer = function(*arguments), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = None, error.with_traceback(None)


def _limit_allocations(size: int) -> None:
    """Linux can stop a child even when its watcher is starved or dead. It also counts memory that is never touched."""
    if sys.platform == "linux":
        process = psutil.Process()
        _soft, hard = process.rlimit(psutil.RLIMIT_DATA)
        process.rlimit(psutil.RLIMIT_DATA, (size if hard == psutil.RLIM_INFINITY else min(size, hard), hard))


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        _answer_calls()
