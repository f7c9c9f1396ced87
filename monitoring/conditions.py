"""What a slope's instruments say, as scoring needs it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Conditions:
    alarms: list[str] = field(default_factory=list)  # codes of the instruments in alarm
    warnings: list[str] = field(default_factory=list)
    silent: list[str] = field(default_factory=list)
    last_alarm_at: datetime | None = None  # cleared or not: it ends a favourable assessment made before it
    water_level: float | None = None  # metres above the toe


def conditions_of(slope_ids: Collection[int]) -> dict[int, Conditions]:
    """The conditions of those slopes that have instruments."""
    return {}
