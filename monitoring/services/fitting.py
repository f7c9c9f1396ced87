"""Fitting rain triggers to the agency's own rain and failures up to a date, and testing them on the days after it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.choices import RainLevel
from monitoring.engine import DAY
from monitoring.engine.fitting import SHAPES, Record, best_pair, record_of, with_levels
from monitoring.engine.rain import Trigger, measure, resolves
from monitoring.engine.series import usual_interval
from monitoring.models import Gauge
from monitoring.services.gauges import slopes_served, within_reach
from monitoring.services.series import Series, moment, read_series, seconds
from monitoring.services.triggers import Triggers, in_words
from monitoring.tables import FORECASTS
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import parse
from slopeasset.tabular.values.columns import Day, Number
from slopes.models import Failure

# Later years tend to give more false days than those fitted, as slopes are mended.
PATROL_FALSE_DAYS = 3.5
WATCH_TIMES_AS_MANY = 3
# A bad day has five failures, or fewer if there have been too few such days to fit to.
FAILURES_ON_A_BAD_DAY, FEWEST_BAD_DAYS = (5, 3, 2, 1), 10
Counts = dict[date, int | None]  # None is not known. A day that is not listed, between those that are, had none.


class Trial(NamedTuple):
    level: RainLevel
    triggers: list[Trigger]  # any one is enough. None at all stands for all those in force, at this level or above
    before: Record
    after: Record

    @property
    def text(self) -> str:
        return _("; or ").join(map(in_words, self.triggers)) or _("the triggers in force")


@dataclass
class Fit:
    until: date
    gauge: Gauge | None
    least_failures: int
    bad_days_without_rain_record: int
    fitted: list[Trial]
    in_force: list[Trial]

    @property
    def triggers(self) -> list[Trigger]:
        return [trigger for trial in self.fitted for trigger in trial.triggers]


class Days:
    """Each day's failures and rain, from `first` to `last`. No reading after `last` is looked at."""

    def __init__(self, rain: dict[Gauge, Series], counts: Counts, first: date, last: date) -> None:
        days = [first + timedelta(days=count) for count in range((last - first).days + 2)]
        midnights = np.array([seconds(timezone.make_aware(datetime.combine(day, time.min))) for day in days], np.int64)
        self._all_failures = np.array([counts.get(day, 0) for day in days[:-1]], float)
        # Year by year, since a gauge that was read daily may later be read every hour.
        self._years: list[tuple[Gauge, Series, int, np.ndarray]] = []
        earlier = 100 * DAY
        for gauge, series in rain.items():
            for start in range(0, len(days) - 1, 365):
                begins, ends = int(midnights[start]), int(midnights[min(start + 365, len(days) - 1)])
                part = slice(series.place_of(begins - earlier), series.place_of(ends))
                times = series.times[part]
                if len(own := times[times >= begins]):
                    interval = gauge.seconds_between_readings(usual_interval(own))
                    day_of = np.searchsorted(midnights, own, side="right") - 1
                    self._years.append((gauge, Series(times, series.values[part]), interval, day_of))
        self._is_known = np.zeros(len(self._all_failures), bool)
        for _gauge, _series, interval, day_of in self._years:
            self._is_known[day_of] |= resolves(SHAPES[0], interval)
        self._is_known &= ~np.isnan(self._all_failures)
        self.failures = self._all_failures[self._is_known]

    def bad_without_rain_record(self, least: int) -> int:
        return int((self._all_failures[~self._is_known] >= least).sum())

    def amounts(self, shape: Trigger) -> np.ndarray:
        """Each day's highest, at any gauge."""
        highest = np.zeros(len(self._is_known))
        for _gauge, series, interval, day_of in self._years:
            if resolves(shape, interval):
                np.maximum.at(highest, day_of, measure(*series, shape, interval).amounts[-len(day_of) :])
        return highest[self._is_known]

    def reached(self, triggers: dict[Gauge, list[Trigger]]) -> np.ndarray:
        reached = np.zeros(len(self._is_known), bool)
        for gauge, series, interval, day_of in self._years:
            for trigger in triggers[gauge]:
                if resolves(trigger, interval):
                    reached[day_of[measure(*series, trigger, interval).reached[-len(day_of) :]]] = True
        return reached[self._is_known]


