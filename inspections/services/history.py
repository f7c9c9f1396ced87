"""What earlier visits saw, to show beside a new value."""

from collections import defaultdict
from datetime import date, time
from typing import TypedDict

from django.db.models import Q

from inspections.indicators import CODES, INDICATORS, NOT_PRESENT, NOT_PRESENT_TEXT
from inspections.models import Inspection
from inspections.models.inspections import InspectionQuerySet


class Seen(TypedDict):
    value: float | str
    date: date


def last_seen(inspections: InspectionQuerySet) -> dict[int, dict[str, Seen]]:
    """By slope id and indicator, the latest value among these inspections. One from before a datum reset is gone.

    Where two visits cannot be put in order, because they share a time or one of that day has none, it is the worse.
    """
    fields = ("slope", "date", "time", "slope__datum_reset_on", *CODES)
    rows = list(inspections.standing().values_list(*fields))
    untimed_days = {(slope_id, day) for slope_id, day, at, *_rest in rows if at is None}
    latest: dict[tuple[int, str], tuple[date, time, float]] = {}
    for slope_id, day, at, reset_on, *values in rows:
        moment = (day, time.min if (slope_id, day) in untimed_days else at)
        old_datum = reset_on and day < reset_on
        for indicator, value in zip(INDICATORS, values, strict=True):
            if value is not None and not (old_datum and indicator.from_datum):
                key, seen = (slope_id, indicator.name), (*moment, value)
                latest[key] = max(seen, latest.get(key, seen))
    found: dict[int, dict[str, Seen]] = defaultdict(dict)
    for (slope_id, code), (day, _at, value) in latest.items():
        found[slope_id][code] = {"value": NOT_PRESENT_TEXT if value == NOT_PRESENT else value, "date": day}
    return found


def not_after(inspection: Inspection) -> InspectionQuerySet:
    """Its slope's inspections, but for those known to have been made later."""
    visits, later = Inspection.objects.standing().filter(slope=inspection.slope_id), Q(date__gt=inspection.date)
    if inspection.time is not None and not visits.filter(date=inspection.date, time=None).exists():
        later |= Q(date=inspection.date, time__gt=inspection.time)
    return visits.exclude(later)
