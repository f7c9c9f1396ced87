"""Reading the road below many slopes at once."""

import math
from collections.abc import Collection, Iterable

from scoring.verdicts.state import Road, StretchFacts
from slopeasset.common.bulk import among, one_of, read
from slopes.extents import Along, Extent
from slopes.models import Slope, Stretch


def roads_of(slope_ids: Collection[int]) -> dict[int, Road]:
    """For each of these slopes that lies beside a stretch, or may."""
    if not Stretch.objects.in_use().exists():
        return {}
    slopes = read(
        Slope.objects.filter(one_of("pk", slope_ids)).exclude(route=None),
        *("pk", "route", "chainage_start", "chainage_end"),
    )
    stretches = Stretch.objects.in_use().filter(route__in=among({route for _pk, route, _start, _end in slopes}))
    return roads_beside(slopes, read(stretches, "route", "chainage_start", "chainage_end", *StretchFacts._fields))


def roads_beside(slopes: Iterable[tuple], stretches: Iterable[tuple]) -> dict[int, Road]:
    """A slope is its id, route and two chainages. A stretch is its route, two chainages and facts."""
    placed = [
        (route, Extent.of_stretch(start, end), StretchFacts._make(facts)) for route, start, end, *facts in stretches
    ]
    along, wholly_covered = Along(placed), {route for route, extent, _facts in placed if extent == (0, math.inf)}
    roads = {}
    for pk, route, start, end in slopes:
        extent = Extent.between(start, end)
        if beside := along.meeting(route, extent):
            length = extent.high - extent.low if extent else None
            roads[pk] = Road(beside, length, may_lie_elsewhere=extent is None and route not in wholly_covered)
    return roads
