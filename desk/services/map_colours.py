"""Colouring the map's slopes by a custom field."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import gettext as _

from slopeasset.common import bulk
from slopeasset.common.types import Context
from slopeasset.tabular.values.kept import Typed
from slopes.models import CustomField, Slope
from slopes.models.custom_fields import indexed_number

HUES = 8  # as many as map.css has
SHADES = 5
NOT_KNOWN, OTHER = "fill-0", "hue-other"


def colour(points: Mapping[int, Context], field: CustomField) -> list[Context]:
    """Give each point, by its slope's id, its value and its colour's class. Returns the legend."""
    kept = Slope.objects.filter(pk__in=bulk.among(points)).values_list("pk", "extra")
    values = {pk: field.read(extra.get(field.header)).value for pk, extra in kept}
    known = [value for value in values.values() if value is not None]
    fills, labels = _shades(field, known) if field.is_ordered else _hues(field, known)
    for pk, value in values.items():
        points[pk]["fill"] = NOT_KNOWN if value is None else fills.get(value, OTHER)
        shown = field.shown(value)[:100] or _("Not known")
        points[pk]["value"] = f"{field.title}: {shown}"
    used = {point["fill"] for point in points.values()}
    labels |= {OTHER: _("Others"), NOT_KNOWN: _("Not known")}
    return [{"fill": fill, "label": label} for fill, label in labels.items() if fill in used]


def _hues(field: CustomField, values: list[Typed]) -> tuple[dict[Typed, str], dict[str, str]]:
    """A few choices keep their colours as the map moves. Otherwise the commonest values in view have them."""
    if 0 < len(field.options) <= HUES:
        coloured = [value for text in field.options if (value := field.read(text).value) is not None]
    else:
        coloured = sorted((value for value, _count in Counter(values).most_common(HUES)), key=str)
    fills = {value: f"hue-{number}" for number, value in enumerate(coloured)}
    return fills, {fill: field.shown(value)[:40] for value, fill in fills.items()}


def _shades(field: CustomField, values: list[Typed]) -> tuple[dict[Typed, str], dict[str, str]]:
    """The different values in view, split into runs of about equal length, from light to dark."""
    ordered = sorted(set(values), key=indexed_number)
    fills = {value: f"shade-{SHADES * place // len(ordered)}" for place, value in enumerate(ordered)}
    runs: dict[str, list[Typed]] = {}
    for value, fill in fills.items():
        runs.setdefault(fill, []).append(value)
    ends = {fill: dict.fromkeys((run[0], run[-1])) for fill, run in runs.items()}
    return fills, {fill: " – ".join(map(field.shown, values)) for fill, values in ends.items()}
