"""Finding the slope that a failure belongs to, or else the district that must hear of it."""

from collections.abc import Sequence
from typing import NamedTuple

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among, read
from slopeasset.tabular.options import Options
from slopes.choices import Side
from slopes.extents import Along, Extent
from slopes.models import District, Failure, Slope

CHAINAGE_SLACK = 50  # metres. A crew reads a chainage off the nearest hundred-metre post
DISTRICT_REACH = 20_000  # metres to the slope whose district is taken for a failure that has none


class Whereabouts(NamedTuple):
    route: int | None = None
    chainage: float | None = None
    longitude: float | None = None
    latitude: float | None = None
    side: str | None = None

    @classmethod
    def of(cls, failure: Failure) -> "Whereabouts":
        return cls(failure.route_id, failure.chainage, failure.longitude, failure.latitude)


class Roadside(NamedTuple):
    id: int
    extent: Extent
    side: str
    height: float


def slopes_at(places: Sequence[Whereabouts], within: float = Options.within) -> list[int | None]:
    """The slope in use at each place: by chainage, or else the nearest within so many metres.

    They are sought among all slopes, so that a neighbouring district's failure is not given to one's own.
    """
    return _nearest(places, CHAINAGE_SLACK, within)


def districts_at(places: Sequence[Whereabouts], user: User | None) -> list[int | None]:
    """For failures off any slope: the district of the nearest slope, or else one in which the user will see them."""
    actor = user or User.command_line()
    seen = list(visible(District.objects.all(), actor).values_list("pk", flat=True)[:2])
    if len(seen) <= 1:
        return [seen[0] if seen else None] * len(places)
    # With no district, it is seen and heard of by those who work in them all.
    fallback = None if actor.sees_all_districts else actor.districts.values_list("pk", flat=True)[0]
    nearest = _nearest(places, DISTRICT_REACH, DISTRICT_REACH)
    theirs = visible(Slope.objects.filter(pk__in=among(set(filter(None, nearest)))), actor)
    district_of = dict(theirs.values_list("pk", "district"))
    return [district_of.get(pk or 0) or fallback for pk in nearest]


def _nearest(places: Sequence[Whereabouts], along_route: float, on_map: float) -> list[int | None]:
    from slopes.services.nearest import nearest_slopes

    found = _by_chainage(places, along_route)
    points = {
        index: (place.longitude, place.latitude)
        for index, place in enumerate(places)
        if found[index] is None and place.longitude is not None and place.latitude is not None
    }
    if points:
        for index, pk in zip(points, nearest_slopes(list(points.values()), on_map), strict=True):
            found[index] = pk
    return found


def _by_chainage(places: Sequence[Whereabouts], reach: float) -> list[int | None]:
    slopes = Slope.objects.filter(retired=False, route__in=among({place.route for place in places if place.route}))
    along = Along(
        (route, extent, Roadside(pk, extent, side, height or 0))
        for pk, route, start, end, side, height in read(
            slopes, "pk", "route", "chainage_start", "chainage_end", "side", "height"
        )
        if (extent := Extent.between(start, end))
    )

    def best(place: Whereabouts) -> int | None:
        if place.route is None or (chainage := place.chainage) is None:
            return None
        near = along.meeting(place.route, Extent(chainage - reach, chainage + reach))
        near = [slope for slope in near if {slope.side, place.side} != {Side.LEFT, Side.RIGHT}]
        # Where slopes face each other across the road, the higher is the likelier to have shed it.
        near.sort(key=lambda slope: (slope.extent.distance_to(chainage), -slope.height, slope.id))
        return near[0].id if near else None

    return list(map(best, places))
