"""Which rain gauges serve which slopes.

A slope's own gauge is the one that it names, or one that stands on it. A slope with no own gauge that is working
is served by every gauge that has it within reach.
"""

import math
from datetime import datetime

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThanOrEqual

from monitoring.models import Gauge, Instrument, OwnGauge, Storm
from monitoring.models.instruments import USUAL_REACH_KM
from slopeasset.accounts.access import OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import District, Slope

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
    """Its own gauges first, then the others from the nearest."""
    in_use = Gauge.objects.filter(retired=False).select_related("state")
    named = OwnGauge.objects.filter(slope=slope).values("gauge")
    own = list(in_use.filter(Q(slope=slope) | Q(pk__in=named)).order_by("code"))
    if slope.longitude is None or any(not gauge.state.silent for gauge in own):
        return own
    placed = in_use.exclude(pk__in=[gauge.pk for gauge in own]).annotate(
        x=Coalesce("longitude", "slope__longitude"), y=Coalesce("latitude", "slope__latitude")
    )
    degrees = Coalesce("reach", float(USUAL_REACH_KM)) / int(KM_A_DEGREE)  # a little over its reach
    # As `_served_by` measures it: on the flat, at the gauge's latitude.
    distances = [
        (math.hypot((gauge.x - slope.longitude) * _shrinkage(gauge.y), gauge.y - slope.latitude) * KM_A_DEGREE, gauge)
        for gauge in placed.filter(y__range=(slope.latitude - degrees, slope.latitude + degrees))
    ]
    return own + [gauge for km, gauge in sorted(distances, key=lambda pair: pair[0]) if km <= gauge.reach_km]


def within_reach(gauge: Instrument) -> Q:
    """Matches rows by their longitude and latitude. A gauge with no position reaches none."""
    place = gauge if gauge.longitude is not None else gauge.slope
    if place is None or place.longitude is None:
        return Q(pk__in=())
    east, north = (F("longitude") - place.longitude) * _shrinkage(place.latitude), F("latitude") - place.latitude
    return Q(LessThanOrEqual(east * east + north * north, (gauge.reach_km / KM_A_DEGREE) ** 2))


def _served_by(gauge: Instrument) -> Q:
    own = Q(pk=gauge.slope_id) | Q(pk__in=OwnGauge.objects.filter(gauge=gauge.pk).values("slope"))
    working = Gauge.objects.filter(retired=False, state__silent=False)
    return own | (
        within_reach(gauge)
        & ~Q(pk__in=working.exclude(slope=None).values("slope"))
        & ~Q(pk__in=OwnGauge.objects.filter(gauge__in=working).values("slope"))
    )


def _shrinkage(latitude: float) -> float:
    return math.cos(math.radians(latitude))
