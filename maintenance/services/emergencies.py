"""What says "visit at once": an open alarm, and an unresolved urgent report or failure."""

from datetime import date, datetime
from typing import NamedTuple

from django.db.models import Q, Value
from django.db.models.functions import TruncDate

from inspections.models import UrgentReport
from maintenance.models import Visit
from monitoring.models import Alarm
from slopes.models import Failure


class Emergency(NamedTuple):
    """Its fields are those of the visit that it calls."""

    slope_id: int
    since: date
    called_at: datetime
    purpose: str


def emergencies(where: Q) -> set[Emergency]:
    """Those that stand now, on slopes in use. `where` filters by `slope`."""
    where &= Q(slope__retired=False)
    alarms = Alarm.objects.filter(where, cleared_at=None)
    reports = UrgentReport.objects.standing().filter(where, resolved_on=None)
    failures = Failure.objects.urgent().filter(where)
    rows = reports.values_list("slope", "date", "recorded_at", Value(Visit.Purpose.URGENT_REPORT.value)).union(
        failures.values_list("slope", "date", "recorded_at", Value(Visit.Purpose.FAILURE.value)),
        alarms.values_list("slope", TruncDate("raised_at"), "raised_at", Value(Visit.Purpose.ALARM.value)),
    )
    return set(map(Emergency._make, rows))
