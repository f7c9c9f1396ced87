"""Suggesting a new slope where failures that lie off the register cluster, and registering it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.tabular.edits import Fields
from slopeasset.tabular.merge import batches, look_up
from slopes.models import District, Route, Slope
from slopes.models.incidents import place_text
from slopes.models.register import chainage_text, code_of_position
from slopes.services.failures import attach, match_to_register, off_slope
from slopes.services.register import save_slope, save_slopes_by_code

CLUSTER_RADIUS = 100  # metres
FEWEST = 2


class Fall(NamedTuple):
    """A failure's columns, under the model's own names."""

    id: UUID
    date: date
    volume: float | None
    named_slope: str
    district_id: int | None
    route_id: int | None
    route__name: str | None
    chainage: float | None
    longitude: float | None
    latitude: float | None


@dataclass
class Cluster:
    falls: list[Fall]  # oldest first

    @property
    def first(self) -> Fall:
        return self.falls[0]

    @property
    def last(self) -> Fall:
        return self.falls[-1]

    @property
    def largest(self) -> float | None:
        return max((fall.volume for fall in self.falls if fall.volume), default=None)

    @property
    def on_route(self) -> Fall | None:
        """The middle one by chainage, on the route of the latest that has one."""
        along = [fall for fall in self.falls if fall.route_id and fall.chainage is not None]
        along = sorted((fall for fall in along if fall.route_id == along[-1].route_id), key=attrgetter("chainage"))
        return along[(len(along) - 1) // 2] if along else None

    @property
    def position(self) -> tuple[float, float] | tuple[None, None]:
        points = [(fall.longitude, fall.latitude) for fall in self.falls if fall.longitude is not None]
        if not points:
            return None, None
        longitudes, latitudes = zip(*points, strict=True)
        return round(fmean(longitudes), 6), round(fmean(latitudes), 6)

    @property
    def place(self) -> str:
        if middle := self.on_route:
            return place_text(middle.route__name, middle.chainage, None, None)
        return place_text(None, None, *self.position)

    @property
    def code(self) -> str:
        """The one that its failures name, or one such as an import would give a slope there."""
        if self.first.named_slope:
            return self.first.named_slope
        if middle := self.on_route:
            return f"{(middle.route__name or '')[:70]}-{chainage_text(middle.chainage or 0)}"
        longitude, latitude = self.position
        return code_of_position(longitude or 0, latitude or 0)

    def as_slope(self) -> Fields:
        longitude, latitude = self.position
        values = {"code": self.code, "district": self.last.district_id, "longitude": longitude, "latitude": latitude}
        if middle := self.on_route:
            # No end is given: the falls do not show how long the slope is, and a short length would lower its risk.
            values |= {"route": middle.route_id, "chainage_start": middle.chainage}
        return values


def clusters(user: User) -> list[Cluster]:
    """Every failure that lies off the register, in groups. Those with the most come first, then the latest."""
    from slopes.services.nearest import in_space

    named, along, loose = defaultdict(list), defaultdict(list), defaultdict(list)
    for fall in map(Fall._make, off_slope(user).order_by("date", "pk").values_list(*Fall._fields)):
        if fall.named_slope:
            named[fall.named_slope].append(fall)
        elif fall.route_id and fall.chainage is not None:
            along[fall.district_id, fall.route_id].append(fall)
        else:
            loose[fall.district_id].append(fall)
    groups = list(named.values())
    for falls in along.values():
        groups += _gathered(falls, [[fall.chainage or 0] for fall in falls])
    for falls in loose.values():
        groups += _gathered(falls, in_space([(fall.longitude or 0, fall.latitude or 0) for fall in falls]).tolist())
    return sorted(map(Cluster, groups), key=lambda one: (len(one.falls), one.last.date), reverse=True)


def _gathered(falls: list[Fall], metres: Sequence[Sequence[float]]) -> Iterator[list[Fall]]:
    """The fall with the most neighbours takes them first. Chains are not followed, or a town would be one slope."""
    from scipy.spatial import KDTree

    neighbours = KDTree(metres).query_ball_point(metres, CLUSTER_RADIUS, return_sorted=True)
    taken: set[int] = set()
    for centre in sorted(range(len(falls)), key=lambda index: -len(neighbours[index])):
        if centre not in taken:
            members = [index for index in neighbours[centre] if index not in taken]
            taken.update(members)
            yield [falls[index] for index in members]


def cluster_of(failure_id: UUID, user: User) -> Cluster | None:
    return next((one for one in clusters(user) if any(fall.id == failure_id for fall in one.falls)), None)


@transaction.atomic
def register_cluster(cluster: Cluster, given: Fields, user: User) -> Slope:
    """Register a slope where these failures lie, and give them to it. `given` overrules what is suggested."""
    # Locked first, so that two people who take up one suggestion do not make two slopes.
    free = off_slope(user).select_for_update(of=["self"]).only("pk")
    if len(free.in_bulk([fall.id for fall in cluster.falls])) < len(cluster.falls):
        raise ValidationError(_("Somebody has just given these failures a slope."))
    if Slope.objects.filter(code=given.get("code", cluster.code)).exists():
        raise ValidationError(_("A slope already has this code. Give another, or attach the failures to that slope."))
    [values] = _with_records([cluster.as_slope()])
    slope = save_slope(None, values | given, user)
    attach({fall.id: slope.pk for fall in cluster.falls}, user)
    return slope


@transaction.atomic
def register_named(user: User) -> int:
    """Register every slope that failures name, however few they are. Returns how many."""
    named = [cluster.as_slope() for cluster in clusters(user) if cluster.first.named_slope]
    taken = {code for (code,) in look_up(Slope.objects.all(), "code", [values["code"] for values in named])}
    # The agency's own codes tell them apart, though its positions may be too coarse to.
    new = [values | {"allow_duplicate": True} for values in _with_records(named) if values["code"] not in taken]
    for batch in batches(new):
        save_slopes_by_code(list(batch), user)
    # A failure for which the ledger names no slope is most likely on none of those that it does name. Their positions
    # are only those of their failures, and giving it to the nearest would invent a history.
    match_to_register(user, by_name_only=True)
    return len(new)


def _with_records(slopes: list[Fields]) -> list[Fields]:
    """With each district and route in place of its id, as a form gives them."""
    districts, routes = District.objects.in_bulk(), Route.objects.in_bulk()
    return [one | {"district": districts.get(one["district"]), "route": routes.get(one.get("route"))} for one in slopes]
