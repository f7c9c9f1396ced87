"""What earlier visits saw, to show beside a new value."""

from collections import defaultdict
from datetime import date
from typing import TypedDict

from django.db.models import QuerySet

from inspections.indicators import CODES, INDICATORS, NOT_PRESENT, NOT_PRESENT_TEXT
from inspections.models import Inspection


class Seen(TypedDict):
    value: float | str
    date: date


def last_seen(inspections: QuerySet[Inspection]) -> dict[int, dict[str, Seen]]:
    """By slope id and indicator, the latest value among these inspections. One from before a datum reset is gone."""
    found: dict[int, dict[str, Seen]] = defaultdict(dict)
    standing = inspections.exclude(status=Inspection.Status.SUPERSEDED).order_by("-date", "-pk")
    for slope_id, day, reset_on, *values in standing.values_list("slope", "date", "slope__datum_reset_on", *CODES):
        seen, old_datum = found[slope_id], reset_on and day < reset_on
        for code, indicator, value in zip(CODES, INDICATORS, values, strict=True):
            if value is not None and code not in seen and not (old_datum and indicator.from_datum):
                seen[code] = {"value": NOT_PRESENT_TEXT if value == NOT_PRESENT else value, "date": day}
    return found
