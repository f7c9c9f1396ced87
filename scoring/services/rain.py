"""The rain that slopes have had in past calendar years, for the model of an agency's own failures."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta
from statistics import fmean

from django.db.models import F, Sum

from monitoring.models import Gauge, Reading
from monitoring.services.gauges import gauges_around, slopes_served
from scoring.services.edits import start_of
from scoring.verdicts.state import Rain
from slopeasset.common.bulk import among

YEARS_BACK = 5
# A gauge's year counts if it has readings in so many months. Some gauges send none through a dry season.
FEWEST_MONTHS = 9
SECONDS_A_DAY = 86_400


class Rainfall:
    """Read once, for days from `first` to `last`."""

    def __init__(self, slope_ids: Collection[int], first: date, last: date) -> None:
        self.gauges_of: dict[int, list[int]] = defaultdict(list)
        self.days: dict[int, dict[int, list[float]]] = {}  # by gauge and year, the daily totals
        for gauge in gauges_around(slope_ids).select_related("slope"):
            if served := list(slopes_served(gauge).filter(pk__in=among(slope_ids)).values_list("pk", flat=True)):
                self.days[gauge.pk] = _daily(gauge, date(first.year - YEARS_BACK, 1, 1), date(last.year, 1, 1))
                for slope_id in served:
                    self.gauges_of[slope_id].append(gauge.pk)

    def before(self, day: date) -> dict[int, Rain]:
        """By slope, the most that any of its gauges had in the years that ended before this day's."""
        at_gauge = {pk: _summary(years, day.year) for pk, years in self.days.items()}
        return {
            slope_id: Rain._make(
                max((value for value in values if value is not None), default=None)
                for values in zip(*(at_gauge[pk] for pk in gauges), strict=True)
            )
            for slope_id, gauges in self.gauges_of.items()
        }


def _daily(gauge: Gauge, first: date, end: date) -> dict[int, list[float]]:
    began, ended = (int(start_of(day).timestamp()) for day in (first, end))
    readings = Reading.objects.filter(instrument=gauge.pk, time__gte=began, time__lt=ended)
    by_day = readings.values(number=(F("time") - began) / SECONDS_A_DAY).annotate(total=Sum("value"))
    totals, months = defaultdict(list), defaultdict(set)
    for number, total in by_day.values_list("number", "total"):
        day = first + timedelta(days=number)
        totals[day.year].append(total)
        months[day.year].add(day.month)
    return {year: days for year, days in totals.items() if len(months[year]) >= FEWEST_MONTHS}


def _summary(days_in: dict[int, list[float]], this_year: int) -> Rain:
    years = [days for year, days in days_in.items() if this_year - YEARS_BACK <= year < this_year]
    if not years:
        return Rain()
    last_year = days_in.get(this_year - 1)
    return Rain(sum(last_year) if last_year else None, fmean(map(sum, years)), max(map(max, years)))
