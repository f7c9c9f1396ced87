"""Writing many visits at once, each with its line in the audit log."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import Max, QuerySet

from maintenance.models import Visit
from slopeasset.common import audit, bulk


class NewVisit(NamedTuple):
    slope_id: int
    purpose: str
    due_on: date
    since: date
    called_at: datetime
    assignee_id: int | None = None
    position: int = 0
    round_id: int | None = None
    work_order_id: int | None = None


def store(new: Iterable[NewVisit]) -> None:
    """The caller holds the lock on their slopes."""
    if not (new := list(new)):
        return
    last = Visit.objects.aggregate(last=Max("pk", default=0))["last"]
    rows = (tuple(bulk.as_time(value) if isinstance(value, datetime) else value for value in one) for one in new)
    bulk.insert(Visit, NewVisit._fields, rows)
    stored = Visit.objects.filter(pk__gt=last, slope__in=bulk.among(one.slope_id for one in new))
    logged = ("purpose", "due_on", "assignee")
    entries = [
        (pk, code, slope_id, {name: [None, value] for name, value in zip(logged, values, strict=True)})
        for pk, code, slope_id, *values in stored.values_list("pk", "slope__code", "slope", *logged)
    ]
    audit.log_many(Visit, "created", entries)


def change(visits: QuerySet[Visit], field: str, value: object, **also: object) -> int:
    """Set `field`, and the fields in `also`, where it has another value. Returns how many changed."""
    rows = list(visits.exclude(**{field: value}).values_list("pk", "slope__code", "slope", field))
    Visit.objects.filter(pk__in=bulk.among(pk for pk, *_rest in rows)).update(**{field: value}, **also)
    audit.log_many(Visit, "changed", [(pk, code, slope, {field: [was, value]}) for pk, code, slope, was in rows])
    return len(rows)


def cancel(visits: QuerySet[Visit], lapse: str = "") -> int:
    """With no `lapse` a person has called them off, and they never come back."""
    return change(visits, "status", Visit.Status.CANCELLED, lapse=lapse, inspection=None)


def reopen(visits: QuerySet[Visit]) -> int:
    return change(visits, "status", Visit.Status.OPEN, lapse="", inspection=None)
