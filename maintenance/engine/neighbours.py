"""Slopes that lie close enough along a route to be worked from one set-up."""

from collections.abc import Iterable

Place = tuple[int, float, float, int]  # a route, the chainages at which a slope starts and ends, and its id


def groups_of(places: Iterable[Place], within: float) -> dict[int, int]:
    """For each slope that has a neighbour, the id of its group's first slope along the route.

    Each member starts within this distance of the end of that first slope. Were it enough to be near any member,
    a whole mountain road could pass for one site.
    """
    groups: dict[int, int] = {}
    first, first_route, reach = 0, None, 0.0
    for route, start, end, slope in sorted(places):
        if route == first_route and start <= reach:
            groups[first] = groups[slope] = first
        else:
            first, first_route, reach = slope, route, end + within
    return groups
