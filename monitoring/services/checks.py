"""Checking instruments: their state, alarms and silence. It runs in the transaction that brings the change."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

import numpy as np
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from monitoring.choices import Kind
from monitoring.engine import DAY
from monitoring.engine.levels import READINGS_USED, Breach, Findings, Levels, examine
from monitoring.engine.rain import rolling_totals
from monitoring.engine.series import usual_interval
from monitoring.models import Alarm, Instrument, InstrumentState
from monitoring.quantities import RESOLUTION
from monitoring.services.gauges import districts_served
from monitoring.services.series import FOREVER, Series, joined, moment, read_series, seconds
from monitoring.services.storms import RECENT, find_downpours, triggers_of
from slopeasset.common.bulk import among
from slopeasset.common.types import Values
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import RuleSet
from slopes.models.register import touch

# A reading is news for a week, or for three intervals of an instrument that is read seldom. After that it is history.
NEWS_DAYS, MOST_NEWS_DAYS = 7, 90
# The water level that scoring uses rises at once, in steps, and falls only by a clear margin. Metres.
WATER_STEP, WATER_MARGIN = 0.05, 0.2
READINGS_FOR_INTERVAL = 50
STATE_FIELDS = [field.name for field in InstrumentState._meta.fields if not field.primary_key]


class Check:
    """Locks some instruments, checks them one by one, and then stores what it found."""

    def __init__(self, instrument_ids: Collection[int]) -> None:
        ids = among(instrument_ids)
        locked = Instrument.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
        self.instruments = {instrument.pk: instrument for instrument in locked}
        self.now = timezone.now()
        self.triggers = triggers_of(RuleSet.in_use())
        self.alarms_raised: list[Alarm] = []
        self.changed_slopes: set[int | None] = set()
        self._states = {state.pk: state for state in InstrumentState.objects.filter(pk__in=ids)}
        self._checked: list[InstrumentState] = []
        alarms = Alarm.objects.filter(instrument__in=ids)
        self._open_alarms = {(alarm.instrument_id, alarm.slope_id): alarm for alarm in alarms.filter(cleared_at=None)}
        self._cleared_through = dict(alarms.values_list("instrument").annotate(Max("cleared_through")).order_by())

    def readings_arrived(self, instrument: Instrument, batch: Series) -> None:
        """`batch` is all that is stored from the first new reading to the last."""
        if instrument.is_gauge and not instrument.retired:
            find_downpours(instrument, batch, self.triggers)
        self._check(instrument, since=int(batch.times[0]))

    def settings_changed(self, instrument: Instrument) -> None:
        if instrument.is_gauge and not instrument.retired:
            recent = read_series(instrument.pk, seconds(self.now - RECENT))
            if len(recent.times):
                find_downpours(instrument, recent, self.triggers)
        if state := self._states.get(instrument.pk):
            state.warned_at = state.water_level = None
        self._check(instrument, since=FOREVER)

    def finish(self) -> None:
        InstrumentState.objects.bulk_create(
            self._checked, update_conflicts=True, unique_fields=["instrument"], update_fields=STATE_FIELDS
        )
        if slope_ids := [pk for pk in self.changed_slopes if pk is not None]:
            touch(slope_ids)

    def _check(self, instrument: Instrument, since: int) -> None:
        state = self._states.get(instrument.pk) or InstrumentState(instrument=instrument)
        before = _as_scoring_sees(state)
        times, values = read_series(instrument.pk, last=READINGS_USED)
        state.interval = instrument.seconds_between_readings(usual_interval(times[-READINGS_FOR_INTERVAL:]))
        if len(times):
            news_from = seconds(self.now) - min(max(NEWS_DAYS * DAY, 3 * state.interval), MOST_NEWS_DAYS * DAY)
            # Of history, only the last reading is checked: it is the last that we know of the slope.
            start = min(max(since, news_from), int(times[-1]))
            if len(times) == READINGS_USED and start < times[READINGS_USED // 2]:
                times, values = joined(
                    read_series(instrument.pk, end=start - 1, last=READINGS_USED), read_series(instrument.pk, start)
                )
            if instrument.is_gauge:
                values = rolling_totals(times, values, 24, state.interval)
            # Rounded, or 10.3 less a datum of 0.3 could fall short of a level of 10.
            values = np.round(values - (instrument.datum or 0), 9)
            found = examine(times, values, int(np.searchsorted(times, start)), _levels(instrument), state.interval)
            _record(state, int(times[-1]), float(values[-1]), found)
            if instrument.kind == Kind.WATER_LEVEL:
                state.water_level = _water_in_use(state.water_level, float(values[-1]))
            self._raise_alarm(instrument, found.breaches, news_from)
        self._expect_next_reading(instrument, state)
        self._checked.append(state)
        if _as_scoring_sees(state) != before:
            self.changed_slopes.add(instrument.slope_id)

    def _raise_alarm(self, instrument: Instrument, breaches: list[Breach], news_from: int) -> None:
        seen = self._cleared_through.get(instrument.pk)
        breach = next((one for one in breaches if seen is None or one.time > seconds(seen)), None)
        if breach is None or instrument.retired:
            return
        alarm = self._open_alarms.get((instrument.pk, instrument.slope_id))
        is_news = breach.time >= news_from
        if alarm is None:
            alarm = Alarm(instrument=instrument, slope_id=instrument.slope_id)
            self.changed_slopes.add(instrument.slope_id)
        elif alarm.told or not is_news:
            return
        alarm.cause, alarm.value, alarm.level = breach.cause, breach.value, breach.level
        alarm.read_at, alarm.told = moment(breach.time), is_news
        alarm.save()
        self.alarms_raised.append(alarm)
        if is_news:
            _tell(Notice.Kind.ALARM, alarm.pk, instrument, alarm.facts)

    def _expect_next_reading(self, instrument: Instrument, state: InstrumentState) -> None:
        patience = timedelta(seconds=instrument.seconds_until_silent(state.interval))
        due = (state.read_at or instrument.registered_at) + patience
        state.silent_from = None if instrument.retired else due
        # A record that ended long ago is silent at once, with no notice. A lapse of days is left for `report_silence`.
        long_ago = due < self.now - timedelta(days=NEWS_DAYS)
        state.silent = not instrument.retired and due <= self.now and (state.silent or long_ago)


def settings_changed(instrument_ids: Collection[int], former_slope_ids: Iterable[int | None] = ()) -> None:
    """Check new or edited instruments against their latest readings. Call it in the transaction that saves them."""
    check = Check(instrument_ids)
    former = set(former_slope_ids)
    for instrument in check.instruments.values():
        check.settings_changed(instrument)
    if former:
        check.changed_slopes |= former | {instrument.slope_id for instrument in check.instruments.values()}
    check.finish()


@transaction.atomic
def report_silence() -> None:
    """Mark, and tell people of, each instrument whose next reading has become overdue."""
    overdue = Q(state__silent=False, state__silent_from__lte=timezone.now())
    # One that is locked is receiving readings.
    lockable = Instrument.objects.select_for_update(of=["self"], no_key=True, skip_locked=True)
    ids = among(lockable.filter(overdue).values_list("pk", flat=True))
    fallen = list(Instrument.objects.filter(overdue, pk__in=ids).select_related("state"))
    if not fallen:
        return
    InstrumentState.objects.filter(pk__in=among(instrument.pk for instrument in fallen)).update(silent=True)
    for instrument in fallen:
        since = instrument.state.read_at and instrument.state.read_at.isoformat()
        _tell(Notice.Kind.SILENT_INSTRUMENT, f"{instrument.pk}:{since}", instrument, {"since": since})
    touch({instrument.slope_id for instrument in fallen if instrument.slope_id})


def _tell(kind: Notice.Kind, event: object, instrument: Instrument, facts: Values) -> None:
    districts = districts_served(instrument) if instrument.slope_id is None else set()
    notify(kind, event, instrument.slope_id, districts, **facts | {"instrument": instrument.code})


def _levels(instrument: Instrument) -> Levels:
    return Levels(
        instrument.warning,
        instrument.alarm,
        instrument.rate_warning,
        instrument.rate_alarm,
        RESOLUTION.get(instrument.kind),
        is_movement=instrument.kind in (Kind.DISPLACEMENT, Kind.CRACK),
    )


def _record(state: InstrumentState, time: int, value: float, found: Findings) -> None:
    state.read_at, state.value = moment(time), value
    state.velocity, state.velocity_margin, state.acceleration = found.motion or (None, None, None)
    failure: list[datetime | None] = [moment(end) for end in found.forecast] if found.forecast else [None] * 3
    state.failure_earliest, state.failure_likeliest, state.failure_latest = failure
    if found.warned_at is not None:
        state.warned_at = max(moment(found.warned_at), state.warned_at or moment(found.warned_at))
    # A warning holds until the readings have stayed under it for a day and three intervals, so it does not flap.
    if state.warned_at and time - seconds(state.warned_at) >= max(DAY, 3 * state.interval):
        state.warned_at = None


def _water_in_use(in_use: float | None, measured: float) -> float:
    if in_use is not None and in_use - WATER_MARGIN < measured <= in_use:
        return in_use
    return round(math.ceil(round(measured / WATER_STEP, 6)) * WATER_STEP, 2)


def _as_scoring_sees(state: InstrumentState) -> tuple[bool, bool, float | None]:
    return state.warned_at is not None, state.silent, state.water_level
