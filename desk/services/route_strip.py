"""A route drawn along its chainage: left side above the line, right side below, a bar as tall as the risk."""

import math
from typing import Any

from django.db.models import Count, Exists, F, Max, Min, OuterRef
from django.db.models.functions import Coalesce, Floor
from django.urls import reverse

from desk.forms import Selection
from scoring.levels import band_of
from scoring.services.basis import out_of_date_slopes
from slopeasset.common.types import Context
from slopes.choices import Side
from slopes.models.register import chainage_text

STRETCHES = 200  # slopes in the same stretch and on the same side share a bar


def route_strip(selection: Selection) -> Context | None:
    if "route" not in selection.chosen:
        return None
    slopes = selection.slopes.exclude(chainage_start=None)
    end = Coalesce("chainage_end", "chainage_start")
    span = slopes.aggregate(first=Min("chainage_start"), last=Max("chainage_start"), end=Max(end))
    strip = {"route": selection.chosen["route"], "left_out": selection.slopes.filter(chainage_start=None).count()}
    if span["first"] is None:
        return strip
    first, length = span["first"], max(span["last"] - span["first"], span["end"] - span["first"], 100)
    bars: list[Any] = list(
        slopes.values("side", stretch=Floor((F("chainage_start") - first) * STRETCHES / length))
        .annotate(
            slopes=Count("pk"),
            unknown=Count("pk", filter=Exists(out_of_date_slopes().filter(pk=OuterRef("pk")))),
            one=Min("pk"),
            label=Min("code"),
            start=Min("chainage_start"),
            end=Max(end),
            risk=Max("score__risk"),
            tier=Min("score__tier"),
        )
        .order_by(Coalesce("risk", 26).desc())
    )
    for bar in bars:
        closer = selection.query(km_from=bar["start"] / 1000, km_to=max(bar["start"], bar["end"]) / 1000)
        # Slopes that zooming in cannot part are shown as a list.
        page = "admin:desk_map" if closer != selection.query() else "admin:scoring_score_changelist"
        bar |= {
            "left": 100 * (bar["start"] - first) / length,
            "width": 100 * max(bar["end"] - bar["start"], 0) / length,
            "height": 14 + 2 * (bar["risk"] or 12),
            "level": band_of(bar["risk"]).level if bar["risk"] else 0,
            "lane": bar["side"] if bar["side"] in (Side.LEFT, Side.RIGHT) else "middle",
            "chainage": chainage_text(bar["start"]),
            "url": f"{reverse(page)}?{closer}"
            if bar["slopes"] > 1
            else reverse("admin:scoring_score_change", args=[bar["one"]]),
        }
    return strip | {"bars": bars, "ticks": _ticks(first, length)}


def _ticks(first: float, length: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10(length / 8))
    step = next(power * times for times in (1, 2, 5, 10) if length / (power * times) <= 8)
    marks = range(math.ceil(first / step) * step, int(first + length) + 1, step)
    return [(100 * (mark - first) / length, chainage_text(mark)) for mark in marks]
