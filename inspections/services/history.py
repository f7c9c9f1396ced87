"""What earlier visits saw, to show beside a new value."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, time
from typing import TypedDict

from django.db.models import Q

from inspections.checklist import Answer, Item
from inspections.models import Inspection
from inspections.models.checklist import checklist_in_use, known_items
from inspections.models.inspections import InspectionQuerySet
from slopes.models import Slope


class Seen(TypedDict):
    value: Answer
    date: date


def last_seen(inspections: InspectionQuerySet) -> dict[int, dict[str, Seen]]:
    """By slope id and indicator, the latest value among these inspections. One from before a datum reset is gone.

    Where two visits cannot be put in order, because they share a time or one of that day has none, it is the worse.
    """
    rows = list(inspections.standing().values_list("slope", "date", "time", "slope__datum_reset_on", "answers"))
    untimed_days = {(slope_id, day) for slope_id, day, at, *_rest in rows if at is None}
    items, latest = known_items(), dict[tuple[int, str], tuple[date, time, float]]()
    found: dict[int, dict[str, Seen]] = defaultdict(dict)
    for slope_id, day, at, reset_on, answers in rows:
        moment = (day, time.min if (slope_id, day) in untimed_days else at)
        old_datum = reset_on and day < reset_on
        for code, answer in answers.items():
            key, seen = (slope_id, code), (*moment, items[code].severity(answer))
            if not (old_datum and items[code].from_datum) and seen >= latest.get(key, seen):
                latest[key], found[slope_id][code] = seen, {"value": answer, "date": day}
    return found


def items_to_show(slope: Slope, answered: Collection[str]) -> list[Item]:
    """Those that are asked of this slope, and any other that has a value, though it has left the checklist."""
    asked = {item.code for item in checklist_in_use() if item.is_asked_of(slope)}
    return [item for item in known_items() if item.code in asked or item.code in answered]


def not_after(inspection: Inspection) -> InspectionQuerySet:
    """Its slope's inspections, but for those known to have been made later."""
    visits, later = Inspection.objects.standing().filter(slope=inspection.slope_id), Q(date__gt=inspection.date)
    if inspection.time is not None and not visits.filter(date=inspection.date, time=None).exists():
        later |= Q(date=inspection.date, time__gt=inspection.time)
    return visits.exclude(later)
