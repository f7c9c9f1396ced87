"""Freeing the bodies of answered requests. Each stays in a reference cycle until the garbage collector runs.

The collector counts objects, not bytes, so a client that repeats a large request could fill the memory first.
"""

import gc
from collections.abc import Callable
from weakref import ref

from django.core.signals import request_started
from django.http import HttpRequest, HttpResponse

MOST_UNCOLLECTED_BYTES = 20_000_000
LEAST_BYTES_COUNTED = 20_000  # smaller ones make enough objects to set the collector off in time


class FreeBodies:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self._sizes: dict[ref[HttpRequest], int] = {}  # of the answered requests that are still in memory
        # The signal comes before the next request is made, which a collection would otherwise turn old.
        request_started.connect(self.collect)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        length = str(request.META.get("CONTENT_LENGTH"))
        if length.isdecimal() and int(length) >= LEAST_BYTES_COUNTED:
            self._sizes[ref(request, lambda freed: self._sizes.pop(freed, None))] = int(length)
        return response

    def collect(self, **signal: object) -> None:
        """Young objects first, since going through the old ones stops every thread for a tenth of a second."""
        if self._bytes_held() > MOST_UNCOLLECTED_BYTES / 4:
            gc.collect(generation=1)
        if self._bytes_held() > MOST_UNCOLLECTED_BYTES:
            self._sizes.clear()
            gc.collect()

    def _bytes_held(self) -> int:
        return sum(self._sizes.copy().values())  # a copy, since other threads change it
