"""Working out a gauge's downpours from its stored readings, and gathering recent downpours into storms."""

from collections import defaultdict
from datetime import timedelta
from functools import cached_property

from django.db import connection, transaction
from django.db.models import Min
from django.utils import timezone

from monitoring.engine import DAY
from monitoring.engine.rain import SPELL_GAP, Spell, find_spells
from monitoring.engine.series import usual_interval
from monitoring.models import Downpour, Instrument, Reading, Storm
from monitoring.services.series import READINGS_FOR_INTERVAL, Series, joined, moment, read_series, seconds
from monitoring.services.storm_notices import RECENT, tell_of
from monitoring.services.triggers import Triggers
from monitoring.signals import storm_changed
from slopeasset.common import bulk

# Downpours at different gauges that begin this close together are one storm.
SAME_STORM = timedelta(seconds=SPELL_GAP)
# If a correction puts a downpour's start off by more than this, it is other rain: visits may have been made before it.
SAME_START = timedelta(hours=6)


class Storms:
    """Brings the downpours of some locked gauges up to date, and then announces the storms that this changed."""

    def __init__(self) -> None:
        self._changed: dict[int, set[int]] = defaultdict(set)  # each storm's id, and the gauges that changed it

    @cached_property
    def triggers(self) -> Triggers:
        return Triggers()

    def follow_readings(self, gauge: Instrument, first: int, last: int, whole: Series, is_appended: bool) -> None:
        """Readings have changed from `first` to `last`, and `whole` is all that is now stored in that time."""
        if gauge.interval is None:
            # The interval is judged from the readings around, so these may change how their neighbours are read.
            before = read_series(gauge.pk, end=first - 1, last=READINGS_FOR_INTERVAL)
            if len(before.times) and (not is_appended or len(before.times) < READINGS_FOR_INTERVAL):
                first, whole = int(before.times[0]), joined(before, whole)
            if not is_appended:
                later = Reading.objects.filter(instrument=gauge.pk, time__gt=last).order_by("time")
                end = max(later.values_list("time", flat=True)[:READINGS_FOR_INTERVAL], default=last)
                last, whole = end, joined(whole, read_series(gauge.pk, last + 1, end))
        self._find_downpours(gauge, first, last, whole)

    def follow_settings(self, gauge: Instrument, former: Instrument) -> None:
        recent = timezone.now() - RECENT
        whole = read_series(gauge.pk) if gauge.interval != former.interval else read_series(gauge.pk, seconds(recent))
        if len(whole.times):
            self._find_downpours(gauge, int(whole.times[0]), int(whole.times[-1]), whole)
        # It may serve other slopes than it did.
        for downpour in Downpour.objects.filter(gauge=gauge.pk, ended_at__gte=recent).exclude(storm=None):
            _lock_storms()
            self._note_change(downpour)

    def announce(self) -> None:
        for storm_id, gauge_ids in sorted(self._changed.items()):
            storm = Storm.objects.annotate(first_rain=Min("downpours__started_at")).get(pk=storm_id)
            storm.started_at = max(storm.started_at, storm.first_rain or storm.started_at)
            storm.changed_at = timezone.now()
            storm.save()
            tell_of(storm, gauge_ids)
            _signal_after_commit(storm.pk)

    def _find_downpours(self, gauge: Instrument, first: int, last: int, whole: Series) -> None:
        triggers = self.triggers.at(gauge.pk)
        reach = max([DAY, *(trigger.reach for trigger in triggers)])
        near = Downpour.objects.filter(
            gauge=gauge.pk, ended_at__gte=moment(first - SPELL_GAP), started_at__lte=moment(last + reach + SPELL_GAP)
        )
        stored = list(near.select_related("storm").order_by("started_at"))
        start = min([first, *(seconds(downpour.started_at) for downpour in stored)])
        end = max([last + reach, *(seconds(downpour.ended_at) for downpour in stored)])
        times, rain = joined(
            read_series(gauge.pk, end=start - reach - 1, last=READINGS_FOR_INTERVAL),
            read_series(gauge.pk, start - reach, first - 1),
            whole,
            read_series(gauge.pk, last + 1, end),
        )
        interval = gauge.seconds_between_readings(usual_interval(times))
        self._replace(gauge, stored, find_spells(times, rain, triggers, interval, since=start))

    def _replace(self, gauge: Instrument, stored: list[Downpour], spells: list[Spell]) -> None:
        """Store the spells in place of these downpours. One that is part of a storm lives on, if its rain does."""
        in_storms = [downpour for downpour in stored if downpour.storm_id]
        if in_storms or any(map(_is_recent, spells)):
            _lock_storms()
        current: list[tuple[Downpour, Spell]] = []
        history = []
        for spell in spells:
            # Late readings may join several into one. The latest lives on, as its visits come after all the rain.
            if same := [downpour for downpour in in_storms if _is_same_rain(downpour, spell)]:
                in_storms.remove(same[-1])
                current.append((same[-1], spell))
            elif _is_recent(spell):
                current.append((Downpour(gauge_id=gauge.pk), spell))
            else:
                ends = (bulk.as_time(moment(spell.start)), bulk.as_time(moment(spell.end)))
                history.append((*ends, spell.level, spell.hours, spell.total))
        if gone := in_storms + [downpour for downpour in stored if downpour.storm_id is None]:
            Downpour.objects.filter(pk__in=bulk.among(downpour.pk for downpour in gone)).delete()
        for downpour in in_storms:
            self._note_change(downpour)
        for downpour, spell in current:
            self._store(downpour, spell)
        if history:
            bulk.insert(Downpour, ("started_at", "ended_at", "level", "hours", "total"), history, gauge_id=gauge.pk)

    def _store(self, downpour: Downpour, spell: Spell) -> None:
        only_goes_on = (
            downpour.storm_id is not None
            and (downpour.started_at, downpour.level) == (moment(spell.start), spell.level)
            and downpour.total <= spell.total
        )
        downpour.started_at, downpour.ended_at = moment(spell.start), moment(spell.end)
        downpour.level, downpour.hours, downpour.total = spell.level, spell.hours, spell.total
        downpour.storm = downpour.storm or _storm_for(downpour)
        downpour.save()
        if not only_goes_on:
            self._note_change(downpour)

    def _note_change(self, downpour: Downpour) -> None:
        if downpour.storm_id:
            self._changed[downpour.storm_id].add(downpour.gauge_id)


