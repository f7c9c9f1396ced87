"""Which rain gauges serve which slopes.

A slope's own gauge is the one that it names, or one that stands on it. A slope with no own gauge that is working
is served by every gauge that has it within reach. The gauge of a stretch that it lies beside always serves it too.
"""

import math
from collections.abc import Collection
from datetime import datetime

from django.db.models import F, Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThanOrEqual

from monitoring.models import Gauge, Instrument, OwnGauge, Storm
from monitoring.models.instruments import USUAL_REACH_KM
from slopeasset.accounts.access import OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among, read
from slopes.extents import Along, Extent
from slopes.models import District, Slope, Stretch
from slopes.models.roads import StretchQuerySet

KM_A_DEGREE = 111.195


def slopes_served(gauge: Instrument) -> QuerySet[Slope]:
    return Slope.objects.filter(_served_by(gauge), retired=False)


def districts_served(gauge: Instrument) -> set[int | None]:
    """Those of its slopes. None stands for the slopes of no district."""
    return set(slopes_served(gauge).order_by().values_list("district", flat=True).distinct())


def districts_to_tell(gauge: Instrument, served: set[int | None]) -> set[int]:
    """Those that must hear its news: the one that looks after it, and those `served`.

    With neither, it is heard by the office staff who see every district, or by every district if there are none.
    """
    own = {pk for pk in (gauge.district_id, gauge.home_district_id, *served) if pk is not None}
    if own or User.with_role(OFFICE_STAFF).filter(all_districts=True).exists():
        return own
    return set(District.objects.values_list("pk", flat=True))


def slopes_under(storm: Storm) -> QuerySet[Slope]:
    """Those served by a gauge whose rain still stands. A storm that proved false has none."""
    return Slope.objects.filter(pk__in=among(rain_began(storm)))


def rain_began(storm: Storm) -> dict[int, datetime]:
    """By the id of each slope under the storm, when the first of its gauges reached a trigger."""
    began: dict[int, datetime] = {}
    for downpour in storm.downpours.select_related("gauge__slope").order_by("-started_at"):
        slope_ids = slopes_served(downpour.gauge).values_list("pk", flat=True)
        began |= dict.fromkeys(slope_ids, max(downpour.started_at, storm.started_at))
    return began


def gauges_serving(slope: Slope) -> list[Gauge]:
    """Its own gauges first, then its stretches', then the others from the nearest."""
    around = gauges_around([slope.pk]).select_related("state").order_by("code")
    own = [gauge for gauge in around if gauge.is_own]
    given = own + [gauge for gauge in around if gauge.is_of_stretch and not gauge.is_own]
    if slope.longitude is None or any(not gauge.state.silent for gauge in own):
        return given
    # As `_served_by` measures it: on the flat, at the gauge's latitude.
    distances = [
        (math.hypot((gauge.x - slope.longitude) * _shrinkage(gauge.y), gauge.y - slope.latitude) * KM_A_DEGREE, gauge)
        for gauge in around
        if gauge not in given
    ]
    return given + [gauge for km, gauge in sorted(distances, key=lambda pair: pair[0]) if km <= gauge.reach_km]


def gauges_around(slope_ids: Collection[int]) -> QuerySet:
    """Those that may serve these slopes. Of reach, only the latitude is looked at.

    Each has its position as `x` and `y`, and says whether it `is_own` or `is_of_stretch` for any of them.
    """
    ids = among(slope_ids)
    slopes = Slope.objects.filter(pk__in=ids)
    beside = _beside(slopes, Stretch.objects.filter(route__in=slopes.values("route")))
    gauges = Gauge.objects.filter(retired=False).annotate(
        x=Coalesce("longitude", "slope__longitude"),
        y=Coalesce("latitude", "slope__latitude"),
        is_own=Q(slope__in=ids) | Q(pk__in=OwnGauge.objects.filter(slope__in=ids).values("gauge")),
        is_of_stretch=Q(code__in={code for _pk, code in beside}),
    )
    wanted = Q(is_own=True) | Q(is_of_stretch=True)
    band = slopes.aggregate(south=Min("latitude"), north=Max("latitude"))
    if band["south"] is not None:
        degrees = Coalesce("reach", float(USUAL_REACH_KM)) / int(KM_A_DEGREE)  # a little over its reach
        wanted |= Q(y__range=(band["south"] - degrees, band["north"] + degrees))
    return gauges.filter(wanted)


def within_reach(gauge: Instrument) -> Q:
    """Matches rows by their longitude and latitude. A gauge with no position reaches none."""
    place = gauge if gauge.longitude is not None else gauge.slope
    if place is None or place.longitude is None:
        return Q(pk__in=())
    x, y, shrinkage = place.longitude, place.latitude, _shrinkage(place.latitude)
    east, north = (F("longitude") - x) * shrinkage, F("latitude") - y
    in_circle = LessThanOrEqual(east * east + north * north, (gauge.reach_km / KM_A_DEGREE) ** 2)
    half = gauge.reach_km / int(KM_A_DEGREE)  # of a box a little wider than the circle, which an index can find
    box = {"longitude__range": (x - half / shrinkage, x + half / shrinkage), "latitude__range": (y - half, y + half)}
    return Q(in_circle, **box)


def _served_by(gauge: Instrument) -> Q:
    # The ids are read first: with a subquery in this OR, the database would scan the whole register.
    naming = OwnGauge.objects.filter(gauge=gauge.pk).values_list("slope", flat=True)
    beside = (pk for pk, _code in _beside(Slope.objects.all(), Stretch.objects.filter(gauge=gauge.code)))
    given = Q(pk__in=among(pk for pk in (gauge.slope_id, *naming, *beside) if pk is not None))
    working = Gauge.objects.filter(retired=False, state__silent=False)
    return given | (
        within_reach(gauge)
        & ~Q(pk__in=working.exclude(slope=None).values("slope"))
        & ~Q(pk__in=OwnGauge.objects.filter(gauge__in=working).values("slope"))
    )


def _beside(slopes: QuerySet[Slope], stretches: StretchQuerySet) -> list[tuple[int, str]]:
    """Each slope's id, with the gauge's code of each stretch that it lies beside, or may."""
    place = "route", "chainage_start", "chainage_end"
    if not (gauged := read(stretches.in_use().exclude(gauge=""), *place, "gauge")):
        return []
    along = Along((route, Extent.of_stretch(start, end), code) for route, start, end, code in gauged)
    rows = read(slopes.filter(route__in=among({route for route, *_rest in gauged})), "pk", *place)
    return [(pk, code) for pk, route, start, end in rows for code in along.meeting(route, Extent.between(start, end))]


def _shrinkage(latitude: float) -> float:
    return math.cos(math.radians(latitude))
