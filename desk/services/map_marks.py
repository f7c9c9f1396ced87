"""What the map draws: single slopes where they are few, and squares of slopes where they are many."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F, Max, Min, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.utils.translation import gettext as _

from desk.choices import List
from desk.forms import Selection, tiers_of
from desk.models import MapCell
from desk.services import map_cells, map_colours
from desk.services.figures import Figures, are_few
from desk.services.risk_list import listed_slopes
from scoring.choices import Tier
from scoring.levels import band_of
from scoring.services.basis import out_of_date_column
from slopeasset.accounts.access import visible
from slopeasset.accounts.districts import ids_within
from slopeasset.common import bulk
from slopeasset.common.types import Context
from slopeasset.tabular.values.coordinates import map_shape, wgs84_to_gcj02
from slopes.models import CustomField, Failure, Slope
from slopes.models.incidents import URGENT
from slopes.services.failures import off_slope

MOST_POINTS = 600
OUTLINES_FROM_ZOOM = 12
# More than GCJ-02 ever shifts a point, in degrees.
MARGIN = 0.01
ZOOM_OF_EXTENT = 7  # the stored cells from which a large register's first view is found


def on_tiles(longitude: float, latitude: float) -> tuple[float, float]:
    return wgs84_to_gcj02(longitude, latitude) if settings.TILES_ARE_GCJ02 else (longitude, latitude)


def tile_sources() -> list[str]:
    """The tile host as a content security policy names it."""
    address = urlsplit(settings.TILE_URL)
    host = re.sub(r"^[^.]*\{s\}[^.]*", "*", address.netloc)
    return [f"{address.scheme}://{host}"] if host else []


def extent(selection: Selection, figures: Figures) -> list[list[float]] | None:
    """The south-west and north-east corners of the first view, as latitude and longitude."""
    rows: QuerySet = selection.slopes.exclude(longitude=None)
    longitude: Combinable = F("longitude")
    latitude: Combinable = F("latitude")
    if figures.recount and not are_few(rows):
        rows = _stored_cells(selection).filter(zoom=ZOOM_OF_EXTENT)
        longitude, latitude = F("longitudes") / F("slopes"), F("latitudes") / F("slopes")
    box = rows.aggregate(west=Min(longitude), south=Min(latitude), east=Max(longitude), north=Max(latitude))
    if box["west"] is None:
        edges = {"west": Min("longitude"), "south": Min("latitude"), "east": Max("longitude"), "north": Max("latitude")}
        box = _failures_off_slopes(selection).aggregate(**edges)
    if box["west"] is None:
        return None
    return [[*on_tiles(box[x], box[y])][::-1] for x, y in (("west", "south"), ("east", "north"))]


def draw(
    selection: Selection,
    west: float,
    south: float,
    east: float,
    north: float,
    zoom: int,
    coloured_by: CustomField | None = None,
) -> Context:
    across, up = (west - MARGIN, east + MARGIN), (south - MARGIN, north + MARGIN)
    in_view = {"longitude__range": across, "latitude__range": up}
    slopes = selection.slopes.filter(**in_view)
    if len(ids := slopes.values_list("pk", flat=True)[: MOST_POINTS + 1]) <= MOST_POINTS:
        return _slopes(list(ids), zoom, coloured_by)

    figures = Figures(selection.user, selection.district_id)
    # A square has no one value, so a map that is coloured by a field draws single slopes alone.
    if not coloured_by and (not figures.recount or are_few(slopes)):
        return {"squares": _squares((x, y, *rest) for x, y, _district, *rest in map_cells.gather(slopes, zoom))}
    if (
        coloured_by
        or selection.is_narrowed
        or selection.listed == List.OUT_OF_DATE
        or zoom > max(map_cells.STORED_ZOOMS)
    ):
        worst = listed_slopes(selection).filter(**in_view).values_list("pk", flat=True)[:MOST_POINTS]
        notice = _("Too many slopes match to draw them all. These are the first %(count)s on the list: zoom in.")
        return _slopes(list(worst), zoom, coloured_by) | {"notice": notice % {"count": MOST_POINTS}}

    stored_zoom = zoom | 1
    scale, step = map_cells.cells_a_degree(stored_zoom), 2 ** (stored_zoom - zoom)
    rows = _stored_cells(selection).filter(
        zoom=stored_zoom,
        x__range=[int((edge + 180) * scale) for edge in across],
        y__range=[int((edge + 90) * scale) for edge in up],
    )
    merged = rows.values_list(F("x") / step, F("y") / step, "tier", "needs_assessment").annotate(
        Sum("slopes"), Max("risk"), Sum("longitudes"), Sum("latitudes")
    )
    return {"squares": _squares(merged)}


def draw_failures(selection: Selection, west: float, south: float, east: float, north: float, zoom: int) -> Context:
    """Failures that lie off every slope, since no slope's mark stands for them. Urgent ones are drawn first."""
    in_view = _failures_off_slopes(selection).filter(
        longitude__range=(west - MARGIN, east + MARGIN), latitude__range=(south - MARGIN, north + MARGIN)
    )
    rows = in_view.annotate(urgent=URGENT).order_by("-urgent", "-date")
    found = rows.values_list("pk", "date", "longitude", "latitude", "urgent")[: MOST_POINTS + 1]
    marks = [
        {"id": pk, "date": day, "at": on_tiles(longitude, latitude), "urgent": is_urgent}
        for pk, day, longitude, latitude, is_urgent in found
    ]
    drawn: Context = {"failures": marks[:MOST_POINTS]} if marks else {}
    if len(marks) > MOST_POINTS:
        notice = _("Only the latest %(count)s failures with no slope are drawn: zoom in.")
        drawn["failures_notice"] = notice % {"count": MOST_POINTS}
    return drawn


