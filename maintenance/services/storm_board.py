"""The duty officer's view of a storm: each stretch, and each gauge that no stretch names. It solves nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from maintenance.models import Closure, Patrol
from maintenance.services.closures import districts_beside
from monitoring.choices import RainLevel
from monitoring.models import Gauge
from monitoring.services.gauges import districts_served, districts_to_tell, slopes_served
from monitoring.services.outlook import Advice, Outlook, Outlooks
from scoring.choices import Tier
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.types import Values
from slopeasset.notices.delivery import notify, notify_urgently
from slopeasset.notices.models import Notice
from slopes.extents import Along, Extent
from slopes.models import Slope, Stretch

SLOPES_SHOWN = 3
REPORT_SHOWN_FOR = timedelta(days=2)


class WetSlope(NamedTuple):
    id: int
    code: str
    is_urgent: bool | None
    risk: int | None  # None until it has been judged wet
    fos: float | None

    @property
    def url(self) -> str:
        return Slope(pk=self.id, code=self.code).get_absolute_url()


@dataclass
class Place:
    stretch: Stretch | None
    outlook: Outlook | None  # None for a stretch with no gauge in use
    closure: Closure | None = None
    patrol: Patrol | None = None  # the one that is out
    report: Patrol | None = None  # the latest to have reported
    worst: list[WetSlope] = field(default_factory=list)
    slope_count: int = 0
    not_judged: int = 0
    is_elsewhere: bool = False  # it has slopes, and none is the user's

    def __str__(self) -> str:
        return str(self.stretch or (self.outlook and self.outlook.gauge))

    @property
    def now(self) -> Advice | None:
        return self.outlook.now if self.outlook else None

    @property
    def ahead(self) -> Advice | None:
        return self.outlook.ahead if self.outlook else None

    @property
    def is_known(self) -> bool:
        return self.outlook is not None and self.outlook.is_known

    @property
    def is_in_danger(self) -> bool:
        return self.report is not None and self.report.found_danger

    @property
    def is_active(self) -> bool:
        return bool(self.now or self.ahead or self.closure or self.patrol or self.is_in_danger)

    @property
    def awaits_closing(self) -> bool:
        is_advised = self.is_in_danger or _rank(self.now) == RainLevel.CLOSE.rank
        return is_advised and self.stretch is not None and self.closure is None

    def add_slope(self, slope: WetSlope) -> None:
        """Add them worst first."""
        self.slope_count += 1
        self.not_judged += slope.risk is None
        if len(self.worst) < SLOPES_SHOWN:
            self.worst.append(slope)


def places(user: User) -> list[Place]:
    """Those on the user's routes, the most pressing first."""
    closures = {one.stretch_id: one for one in visible(Closure.objects.in_force(), user).select_related("closed_by")}
    patrols = visible(Patrol.objects.select_related("assignee"), user)
    out = {one.stretch_id: one for one in patrols.filter(pk__in=Patrol.objects.out())}
    latest = Patrol.objects.reported().filter(stretch=OuterRef("stretch")).order_by("-reported_at").values("pk")[:1]
    # A danger stays until another patrol finds the road clear.
    is_news = Q(reported_at__gte=timezone.now() - REPORT_SHOWN_FOR) | Q(finding=Patrol.Finding.DANGER)
    reports = {one.stretch_id: one for one in patrols.filter(is_news, pk=Subquery(latest))}
    # One that was retired while closed must still be reopened.
    stretches = visible(Stretch.objects.filter(Q(retired=False) | Q(pk__in=among({*closures, *out}))), user)
    if not user.sees_all_districts:
        their_routes = Q(route__in=visible(Slope.objects.exclude(route=None), user).values("route"))
        stretches = stretches.filter(their_routes | ~Q(route__in=Slope.objects.exclude(route=None).values("route")))
    outlooks = Outlooks()
    found = [
        Place(one, outlooks.of(one.gauge, one.pk), closures.get(one.pk), out.get(one.pk), reports.get(one.pk))
        for one in stretches.select_related("route").order_by("route__name", "chainage_start")
    ]
    named = {place.stretch.gauge for place in found if place.stretch}
    found += [Place(None, outlooks.of(code)) for code in outlooks.gauges if code not in named]
    return sorted(found, key=_pressing_first)


def _rank(advice: Advice | None) -> int:
    return advice.level.rank if advice else 0


def _pressing_first(place: Place) -> tuple[bool, bool, int, int, bool, bool]:
    waits = not place.awaits_closing, place.closure is None
    return *waits, -_rank(place.now), -_rank(place.ahead), not place.is_active, place.is_known


