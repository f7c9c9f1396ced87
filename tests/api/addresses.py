"""Every address that the URLconf serves, filled in with stored records, so that a new page is found by itself."""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple
from urllib.parse import quote

from django.apps import apps
from django.contrib.admindocs.views import simplify_regex
from django.urls import get_resolver

from slopes.models import Slope

PLACE = re.compile(r"<(?:\w+:)?(\w+)>")
# What fills a place that is not a record's key.
WORDS = {
    "app_label": ["slopes", "scoring"],
    "content_type_id": ["1"],
    "unknown": ["nothing"],
    "url": ["nothing/"],
}
KEYS = {"object_id": "pk", "id": "pk", "pk": "pk", "code": "code"}


class Address(NamedTuple):
    url: str
    pattern: str
    view: Callable
    model: type | None

    @property
    def is_api(self):
        return self.url.startswith("/api/")


def patterns(entries=None, prefix=""):
    for entry in get_resolver().url_patterns if entries is None else entries:
        route = prefix + simplify_regex(str(entry.pattern)).removeprefix("/")
        if hasattr(entry, "url_patterns"):
            yield from patterns(entry.url_patterns, route)
        else:
            yield f"/{route}", entry.callback


def model_behind(pattern, view):
    if (queryset := getattr(getattr(view, "cls", None), "queryset", None)) is not None:
        return queryset.model
    if found := re.match(r"/admin/(\w+)/(\w+)/", pattern):
        return next((model for model in apps.get_models() if model._meta.label_lower == ".".join(found.groups())), None)
    return None


def addresses(records):
    """`records` maps each model to the rows whose pages are wanted."""
    found = {}
    for pattern, view in patterns():
        model = model_behind(pattern, view)
        choices = [_values(name, pattern, records[model or Slope]) for name in PLACE.findall(pattern)]
        for values in product(*choices):
            url = PLACE.sub("{}", pattern).format(*(quote(str(value)) for value in values))
            found.setdefault(url, Address(url, pattern, view, model))
    return list(found.values())


def _values(name, pattern, rows):
    if name in WORDS:
        return WORDS[name]
    assert name in KEYS, f"Say in WORDS or KEYS what fills <{name}> in {pattern}"
    assert rows, f"tests/api/world.py makes no record for {pattern}"
    return [getattr(row, KEYS[name]) for row in rows]
