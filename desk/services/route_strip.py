"""A route drawn along its chainage: left side above the line, right side below, a bar as tall as the risk."""

import math
from typing import Any

from django.db.models import Count, Max, Min
from django.db.models.functions import Coalesce, Floor
from django.urls import reverse

from desk.choices import Only
from desk.forms import Selection
from desk.services.risk_list import left_out
from scoring.choices import Tier
from scoring.levels import band_of
from scoring.services.basis import is_out_of_date
from slopeasset.common.types import Context
from slopes.choices import Side
from slopes.models.register import chainage_text

STRETCHES = 200  # slopes in the same stretch and on the same side share a bar
RISK_DRAWN_IF_UNKNOWN = 12


def route_strip(selection: Selection) -> Context | None:
    if not selection.is_valid() or "route" not in selection.chosen:
        return None
    slopes = selection.slopes.exclude(chainage_start=None, chainage_end=None)
    start, end = Coalesce("chainage_start", "chainage_end"), Coalesce("chainage_end", "chainage_start")
    span = slopes.aggregate(first=Min(start), last=Max(start), end=Max(end))
    strip = {"route": selection.chosen["route"], "left_out": left_out(selection.but_only(Only.NO_CHAINAGE))}
    if span["first"] is None:
        return strip
    first, length = span["first"], max(span["last"] - span["first"], span["end"] - span["first"], 100)
    bars: list[Any] = list(
        slopes.values("side", stretch=Floor((start - first) * STRETCHES / length))
        .annotate(
            slopes=Count("pk"),
            unknown=Count("pk", filter=is_out_of_date()),
            one=Min("pk"),
            label=Min("code"),
            start=Min(start),
            end=Max(end),
            risk=Max("score__risk"),
            tier=Min("score__tier"),
        )
        # A later bar is drawn over an earlier one, so the worst come last.
        .order_by(Coalesce("tier", Tier.ASSESSMENT.value).desc(), Coalesce("risk", RISK_DRAWN_IF_UNKNOWN))
    )
    for bar in bars:
        closer = selection.query(km_from=bar["start"] / 1000, km_to=max(bar["start"], bar["end"]) / 1000)
        # Slopes that zooming in cannot part are shown as a list.
        page = "admin:desk_map" if closer != selection.query() else "admin:scoring_score_changelist"
        bar |= {
            "left": 100 * (bar["start"] - first) / length,
            "width": 100 * max(bar["end"] - bar["start"], 0) / length,
            "height": 14 + 2 * (bar["risk"] or RISK_DRAWN_IF_UNKNOWN),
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
