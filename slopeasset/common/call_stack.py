"""Room for deep calls, such as a template's or a query's. Without it a page takes up to a third longer.

CPython keeps its frames in blocks of 16 kB. It asks the system for a block at each call that crosses the end of one,
and gives it back on return: https://github.com/python/cpython/issues/142183. Python 3.11 and 3.12 have no fix.
"""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def call_with_room(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return work(*args, **kwargs)


# A frame that claims 256 kB is given a block of 512 kB, and the frames that follow it use the rest.
call_with_room.__code__ = call_with_room.__code__.replace(co_stacksize=2**15)


def with_room(work: Callable[P, T]) -> Callable[P, T]:
    """It also serves as a middleware."""
    return partial(call_with_room, work)
