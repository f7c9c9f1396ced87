"""Turning a gauge's readings into downpours, and recent downpours into storms."""

from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from monitoring.engine import DAY
from monitoring.engine.rain import SPELL_GAP, Spell, Trigger, find_spells
from monitoring.engine.series import usual_interval
from monitoring.models import Downpour, Instrument, Storm
from monitoring.services.gauges import districts_served
from monitoring.services.series import Series, joined, moment, read_series, seconds
from monitoring.signals import storm_changed
from slopeasset.common import bulk
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import RuleSet

# Older rain is history. A daily total is dated by the start of its day, and may be sent in after a weekend.
RECENT = timedelta(days=4)
# Downpours at different gauges that begin this close together are one storm.
SAME_STORM = timedelta(seconds=SPELL_GAP)
READINGS_FOR_INTERVAL = 50


def triggers_of(rules: RuleSet) -> list[Trigger]:
    return [
        Trigger(1, 12, rules.rain_12h),
        Trigger(2, 6, rules.rain_6h),
        Trigger(3, 3, rules.rain_3h),
        Trigger(4, 3, rules.rain_3h_extreme),
        Trigger(1, 24, rules.rain_day),
        Trigger(3, 24, rules.rain_day_extreme),
    ]


def find_downpours(gauge: Instrument, batch: Series, triggers: list[Trigger]) -> None:
    """Work out again the downpours that these readings bear on. They are all that is stored from first to last."""
    first, last = int(batch.times[0]), int(batch.times[-1])
    stored = list(
        Downpour.objects.filter(
            gauge=gauge.pk, ended_at__gte=moment(first - SPELL_GAP), started_at__lte=moment(last + DAY + SPELL_GAP)
        ).order_by("started_at")
    )
    start = min([first, *(seconds(downpour.started_at) for downpour in stored)])
    end = max([last + DAY, *(seconds(downpour.ended_at) for downpour in stored)])
    times, rain = joined(
        read_series(gauge.pk, end=start - DAY - 1, last=READINGS_FOR_INTERVAL),
        read_series(gauge.pk, start - DAY, first - 1),
        batch,
        read_series(gauge.pk, last + 1, end),
    )
    interval = gauge.seconds_between_readings(usual_interval(times))
    history = []
    for spell in find_spells(times, rain, triggers, interval):
        if spell.end < start:
            continue
        same = [downpour for downpour in stored if _touches(downpour, spell)]
        if same or _is_recent(spell):
            stored = [downpour for downpour in stored if downpour not in same]
            _store(gauge, spell, same)
        else:
            ends = (bulk.as_time(moment(spell.start)), bulk.as_time(moment(spell.end)))
            history.append((*ends, spell.trigger.level, spell.trigger.hours, spell.total))
    if history:
        bulk.insert(Downpour, ("started_at", "ended_at", "level", "hours", "total"), history, gauge_id=gauge.pk)
    if stored:
        # Corrected readings have undone these. One that has called a round stays, as the reason for it.
        Downpour.objects.filter(pk__in=bulk.among(downpour.pk for downpour in stored), storm=None).delete()


def _touches(downpour: Downpour, spell: Spell) -> bool:
    return (
        seconds(downpour.started_at) - SPELL_GAP <= spell.end and spell.start <= seconds(downpour.ended_at) + SPELL_GAP
    )


def _is_recent(spell: Spell) -> bool:
    return moment(spell.end) >= timezone.now() - RECENT


def _store(gauge: Instrument, spell: Spell, same: list[Downpour]) -> None:
    """Late readings may join several stored downpours into one. The first that called a round lives on."""
    downpour, *merged = sorted(same, key=lambda one: one.storm_id is None) or [Downpour(gauge_id=gauge.pk, level=0)]
    for other in merged:
        if other.storm_id is None:
            other.delete()
    is_news = _is_recent(spell) and (downpour.storm_id is None or spell.trigger.level > downpour.level)
    downpour.started_at, downpour.ended_at = moment(spell.start), moment(spell.end)
    downpour.level, downpour.hours, downpour.total = spell.trigger.level, spell.trigger.hours, spell.total
    if is_news:
        downpour.storm = storm = downpour.storm or _storm_for(downpour)
        Storm.objects.filter(pk=storm.pk).update(changed_at=timezone.now())
        _tell(gauge, downpour, storm)
    downpour.save()


def _storm_for(downpour: Downpour) -> Storm:
    if connection.vendor == "postgresql":
        # Two gauges that report at the same moment must not each begin a storm. SQLite has one writer anyway.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('monitoring.storm'))")
    began = downpour.started_at
    near = Storm.objects.filter(started_at__range=(began - SAME_STORM, began + SAME_STORM))
    return near.exclude(downpours__gauge=downpour.gauge_id).last() or Storm.objects.create(started_at=began)


def _tell(gauge: Instrument, downpour: Downpour, storm: Storm) -> None:
    """Each district hears of a storm once, from the first of its gauges to reach a trigger."""
    earlier = Notice.objects.filter(kind=Notice.Kind.RAIN, created_at__gte=storm.started_at - RECENT)
    told = set(earlier.filter(values__storm=storm.pk).values_list("districts", flat=True))
    if (untold := districts_served(gauge) - told) or not told:
        facts = {
            "storm": storm.pk,
            "instrument": gauge.code,
            "total": round(downpour.total, 1),
            "hours": downpour.hours,
        }
        notify(Notice.Kind.RAIN, f"{storm.pk}:{gauge.pk}", None, untold, **facts)
    transaction.on_commit(lambda: storm_changed.send(sender=None, storm_id=storm.pk), robust=True)
