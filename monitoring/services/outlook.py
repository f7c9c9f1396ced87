"""What each gauge says now, and what its forecast says, worked out from what is stored."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from monitoring.choices import RainLevel
from monitoring.engine import DAY, HOUR, outlook
from monitoring.engine.rain import SLACK, Trigger, rolling_totals, supported
from monitoring.models import Gauge, RainForecast
from monitoring.services import forecasts
from monitoring.services.series import Series, moment, read_series, seconds
from monitoring.services.triggers import Triggers, in_words

DRY_HOURS = 3  # before a road reopens, as in Japan


class Advice(NamedTuple):
    level: RainLevel
    trigger: Trigger
    time: datetime  # when the level was, or will be, first reached

    @property
    def why(self) -> str:
        return in_words(self.trigger)


@dataclass
class Outlook:
    """One gauge's rain against one set of triggers."""

    gauge: Gauge
    triggers: tuple[Trigger, ...]
    forecast: RainForecast | None
    at: datetime

    @property
    def interval(self) -> int:
        return self.gauge.state.interval

    @property
    def is_late(self) -> bool:
        """In a storm a few missed readings matter, long before the gauge is reported as silent."""
        # A day's total is dated by the start of its day, and comes the morning after.
        patience = 3 * self.interval if self.interval * SLACK >= DAY else max(2 * self.interval, HOUR) * SLACK
        read_at = self.gauge.state.read_at
        return read_at is None or self.gauge.state.silent or self.at - read_at > timedelta(seconds=patience)

    @property
    def has_triggers(self) -> bool:
        return bool(supported(self.triggers, self.interval))

    @property
    def has_gap(self) -> bool:
        return bool(len(self._series.times)) and outlook.has_gap_in_last_day(self._series.times, self.interval)

    @property
    def is_new(self) -> bool:
        """With a single reading and no stated interval, nothing says whether its rain fell in an hour or a day."""
        return not self.gauge.interval and len(self._series.times) == 1

    @property
    def is_known(self) -> bool:
        """Whether reaching no trigger can be believed."""
        return not self.is_late and self.has_triggers and not self.has_gap and not self.is_new

    @cached_property
    def now(self) -> Advice | None:
        """That of the last reading. It stands for some days if the gauge falls silent, as a storm may have cut it."""
        if not len(self._series.times):
            return None
        return _advice(outlook.reached_now(*self._series, self.triggers, self.interval))

    @cached_property
    def ahead(self) -> Advice | None:
        if self.forecast is None or self.forecast.ends_at <= self.at:
            return None
        edges, rain = np.array(self.forecast.edges), np.array(self.forecast.rain)
        hourly = outlook.with_forecast(*self._series, self.interval, edges, rain)
        return _advice(outlook.reached_ahead(*hourly, self.triggers, seconds(self.at)))

    @cached_property
    def totals(self) -> dict[int, float]:
        """By hours, the rain up to the last reading."""
        windows = (hours for hours in (1, 24, 72) if self.interval <= hours * HOUR * SLACK and len(self._series.times))
        return {hours: float(rolling_totals(*self._series, hours, self.interval)[-1]) for hours in windows}

    @cached_property
    def dry_since(self) -> datetime | None:
        """None if the gauge cannot tell."""
        if self.is_late or self.interval > DRY_HOURS * HOUR * SLACK or not len(self._series.times):
            return None
        return moment(outlook.dry_since(*self._series, self.interval))

    @property
    def dry_hours(self) -> float | None:
        """Those that were measured. The time since the last reading is not known to be dry."""
        if self.dry_since is None:
            return None
        return round((int(self._series.times[-1]) - seconds(self.dry_since)) / HOUR, 1)

    @cached_property
    def _series(self) -> Series:
        read_at = self.gauge.state.read_at
        if read_at is None or self.at - read_at > timedelta(days=4):
            return Series(np.empty(0, np.int64), np.empty(0))
        reach = max([3 * DAY, *(trigger.reach for trigger in self.triggers)])
        return read_series(self.gauge.pk, seconds(read_at) - reach)


class Outlooks:
    """Those of all the gauges in use. Stretches with the same gauge and triggers share one."""

    def __init__(self) -> None:
        in_use = Gauge.objects.filter(retired=False).select_related("state", "slope").order_by("code")
        self.gauges = {gauge.code: gauge for gauge in in_use}
        self._forecasts = {forecast.gauge_id: forecast for forecast in forecasts.in_use()}
        self._triggers, self._at = Triggers(), timezone.now()
        self._made: dict[tuple[int, tuple[Trigger, ...]], Outlook] = {}

    def of(self, gauge_code: str, stretch_id: int | None = None) -> Outlook | None:
        if (gauge := self.gauges.get(gauge_code)) is None:
            return None
        triggers = self._triggers.at(gauge.pk, stretch_id)
        made = Outlook(gauge, triggers, self._forecasts.get(gauge.pk), self._at)
        return self._made.setdefault((gauge.pk, triggers), made)


def _advice(reached: outlook.Reached | None) -> Advice | None:
    if reached is None:
        return None
    return Advice(RainLevel.of_rank(reached.trigger.level), reached.trigger, moment(reached.time))