def _is_recent(spell: Spell) -> bool:
    return moment(spell.end) >= timezone.now() - RECENT


def _is_same_rain(downpour: Downpour, spell: Spell) -> bool:
    """Whether the spell is the rain for which the downpour's storm called visits."""
    assert downpour.storm is not None
    called_for = max(downpour.started_at, downpour.storm.started_at)
    # A spell that is no longer recent can call no storm of its own, so it keeps this one wherever it begins.
    latest_start = called_for + SAME_START if _is_recent(spell) else downpour.ended_at + SAME_STORM
    return moment(spell.start) <= latest_start and moment(spell.end) >= called_for - SAME_STORM


def _lock_storms() -> None:
    """Two gauges that report at the same moment must not each begin a storm, nor each tell the same district."""
    if connection.vendor == "postgresql":  # SQLite has one writer anyway
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('monitoring.storm'))")


def _storm_for(downpour: Downpour) -> Storm:
    """A storm that proved false is never joined: its visits were made, or called off, before this rain."""
    began = downpour.started_at
    near = Storm.objects.filter(started_at__range=(began - SAME_STORM, began + SAME_STORM), downpours__isnull=False)
    return near.exclude(downpours__gauge=downpour.gauge_id).last() or Storm.objects.create(started_at=began)


def _signal_after_commit(storm_id: int) -> None:
    transaction.on_commit(lambda: storm_changed.send(sender=None, storm_id=storm_id), robust=True)