def _failures_off_slopes(selection: Selection) -> QuerySet[Failure]:
    """Those of the chosen district. The other filters describe slopes, and would match none of them."""
    failures = off_slope(selection.user, selection.district_id)
    return failures.none() if selection.is_narrowed else failures


def _stored_cells(selection: Selection) -> QuerySet[MapCell]:
    rows = visible(MapCell.objects.all(), selection.user)
    if selection.district_id:
        rows = rows.filter(district__in=ids_within(selection.district_id))
    if selection.listed == List.ASSESSMENT:
        return rows.filter(needs_assessment=True)
    return (
        rows.filter(tier__in=tiers_of(selection.listed)) if selection.listed in (List.URGENT, List.MEASURES) else rows
    )


def _slopes(slope_ids: Collection[int], zoom: int, coloured_by: CustomField | None) -> Context:
    points = _points(slope_ids, zoom)
    legend = {"legend": map_colours.colour(points, coloured_by)} if coloured_by else {}
    return {"slopes": list(points.values()), **legend}


def _points(slope_ids: Collection[int], zoom: int) -> dict[int, Context]:
    slopes = Slope.objects.filter(pk__in=bulk.among(slope_ids))
    outlines = dict(slopes.exclude(outline=None).values_list("pk", "outline")) if zoom >= OUTLINES_FROM_ZOOM else {}
    points: dict[int, Context] = {}
    for pk, code, longitude, latitude, tier, risk, is_stale in slopes.values_list(
        "pk", "code", "longitude", "latitude", "score__tier", "score__risk", out_of_date_column()
    ):
        point = {"id": pk, "code": code, "at": on_tiles(longitude, latitude), "tier": tier, "risk": risk}
        point |= {"level": risk and band_of(risk).level, "stale": is_stale}
        if pk in outlines:
            # A malformed outline must not take its slope, or the others, off the map.
            with suppress(ValueError):
                point["outline"] = map_shape(outlines[pk], on_tiles)
        points[pk] = point
    return points


def _squares(rows: Iterable[tuple]) -> list[Context]:
    by_place: dict[tuple[int, int], dict[str, Any]] = {}
    for x, y, tier, needs_assessment, slopes, risk, longitudes, latitudes in rows:
        square = by_place.setdefault(
            (x, y), dict.fromkeys(("slopes", "measures", "assessment", "unscored", "risk", "east", "north"), 0)
        )
        square["slopes"] += slopes
        square["measures"] += slopes * (tier in (Tier.URGENT, Tier.MEASURES))
        square["assessment"] += slopes * bool(needs_assessment)
        square["unscored"] += slopes * (tier is None)
        square["risk"] = max(square["risk"], risk or 0)
        square["east"] += longitudes
        square["north"] += latitudes
    for square in by_place.values():
        square["at"] = on_tiles(square.pop("east") / square["slopes"], square.pop("north") / square["slopes"])
        square["level"] = square["risk"] and band_of(square["risk"]).level
    return list(by_place.values())
