"""How much, how deep and how often a client may send."""

import time
from codecs import BOM_UTF8
from collections.abc import Mapping
from itertools import chain
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.cache import cache
from django.utils.translation import gettext as _
from django.views import View
from rest_framework import parsers, throttling
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from slopeasset.common.types import Json

MAX_NESTING = 20
MAX_VALUES = 1_500_000  # 10 MB of outlines has about 1,200,000
MAX_KEYS = 2000  # in one object
MAX_ITEMS = 100_000  # in one list


class JSONParser(parsers.JSONParser):
    """Takes only JSON that both databases can store: finite numbers, whole characters, no NUL."""

    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Mapping[str, object] | None = None
    ) -> Any:
        body = stream.read()
        # Counted before parsing, since three bytes of JSON can become a hundred in memory.
        if len(body) - len(body.translate(None, b",[{")) > MAX_VALUES:
            message = _("The JSON has more than the limit of %(limit)s values. Send it in parts.")
            raise ParseError(message % {"limit": f"{MAX_VALUES:,}"})
        try:
            data = orjson.loads(body.removeprefix(BOM_UTF8))
        except ValueError as error:
            raise ParseError(_("The body is not JSON in UTF-8: %(cause)s") % {"cause": error}) from error
        # JSON has only this way to write a NUL. An escaped backslash may stand before the same letters.
        if b"\\" in body and rb"\u0000" in body.replace(rb"\\", b""):
            raise ParseError(_("Text may not hold a NUL character."))
        level = [data]
        for _depth in range(MAX_NESTING + 1):
            level = _contents(level)
        if level:
            raise ParseError(_("The JSON is nested more than %(limit)s deep.") % {"limit": MAX_NESTING})
        return data


def _contents(values: list[Json]) -> list[Json]:
    """What the lists and objects among these values hold."""
    if {list, dict}.isdisjoint(map(type, values)):
        return []
    lists = [value for value in values if type(value) is list]
    objects = [value for value in values if type(value) is dict]
    if max(map(len, lists), default=0) > MAX_ITEMS:
        message = _("A list in the JSON has more than the limit of %(limit)s items. Send it in parts.")
        raise ParseError(message % {"limit": f"{MAX_ITEMS:,}"})
    if max(map(len, objects), default=0) > MAX_KEYS:
        message = _("An object in the JSON has more than the limit of %(limit)s keys.")
        raise ParseError(message % {"limit": f"{MAX_KEYS:,}"})
    return [*chain.from_iterable(lists), *chain.from_iterable(map(dict.values, objects))]


class UserThrottle(throttling.BaseThrottle):
    """Counts a user's requests by the minute, in each server process. Each token has its own count."""

    def allow_request(self, request: Request, view: View) -> bool:
        key = f"requests:{request.user.pk}:{getattr(request.auth, 'pk', '')}:{time.time() // 60}"
        cache.add(key, 0, timeout=120)
        return cache.incr(key) <= settings.API_REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return 60 - time.time() % 60
