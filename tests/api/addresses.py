"""Every address that the URLconf serves, filled in with stored records, so that a new page is found by itself."""

import re
from collections.abc import Callable
from itertools import product
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

from django.apps import apps
from django.contrib.admindocs.views import simplify_regex
from django.contrib.contenttypes.models import ContentType
from django.urls import get_resolver

from inspections.models import Inspection
from maintenance.models import OwnOrder, WorkReport
from scoring.admin.section_tools import TOOLS
from scoring.admin.sections import ANSWERS
from slopes.models import Slope

PLACE = re.compile(r"<(?:\w+:)?(\w+)>")
# What fills a place that is not a record's key.
WORDS = {
    "app_label": ["slopes"],
    "name": ["slopes"],
    "question": list(ANSWERS),
    "tool": list(TOOLS),
    "token": ["spent"],
    "uidb64": ["MQ"],
    "unknown": ["nothing"],
    "url": ["nothing/"],
}


class Address(NamedTuple):
    url: str
    pattern: str
    view: Callable
    model: type | None
    keys: tuple[str, ...]  # what fills its places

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
    if layer := getattr(view, "initkwargs", {}).get("layer"):
        return layer.model
    if pattern.startswith("/work/"):
        return OwnOrder
    if pattern.endswith("/inspection/<int:pk>/"):
        return Inspection
    if found := re.match(r"/admin/(\w+)/(\w+)/", pattern):
        return next((model for model in apps.get_models() if model._meta.label_lower == ".".join(found.groups())), None)
    return None


def addresses(records):
    """`records` maps each model to the rows whose pages are wanted."""
    found = {}
    for pattern, view in patterns():
        model = model_behind(pattern, view)
        choices = [_values(name, pattern, view, model or Slope, records) for name in PLACE.findall(pattern)]
        for values in product(*choices):
            keys = tuple(quote(str(value)) for value in values)
            url = PLACE.sub("{}", pattern).format(*keys)
            found.setdefault(url, Address(url, pattern, view, model, keys))
    return list(found.values())


def _values(name, pattern, view, model, records):
    if name in WORDS:
        return WORDS[name]
    if name == "content_type_id":
        return [ContentType.objects.get_for_model(Slope).pk]
    if name == "report_id":
        return [report.pk for report in records[WorkReport]]
    if name == "slope_id":
        return [slope.pk for slope in records[Slope]]
    assert name in ("object_id", "id", "pk", "code"), f"Say in WORDS what fills <{name}> in {pattern}"
    assert records[model], f"tests/api/world.py makes no record for {pattern}"
    key = getattr(getattr(view, "cls", None), "lookup_field", "pk")
    return [attrgetter(key.replace("__", "."))(row) for row in records[model]]
