"""Finding new slopes that are likely to be stored ones again, under another spelling or an invented code."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.names import alike_key
from slopes.choices import Side
from slopes.models import Slope

# The codes that an import gives to rows with none: from a chainage, or from a position.
INVENTED = re.compile(r"(?:^|-)(?P<line>[A-Z]{0,2})K\d+\+\d{3}(?:-|$)|^[NS]\d+\.\d{5}-[EW]\d+\.\d{5}$")
SAME_POINT_DEGREES = 0.00005  # about 5 m


class Place(NamedTuple):
    code: str
    route: int | None
    chainage_start: float | None
    chainage_end: float | None
    side: str | None
    longitude: float | None
    latitude: float | None


def likely_duplicates(
    new: Mapping[int, Place], user: User | None, distinct: Collection[int] = (), itself: int | None = None
) -> dict[int, str]:
    """A warning for each likely duplicate, under its key in `new`.

    `distinct` holds the stored slopes that the same file lists, and so may share a place with these. `itself` is a
    stored slope that is being given a new code.
    """
    if not new:
        return {}
    same_code, same_place = _with_alike_code(new, itself), {} if itself else _in_same_place(new, distinct)
    twins = Slope.objects.filter(pk__in=among({*same_code.values(), *same_place.values()}))
    codes = dict(visible(twins, user or User.command_line()).values_list("pk", "code"))
    elsewhere = _("of another district")
    warnings = _alike_among(new)
    for found, message in (
        (same_place, _("Slope %(code)s is already stored at this place.")),
        (same_code, _("Slope %(code)s is already stored, and its code differs only in case, spacing or width.")),
    ):
        warnings |= {key: message % {"code": codes.get(pk, elsewhere)} for key, pk in found.items()}
    return warnings


def _alike_among(new: Mapping[int, Place]) -> dict[int, str]:
    message = _("Another row has the code %(code)s, which differs only in case, spacing or width.")
    first_spelling: dict[str, str] = {}
    return {
        key: message % {"code": first}
        for key, place in new.items()
        if (first := first_spelling.setdefault(alike_key(place.code), place.code)) != place.code
    }


def _with_alike_code(new: Mapping[int, Place], itself: int | None) -> dict[int, int]:
    wanted = {key: alike_key(place.code) for key, place in new.items()}
    stored = Slope.objects.order_by()
    # No index knows our key, so the digits narrow the search when one slope is added.
    for digit, full_width in zip("0123456789", "０１２３４５６７８９", strict=True):
        if all(digit in code for code in wanted.values()):
            stored = stored.filter(Q(code__contains=digit) | Q(code__contains=full_width))
    ids = {alike_key(code): pk for pk, code in stored.values_list("pk", "code") if pk != itself}
    return {key: ids[code] for key, code in wanted.items() if code in ids}


def _in_same_place(new: Mapping[int, Place], distinct: Collection[int]) -> dict[int, int]:
    """Two slopes with codes of their own may share a place, so one of a pair must have an invented code."""
    by_spot: dict[tuple[int, ...], list[tuple[int, Place]]] = {}
    for pk, stored in _stored_near(new.values()):
        if pk not in distinct:
            for spot in _spots(stored, reach=(0,)):
                by_spot.setdefault(spot, []).append((pk, stored))
    found = {}
    for key, place in new.items() if by_spot else ():
        near = (one for spot in _spots(place, reach=(-1, 0, 1)) for one in by_spot.get(spot, ()))
        if twin := next((pk for pk, stored in near if _is_same_place(place, stored)), None):
            found[key] = twin
    return found


def _stored_near(places: Collection[Place]) -> Iterator[tuple[int, Place]]:
    near = Q(pk=None)
    for name, margin in (("chainage_start", 1), ("longitude", SAME_POINT_DEGREES)):
        if values := [value for place in places if (value := getattr(place, name)) is not None]:
            near |= Q(**{f"{name}__range": (min(values) - margin, max(values) + margin)})
    stored = Slope.objects.filter(near, retired=False).order_by()
    if not any(INVENTED.search(place.code) for place in places):
        stored = stored.filter(Q(code__contains="+") | Q(code__contains="."))
    return ((pk, Place(*rest)) for pk, *rest in stored.values_list("pk", *Place._fields))


def _spots(place: Place, reach: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Its metre of chainage and its square of the map, with those that are `reach` away."""
    if place.chainage_start is not None:
        yield from ((round(place.chainage_start) + step,) for step in reach)
    if place.longitude is not None and place.latitude is not None:
        east, north = (math.floor(degrees / SAME_POINT_DEGREES) for degrees in (place.longitude, place.latitude))
        yield from ((east + across, north + up) for across, up in product(reach, reach))


def _is_same_place(one: Place, other: Place) -> bool:
    invented = [found for place in (one, other) if (found := INVENTED.search(place.code))]
    carriageways = {found["line"] for found in invented if found["line"]}
    if not invented or len(carriageways) > 1 or {one.side, other.side} == {Side.LEFT, Side.RIGHT}:
        return False
    if _is_near(one.longitude, other.longitude, SAME_POINT_DEGREES):
        return _is_near(one.latitude, other.latitude, SAME_POINT_DEGREES)
    if not _is_near(one.chainage_start, other.chainage_start, 1):
        return False
    if one.route and other.route:
        return one.route == other.route
    # With a route unknown, two roads' slopes are unlikely to share both ends.
    return None in (one.chainage_end, other.chainage_end) or _is_near(one.chainage_end, other.chainage_end, 1)


def _is_near(one: float | None, other: float | None, most: float) -> bool:
    return one is not None and other is not None and abs(one - other) <= most