def add_worst_slopes(active: list[Place], user: User) -> None:
    for place, row in _beside(active, _worst_first(visible(_on_routes(active), user))):
        place.add_slope(_wet_slope(row))
    without = [place for place in active if not place.slope_count]
    for place, _row in _beside(without, _on_routes(without).values("route", "chainage_start", "chainage_end")):
        place.is_elsewhere = True
    for place in active:
        if place.stretch is None and place.outlook:
            for row in _worst_first(visible(slopes_served(place.outlook.gauge), user)):
                place.add_slope(_wet_slope(row))


def _beside(group: list[Place], slopes: QuerySet) -> Iterator[tuple[Place, Values]]:
    along = Along((place.stretch.route_id, place.stretch.ends, place) for place in group if place.stretch)
    for row in slopes:
        for place in along.meeting(row["route"], Extent.between(row["chainage_start"], row["chainage_end"])):
            yield place, row


def _on_routes(active: list[Place]) -> QuerySet[Slope]:
    routes = {place.stretch.route_id for place in active if place.stretch}
    return Slope.objects.filter(retired=False, route__in=among(routes))


def _worst_first(slopes: QuerySet[Slope]) -> QuerySet:
    """One that has not been judged wet yet takes its place by its score, so that it is not hidden meanwhile."""
    rows = slopes.annotate(is_urgent=Q(score__tier=Tier.URGENT), risk=F("wet_verdict__risk"), fos=F("wet_verdict__fos"))
    worst = F("is_urgent").desc(nulls_last=True), Coalesce("risk", "score__risk", 25).desc()
    rows = rows.order_by(*worst, Coalesce("wet_verdict__margin", 1.0), "code")
    return rows.values(*WetSlope._fields, "route", "chainage_start", "chainage_end")


def _wet_slope(row: Values) -> WetSlope:
    return WetSlope(*(row[name] for name in WetSlope._fields))


def slopes_to_judge_wet() -> list[QuerySet[Slope]]:
    active = [place for place in places(User.command_line()) if place.is_active]
    # A gauge that some stretch names is still listed for a district that has none of its stretches.
    gauges = {place.outlook.gauge for place in active if place.outlook}
    return [_on_routes(active), *map(slopes_served, gauges)] if active else []


def tell_advice() -> None:
    """Tell, once, of stretches at the level to patrol or close, and of forecasts that would bring a place to it.

    A gauge's own measured rain is told as heavy rain.
    """
    news: dict[tuple[Advice, bool], list[Place]] = defaultdict(list)
    for place in places(User.command_line()):
        outlook = place.outlook
        if outlook is None:
            continue
        # A late gauge counts too. Its last batch may have come just before the storm cut it off.
        if place.stretch and place.now and place.now.level != RainLevel.WATCH:
            news[place.now, False].append(place)
        is_fresh = outlook.forecast is not None and not outlook.forecast.is_stale
        if is_fresh and place.ahead and _rank(place.ahead) > max(_rank(place.now), RainLevel.WATCH.rank):
            news[place.ahead, True].append(place)
    for (advice, is_forecast), group in news.items():
        for gauge in {place.outlook.gauge for place in group if place.outlook}:
            own = [place for place in group if place.outlook and place.outlook.gauge == gauge]
            _tell(gauge, own, advice, is_forecast)


def _tell(gauge: Gauge, group: list[Place], advice: Advice, is_forecast: bool) -> None:
    stretches = sorted((place.stretch for place in group if place.stretch), key=lambda stretch: stretch.pk)
    # Each new issue moves the hour a little, which is no news.
    occasion = f"forecast {timezone.localdate(advice.time)}" if is_forecast else advice.time.isoformat()
    which = sha256(repr([stretch.pk for stretch in stretches]).encode()).hexdigest()[:16]
    event = f"{gauge.pk}:{advice.level}:{occasion}:{which}"
    if Notice.objects.filter(key=f"{Notice.Kind.ROAD_ADVICE}:{event}").exists():
        return
    served = {pk for stretch in stretches for pk in districts_beside(stretch)} if stretches else districts_served(gauge)
    needs_decision = advice.level == RainLevel.CLOSE and not is_forecast
    (notify_urgently if needs_decision else notify)(
        Notice.Kind.ROAD_ADVICE,
        event,
        None,
        districts_to_tell(gauge, served),
        instrument=gauge.code,
        stretches=[str(stretch) for stretch in stretches],
        stretch_ids=[stretch.pk for stretch in stretches],
        level=advice.level,
        at=advice.time.isoformat(),
        is_forecast=is_forecast,
    )