def fit(
    until: date,
    user: User,
    gauge: Gauge | None = None,
    counts: Counts | None = None,
    least_failures: int | None = None,
    false_days: float | None = None,
) -> Fit:
    """With no gauge, the wettest gauge of each day is set against all the failures that the user may see."""
    gauges: Sequence[Gauge] = [gauge] if gauge else list(visible(Gauge.objects.all(), user))
    rain = {one: read_series(one.pk) for one in gauges}
    counts = _stored_counts(user, gauge) if counts is None else counts
    if not counts or min(counts) > until:
        raise ValidationError(_("No failures are recorded up to this date."))
    if (until - max(counts)).days > 365 or until > timezone.localdate():
        raise ValidationError(_("The record of failures ends on %(date)s. Fit up to then.") % {"date": max(counts)})
    before = Days(rain, counts, _first_day(rain, min(counts)), until)
    after = Days(rain, counts, until + timedelta(days=1), max(until, *counts))
    enough = (least for least in FAILURES_ON_A_BAD_DAY if (before.failures >= least).sum() >= FEWEST_BAD_DAYS)
    least = least_failures or next(enough, 1)
    was_bad, is_bad = before.failures >= least, after.failures >= least
    if was_bad.sum() < FEWEST_BAD_DAYS or len(was_bad) < 365 or was_bad.all():
        message = _(
            "A fit needs a year of daily or finer rain up to this date, and ten days with failures in it. "
            "There are %(days)s days of rain, and %(bad)s with failures."
        )
        raise ValidationError(message % {"days": len(was_bad), "bad": was_bad.sum()})

    false_days = false_days or PATROL_FALSE_DAYS
    amounts = {shape: before.amounts(shape) for shape in SHAPES}
    pair = {shape: amounts[shape] for shape in best_pair(amounts, was_bad, false_days)}
    in_force = Triggers()

    def records(triggers: dict[Gauge, list[Trigger]]) -> tuple[Record, Record]:
        return record_of(before.reached(triggers), was_bad), record_of(after.reached(triggers), is_bad)

    missing = before.bad_without_rain_record(least) + after.bad_without_rain_record(least)
    result = Fit(until, gauge, least, missing, [], [])
    for level, allowed in ((RainLevel.PATROL, false_days), (RainLevel.WATCH, false_days * WATCH_TIMES_AS_MANY)):
        fitted = [trigger._replace(level=level.rank) for trigger in with_levels(pair, was_bad, allowed)]
        result.fitted.append(Trial(level, fitted, *records(dict.fromkeys(gauges, fitted))))
        present = {one: [trigger for trigger in in_force.at(one.pk) if trigger.level >= level.rank] for one in gauges}
        result.in_force.append(Trial(level, [], *records(present)))
    return result


def _first_day(rain: dict[Gauge, Series], first_counted: date) -> date:
    """Records that begin within a year of each other began together: nothing failed in the months between."""
    starts = (timezone.localdate(moment(series.times[0])) for series in rain.values() if len(series.times))
    first_rain = min(starts, default=first_counted)
    return first_rain if 0 < (first_counted - first_rain).days <= 365 else first_counted


def source_of_fit(until: date) -> str:
    return _("Fitted to rain and failures up to %(date)s.") % {"date": until}


def _stored_counts(user: User, gauge: Gauge | None) -> Counts:
    failures = visible(Failure.objects.standing(), user)
    # An agency's only gauge serves all its roads.
    if gauge and Gauge.objects.exclude(pk=gauge.pk).exists():
        failures = failures.filter(Q(slope__in=slopes_served(gauge)) | (Q(slope=None) & within_reach(gauge)))
    counts: Counts = dict(Counter(failures.values_list("date", flat=True)))
    return {timezone.localdate(): 0} | counts if counts else {}


COUNT = Quantity("count", _("failures"), "", 0, 100_000, ("failures", "landslides", "滑坡数", "灾害数"), whole=True)
# Only its columns are used: it is read, and never stored.
DAILY_COUNTS = replace(
    FORECASTS,
    declared_columns=(Day("date", _("date"), ("day", "日期"), required=True), Number.of(COUNT, required=True)),
)


def read_counts(path: Path, options: Options) -> Counts:
    rows = parse(DAILY_COUNTS, path, options)
    if not rows.report.error_count:
        rows.refuse_repeats("date", rows.values["date"])
    if rows.report.error_count:
        rows.report.sort()
        raise ValidationError(rows.report.error_lines())
    return dict(zip(rows.values["date"], rows.values["count"], strict=True))
