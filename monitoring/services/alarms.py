"""Raising alarms, and noting when the readings behind one are corrected. Only a person clears one."""

from collections import defaultdict
from collections.abc import Collection
from uuid import uuid4

from monitoring.engine.levels import Breach, examine
from monitoring.models import Alarm, Instrument
from monitoring.services.gauges import districts_served, districts_to_tell
from monitoring.services.measurements import levels_of, measurements, news_from
from monitoring.services.series import FOREVER, moment, seconds, time_before
from slopeasset.common.bulk import among
from slopeasset.notices.delivery import notify, notify_urgently
from slopeasset.notices.models import Notice


class Alarms:
    """The alarms of some instruments, which the caller has locked."""

    def __init__(self, instrument_ids: Collection[int]) -> None:
        self.raised: list[Alarm] = []
        self.changed_slopes: set[int | None] = set()
        self._of: dict[int, list[Alarm]] = defaultdict(list)
        for alarm in Alarm.objects.filter(instrument__in=among(instrument_ids)).order_by("pk"):
            self._of[alarm.instrument_id].append(alarm)

    def accepted(self, instrument: Instrument, interval: int, since: int) -> list[Breach] | None:
        """The breaches that whoever cleared its alarms has seen, of those that a change from `since` on bears on.

        Ask before the change is made. The answer is None if the change comes after all that they saw.
        """
        seen = _seen_through(self._of[instrument.pk])
        if since > seen:
            return None
        start = time_before(instrument.pk, since)  # it becomes the last reading, if the rest are withdrawn
        series = measurements(instrument, interval, instrument.datum, start)
        first = series.place_of(start)
        return examine(*series, first, levels_of(instrument)).breaches if first < len(series.times) else []

    def raise_for(
        self, instrument: Instrument, breaches: list[Breach], accepted: list[Breach] | None, last: int, news_from: int
    ) -> None:
        """Raise an alarm for the first breach that nobody has accepted. `last` is the time of the last reading."""
        alarms = self._of[instrument.pk]
        seen = _seen_through(alarms)
        breach = next((one for one in breaches if one.time > seen or _is_worse(one, accepted, last)), None)
        if breach is None or instrument.retired:
            return
        alarm = next((one for one in alarms if not one.cleared_at and one.slope_id == instrument.slope_id), None)
        is_news = breach.time >= news_from
        if alarm is None:
            alarm = Alarm(instrument=instrument, slope_id=instrument.slope_id)
            alarms.append(alarm)
            self.changed_slopes.add(instrument.slope_id)
        elif not alarm.is_disproved and (alarm.told or not is_news):
            return
        alarm.cause, alarm.value, alarm.level = breach.cause, breach.value, breach.level
        alarm.read_at, alarm.datum, alarm.basis = moment(breach.time), instrument.datum or 0, Alarm.Basis.STANDING
        alarm.told = alarm.told or is_news
        alarm.save()
        self.share(instrument)
        # Ground that slides carries every depth above the slip with it, and one notice is enough for them all.
        borehole = instrument.borehole_id
        is_repeat = borehole and any(one.told and one.instrument.borehole_id == borehole for one in self.raised)
        self.raised.append(alarm)
        if alarm.told and not is_repeat:
            _tell(Notice.Kind.ALARM, alarm)

    def share(self, gauge: Instrument) -> None:
        """An open alarm that is on no slope belongs to each district that hears of its gauge."""
        for alarm in self._of[gauge.pk]:
            if alarm.slope_id is None and not alarm.cleared_at:
                alarm.districts.add(*districts_to_tell(gauge, districts_served(gauge)))

    def review(self, instrument: Instrument, interval: int, since: int, revised: bool) -> None:
        """Ask again whether the readings bear out each alarm. More readings can prove one, but never disprove it."""
        alarms = self._of[instrument.pk]
        for place, alarm in enumerate(alarms):
            if since > _end_of(alarm) or not (revised or alarm.is_disproved):
                continue
            was_disproved = alarm.is_disproved
            basis = _basis(alarm, instrument, interval, _seen_through(alarms[:place]))
            if basis == alarm.basis:
                continue
            alarm.basis = basis
            alarm.save()
            if alarm.is_disproved != was_disproved:
                self.changed_slopes.add(alarm.slope_id)
                if alarm.told and not alarm.cleared_at:
                    _tell(Notice.Kind.ALARM_CORRECTED if alarm.is_disproved else Notice.Kind.ALARM, alarm)


def _seen_through(alarms: list[Alarm]) -> int:
    return max((seconds(alarm.cleared_through) for alarm in alarms if alarm.cleared_through), default=-FOREVER)


def _is_worse(breach: Breach, accepted: list[Breach] | None, last: int) -> bool:
    """Whether it is worse than all that was accepted from its time on."""
    # A late reading nudges every rate and forecast after it, so of those only the last is compared.
    if accepted is None or (breach.cause != Alarm.Cause.VALUE and breach.time != last):
        return False
    return not any(
        one.cause == breach.cause and one.time >= breach.time and one.severity >= breach.severity
        for one in reversed(accepted)
    )


def _end_of(alarm: Alarm) -> int:
    """The time of the last reading that it stands for."""
    return seconds(max(alarm.read_at, alarm.cleared_through or alarm.read_at)) if alarm.cleared_at else FOREVER


def _basis(alarm: Alarm, instrument: Instrument, interval: int, seen_before: int) -> Alarm.Basis:
    """Judged by the level and datum that raised it, because accepting a movement does not make it false."""
    levels, read_at = levels_of(instrument), seconds(alarm.read_at)
    if alarm.cause == Alarm.Cause.VALUE:
        levels = levels._replace(alarm=alarm.level)
    elif alarm.cause == Alarm.Cause.RATE:
        levels = levels._replace(rate_alarm=alarm.level)
    # An earlier reading may have come late, and raised nothing only because this alarm was open.
    start = min(read_at, max(seen_before + 1, news_from(alarm.raised_at, interval)))
    series = measurements(instrument, interval, alarm.datum, start, _end_of(alarm))
    first, own = series.place_of(start), series.place_of(read_at)
    breaches = []
    if read_at in series.times:
        breaches = examine(series.times[: own + 1], series.values[: own + 1], own, levels).breaches
    if any(breach.cause == alarm.cause and breach.value == alarm.value for breach in breaches):
        return Alarm.Basis.STANDING
    if breaches or (first < len(series.times) and examine(*series, first, levels).breaches):
        return Alarm.Basis.REVISED
    return Alarm.Basis.DISPROVED


def _tell(kind: Notice.Kind, alarm: Alarm) -> None:
    # Each telling is an event of its own: an alarm may be disproved and then borne out, more than once.
    tell = notify_urgently if kind == Notice.Kind.ALARM else notify
    tell(kind, f"{alarm.pk}:{uuid4()}", alarm.slope_id, alarm.districts.values_list("pk", flat=True), **alarm.facts)
