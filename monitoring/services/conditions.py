"""What a slope's instruments say, as scoring needs it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from monitoring.models import Alarm, InstrumentState
from slopeasset.common.bulk import one_of


@dataclass
class Conditions:
    alarms: list[str] = field(default_factory=list)  # codes of the instruments in alarm
    warnings: list[str] = field(default_factory=list)
    silent: list[str] = field(default_factory=list)
    # An alarm ends a favourable assessment made before it, unless it has been both disproved and cleared.
    last_alarm_at: datetime | None = None
    water_level: float | None = None  # metres above the toe


def conditions_of(slope_ids: Collection[int]) -> dict[int, Conditions]:
    """The conditions of those slopes whose instruments have something to say."""
    found: dict[int, Conditions] = defaultdict(Conditions)
    alarms = Alarm.objects.filter(one_of("slope", slope_ids)).exclude(
        basis=Alarm.Basis.DISPROVED, cleared_at__isnull=False
    )
    for slope_id, code, raised, cleared_at in alarms.order_by("raised_at", "pk").values_list(
        "slope", "instrument__code", "raised_at", "cleared_at"
    ):
        found[slope_id].last_alarm_at = raised
        if cleared_at is None:
            found[slope_id].alarms.append(code)

    states = InstrumentState.objects.filter(one_of("instrument__slope", slope_ids), instrument__retired=False)
    telling = states.exclude(warned_at=None, silent=False, water_level=None).order_by("instrument__code")
    for slope_id, code, warned_at, silent, water in telling.values_list(
        "instrument__slope", "instrument__code", "warned_at", "silent", "water_level"
    ):
        conditions = found[slope_id]
        if warned_at and code not in conditions.alarms:
            conditions.warnings.append(code)
        if silent:
            conditions.silent.append(code)
        if water is not None and (conditions.water_level is None or water > conditions.water_level):
            conditions.water_level = water
    return dict(found)
