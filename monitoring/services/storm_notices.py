"""Telling each district of a storm: when it begins, when it reaches a higher trigger, and when it is corrected."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from django.db.models import Q
from django.utils import timezone

from monitoring.models import Downpour, Storm
from monitoring.services.gauges import districts_served, districts_to_tell
from slopeasset.common.types import Values
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice

# Older rain is history. A daily total is dated by the start of its day, and may be sent in after a weekend.
RECENT = timedelta(days=4)


class Audience(NamedTuple):
    """Rain that calls visits is told apart from rain that calls none, so that the one never hides the other."""

    district_id: int | None  # None is those who see every district
    calls_visits: bool


class RainReport(NamedTuple):
    """The worst rain at one gauge, as people are told it."""

    gauge: int | None
    instrument: str
    level: int
    total: float
    hours: int
    began: str

    @classmethod
    def of(cls, downpour: Downpour) -> "RainReport":
        rain = downpour.level, round(downpour.total, 1), downpour.hours, downpour.started_at.isoformat()
        return cls(downpour.gauge_id, downpour.gauge.code, *rain)


class Beliefs(NamedTuple):
    rain: dict[Audience, RainReport]
    denied: dict[Audience, set[str]]  # the gauges whose rain they last heard was wrong, so that any there is news


def tell_of(storm: Storm, changed_gauge_ids: Collection[int]) -> None:
    """Compare the rain that stands with what each district was last told, and tell it the difference."""
    told, denied = _last_told(storm)
    outdated = {report for report in set(told.values()) if not _still_stands(report, storm)}
    downpours = storm.downpours.select_related("gauge__slope")
    if not outdated:
        downpours = downpours.filter(gauge__in=changed_gauge_ids, ended_at__gte=timezone.now() - RECENT)
    worst = _worst_rain(downpours.order_by("level", "total", "-pk"))

    districts: dict[tuple[RainReport | None, RainReport | None, bool], set[int | None]] = defaultdict(set)
    for audience in told.keys() | worst.keys():
        last, rain = told.get(audience), worst.get(audience)
        if last in outdated:
            districts[last, rain, audience.calls_visits].add(audience.district_id)
        elif rain and (last is None or rain.level > last.level or rain.instrument in denied[audience]):
            districts[None, rain, audience.calls_visits].add(audience.district_id)
    for (wrong, rain, calls_visits), district_ids in districts.items():
        facts: Values = {"storm": storm.pk, "calls_visits": calls_visits} | (rain._asdict() if rain else {})
        if wrong:
            facts["corrected"] = wrong.instrument
        kind = Notice.Kind.RAIN_CORRECTED if wrong else Notice.Kind.RAIN
        notify(kind, f"{storm.pk}:{uuid4()}", None, district_ids, **facts)


def _last_told(storm: Storm) -> Beliefs:
    """What each audience believes, from the notices that it was sent."""
    keys = Q(key__startswith=f"{Notice.Kind.RAIN}:{storm.pk}:")
    keys |= Q(key__startswith=f"{Notice.Kind.RAIN_CORRECTED}:{storm.pk}:")
    # What the first release left out of its notices.
    defaults = {"gauge": None, "level": 1, "began": storm.started_at.isoformat(), "calls_visits": True}
    told, denied = beliefs = Beliefs({}, defaultdict(set))
    for values, district_id in Notice.objects.filter(keys).order_by("pk").values_list("values", "districts"):
        facts = defaults | values
        audience = Audience(district_id, facts["calls_visits"])
        if "corrected" in facts:
            denied[audience].add(facts["corrected"])
        if "total" in facts:
            told[audience] = RainReport(**{name: facts[name] for name in RainReport._fields})
            denied[audience].discard(facts["instrument"])
        else:
            told.pop(audience, None)
    return beliefs


def _still_stands(report: RainReport, storm: Storm) -> bool:
    gauge = Q(gauge=report.gauge) if report.gauge else Q(gauge__code=report.instrument)
    began = datetime.fromisoformat(report.began)
    # Late readings may have joined it to a later storm, which does not make it false.
    same_rain = Downpour.objects.filter(gauge, Q(storm=storm) | Q(started_at__lte=began, ended_at__gte=began))
    return any((one.level, round(one.total, 1)) >= (report.level, report.total) for one in same_rain)


def _worst_rain(mildest_first: Iterable[Downpour]) -> dict[Audience, RainReport]:
    worst: dict[Audience, RainReport] = {}
    for downpour in mildest_first:
        served = districts_served(downpour.gauge)
        audiences = [Audience(pk, pk in served) for pk in districts_to_tell(downpour.gauge, served)]
        if not audiences or served == {None}:
            audiences.append(Audience(None, bool(served)))
        worst |= dict.fromkeys(audiences, RainReport.of(downpour))
    return worst
