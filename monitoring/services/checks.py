"""Working out instruments' state from their stored readings. It runs in the transaction that brings the change."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from monitoring.choices import Kind
from monitoring.engine import DAY
from monitoring.engine.levels import Breach, Findings, examine, warning_hold
from monitoring.engine.series import usual_interval
from monitoring.engine.water import level_in_use
from monitoring.models import Instrument, InstrumentState
from monitoring.services.alarms import Alarms
from monitoring.services.depths import follow_boreholes
from monitoring.services.gauges import districts_served, districts_to_tell
from monitoring.services.measurements import NEWS_DAYS, from_datum, levels_of, measurements, news_from
from monitoring.services.series import (
    FOREVER,
    READINGS_FOR_INTERVAL,
    Series,
    StoredSeries,
    moment,
    read_series,
    seconds,
)
from monitoring.services.storms import Storms
from slopeasset.common.bulk import among
from slopeasset.common.clock import latest_believable
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models.register import touch_without_waiting

STATE_FIELDS = [field.name for field in InstrumentState._meta.fields if not field.primary_key]


class Change(NamedTuple):
    """Readings that are added, corrected or withdrawn, from the time `first` to the time `last`."""

    first: int
    last: int
    revises: bool  # some stored reading is corrected or withdrawn
    whole: Series | None = None  # all that will be stored in that time, if it is at hand and need not be read back


class Check:
    """Locks some instruments, checks them one by one, and then stores what it found."""

    def __init__(self, instrument_ids: Collection[int]) -> None:
        ids = among(instrument_ids)
        locked = Instrument.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
        self.instruments = {instrument.pk: instrument for instrument in locked}
        self.now = timezone.now()
        self.alarms = Alarms(instrument_ids)
        self.storms = Storms()
        self.changed_slopes: set[int | None] = set()
        self._states = {state.pk: state for state in InstrumentState.objects.filter(pk__in=ids)}
        self._checked: list[InstrumentState] = []

    @contextmanager
    def changing(self, instrument: Instrument, change: Change) -> Iterator[None]:
        """Write the change inside this block. The instrument is checked when it ends."""
        state = self._state_of(instrument)
        accepted = self.alarms.accepted(instrument, state.interval, change.first)
        yield
        whole = change.whole or read_series(instrument.pk, change.first, change.last)
        is_appended = state.read_at is not None and change.first > seconds(state.read_at)
        if instrument.is_gauge:
            self.storms.follow_readings(instrument, change.first, change.last, whole, is_appended)
        self._check(instrument, state, change.first, accepted, whole if is_appended else None)
        if not is_appended:
            self.alarms.review(instrument, state.interval, change.first, change.revises)

    def settings_changed(self, instrument: Instrument, former: Instrument | None) -> None:
        state, accepted = self._state_of(instrument), None
        if former and state.read_at:
            accepted = self.alarms.accepted(former, state.interval, seconds(state.read_at))
            if instrument.is_gauge and not instrument.retired:
                self.storms.follow_settings(instrument, former)
        self._check(instrument, state, FOREVER, accepted)
        self.alarms.share(instrument)

    def finish(self) -> None:
        InstrumentState.objects.bulk_create(
            self._checked, update_conflicts=True, unique_fields=["instrument"], update_fields=STATE_FIELDS
        )
        self.storms.announce()
        if slope_ids := [pk for pk in self.changed_slopes | self.alarms.changed_slopes if pk is not None]:
            touch_without_waiting(slope_ids)

    def _state_of(self, instrument: Instrument) -> InstrumentState:
        return self._states.get(instrument.pk) or InstrumentState(instrument=instrument)

    def _check(
        self,
        instrument: Instrument,
        old: InstrumentState,
        since: int,
        accepted: list[Breach] | None,
        appended: Series | None = None,
    ) -> None:
        """Work the state out afresh, and look for an alarm from `since` on.

        If readings were only `appended`, the old state saves going over the earlier ones. The result is the same.
        """
        times = StoredSeries(instrument.pk, appended).read(last=READINGS_FOR_INTERVAL).times
        interval = instrument.seconds_between_readings(usual_interval(times))
        state = InstrumentState(instrument=instrument, interval=interval, silent=old.silent)
        if len(times):
            last, news = int(times[-1]), news_from(self.now, interval)
            # Of history, only the last reading can raise an alarm: it is the last that we know of the slope.
            alarms_from = min(max(since, news), last)
            warnings_from = last - warning_hold(interval) + 1
            if appended and not old.is_warning and interval == old.interval:
                warnings_from = max(warnings_from, since)
            start = min(alarms_from, warnings_from)
            series = measurements(instrument, interval, instrument.datum, start, latest=appended)
            found = examine(*series, series.place_of(start), levels_of(instrument))
            breaches = [breach for breach in found.breaches if breach.time >= alarms_from]
            _record(state, series, found, warnings_from)
            if instrument.kind == Kind.WATER_LEVEL:
                heights = from_datum((appended or read_series(instrument.pk)).values, instrument.datum)
                state.water_level = level_in_use(heights, old.water_level if appended else None)
            self.alarms.raise_for(instrument, breaches, accepted, last, news)
        self._expect_next_reading(instrument, state)
        self._checked.append(state)
        if _as_scoring_sees(state) != _as_scoring_sees(old):
            self.changed_slopes.add(instrument.slope_id)

    def _expect_next_reading(self, instrument: Instrument, state: InstrumentState) -> None:
        patience = timedelta(seconds=instrument.seconds_until_silent(state.interval))
        due = (state.read_at or instrument.registered_at) + patience
        is_expected = not instrument.retired and (state.read_at is not None or self._awaits_first(instrument))
        state.silent_from = due if is_expected else None
        # A record that ended long ago is silent at once, with no notice. A lapse of days is left for `report_silence`.
        long_ago = due < self.now - timedelta(days=NEWS_DAYS)
        state.silent = is_expected and due <= self.now and (state.silent or long_ago)

    def _awaits_first(self, instrument: Instrument) -> bool:
        """An inclinometer is waited for until one of its depths has been read. From then on, those depths are."""
        return instrument.borehole_id is None and instrument.pk not in self._read_by_depth

    @cached_property
    def _read_by_depth(self) -> set[int | None]:
        read = Instrument.objects.filter(borehole__in=among(self.instruments), state__read_at__isnull=False)
        return set(read.values_list("borehole", flat=True))


def settings_changed(instrument_ids: Collection[int], former: Collection[Instrument] = ()) -> None:
    """Check new or edited instruments, given the edited ones as they were. Call it in the transaction that saves."""
    check = Check(instrument_ids)
    as_they_were = {instrument.pk: instrument for instrument in former}
    for instrument in check.instruments.values():
        was = as_they_were.get(instrument.pk)
        if was is None or not instrument.is_set_as(was):
            check.settings_changed(instrument, was)
        # A slope's reasons name its instruments by code.
        if was and (was.code != instrument.code or not instrument.is_set_as(was)):
            check.changed_slopes |= {was.slope_id, instrument.slope_id}
    check.finish()
    follow_boreholes(check.instruments.values(), as_they_were)


def check_boreholes(instruments: Collection[Instrument]) -> None:
    """Check the inclinometers of those of these that are depths, after their readings have come or gone."""
    if boreholes := {one.borehole_id for one in instruments if one.borehole_id}:
        settings_changed(boreholes)


@transaction.atomic
def report_silence() -> None:
    """Mark, and tell people of, each instrument whose next reading has become overdue."""
    _take_back_early_silence()
    overdue = Q(state__silent=False, state__silent_from__lte=timezone.now())
    # One that is locked is receiving readings.
    lockable = Instrument.objects.select_for_update(of=["self"], no_key=True, skip_locked=True)
    ids = among(lockable.filter(overdue).values_list("pk", flat=True))
    fallen = list(Instrument.objects.filter(overdue, pk__in=ids).select_related("state", "borehole"))
    if not fallen:
        return
    InstrumentState.objects.filter(pk__in=among(instrument.pk for instrument in fallen)).update(silent=True)
    for instrument in fallen:
        since = instrument.state.read_at and instrument.state.read_at.isoformat()
        districts = set() if instrument.slope_id else districts_to_tell(instrument, districts_served(instrument))
        named = instrument.borehole or instrument  # depths that fall silent together make one notice
        # The day is part of it, so that a notice sent under a wrong clock does not stand in for the true one.
        event = f"{named.pk}:{since}:{timezone.localdate()}"
        facts = {"instrument": named.code, "since": since}
        notify(Notice.Kind.SILENT_INSTRUMENT, event, instrument.slope_id, districts, **facts)
    touch_without_waiting({instrument.slope_id for instrument in fallen if instrument.slope_id})


def _take_back_early_silence() -> None:
    """Check again the instruments that were marked silent while the clock was ahead.

    One whose last reading also lies ahead stays silent, because then it may be the present clock that is wrong.
    """
    marked_early = Instrument.objects.filter(state__silent=True, state__silent_from__gt=latest_believable())
    was_heard = Q(state__read_at__lte=timezone.now()) | Q(state__read_at=None, registered_at__lte=timezone.now())
    if ids := list(marked_early.filter(was_heard).values_list("pk", flat=True)):
        settings_changed(ids)


def _record(state: InstrumentState, series: Series, found: Findings, warnings_from: int) -> None:
    last, outlook = series.times[-1], found.outlook
    state.read_at, state.value = moment(last), float(series.values[-1])
    state.velocity, state.velocity_margin, state.acceleration = (
        None if np.isnan(figures[-1]) else float(figures[-1]) for figures in found.motion
    )
    state.accelerating = bool(outlook.is_accelerating[-1])
    state.failure_earliest, state.failure_likeliest, state.failure_latest = (
        None if np.isnan(days[-1]) else moment(last + days[-1] * DAY)
        for days in (outlook.earliest, outlook.likeliest, outlook.latest)
    )
    warned = found.times[found.is_warning & (found.times >= warnings_from)]
    state.warned_at = moment(warned[-1]) if len(warned) else None


def _as_scoring_sees(state: InstrumentState) -> tuple[bool, bool, float | None]:
    return state.is_warning, state.silent, state.water_level
