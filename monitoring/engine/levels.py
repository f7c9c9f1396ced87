"""An instrument's readings against its warning and alarm levels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.forecast import Forecast, forecast_failure
from monitoring.engine.motion import Motion, measure

READINGS_USED = 1500  # the most that a velocity or a forecast looks back over
# In a batch, each value is checked, and the motion at this many evenly spaced readings, the last among them.
MOTION_CHECKS = 12
# A forecast is an alarm once failure could come within a week, or within three readings.
FORECAST_DAYS, FORECAST_READINGS = 7, 3


class Levels(NamedTuple):
    warning: float | None = None
    alarm: float | None = None
    rate_warning: float | None = None
    rate_alarm: float | None = None
    resolution: float | None = None  # None where a rate means nothing, as for rain
    is_movement: bool = True  # counts in either direction, and may run to failure


class Breach(NamedTuple):
    time: int
    cause: str
    value: float
    level: float


@dataclass
class Findings:
    motion: Motion | None = None  # at the last reading
    forecast: Forecast | None = None
    warned_at: int | None = None  # the last reading at a warning level or worse
    breaches: list[Breach] = field(default_factory=list)  # of alarm levels, in order of time


def examine(times: np.ndarray, values: np.ndarray, first: int, levels: Levels, interval: int) -> Findings:
    """Check the readings from the place `first` on. Those before it only give the motion its past."""
    found = Findings()
    new_times, new_values = times[first:], values[first:]
    sizes = np.abs(new_values) if levels.is_movement else new_values
    warned = new_times[sizes >= _lowest(levels.warning, levels.alarm)][-1:].tolist()
    if levels.alarm is not None:
        over = sizes >= levels.alarm
        found.breaches = [
            Breach(time, "value", value, levels.alarm)
            for time, value in zip(new_times[over].tolist(), new_values[over].tolist(), strict=True)
        ]
    if levels.resolution is not None:
        lowest_rate = _lowest(levels.rate_warning, levels.rate_alarm)
        ends = np.linspace(len(times), first + 1, MOTION_CHECKS if lowest_rate < np.inf else 1)
        for end in np.unique(ends.astype(int)):
            past, now = slice(max(0, end - READINGS_USED), end), int(times[end - 1])
            found.motion = motion = measure(times[past], values[past], levels.resolution)
            if motion and motion.is_clear:
                speed = abs(motion.velocity) if levels.is_movement else motion.velocity
                warned += [now] if speed >= lowest_rate else []
                if levels.rate_alarm is not None and speed >= levels.rate_alarm:
                    found.breaches.append(Breach(now, "rate", speed, levels.rate_alarm))
    if levels.resolution is not None and levels.is_movement:
        found.forecast = forecast_failure(times[-READINGS_USED:], values[-READINGS_USED:], levels.resolution)
    if found.forecast:
        now, horizon = int(times[-1]), max(FORECAST_DAYS, FORECAST_READINGS * interval / DAY)
        warned.append(now)
        if (days_left := (found.forecast.earliest - now) / DAY) <= horizon:
            found.breaches.append(Breach(now, "forecast", round(days_left, 1), horizon))
    found.breaches.sort(key=lambda breach: breach.time)
    found.warned_at = max(warned, default=None)
    return found


def _lowest(*levels: float | None) -> float:
    return min((level for level in levels if level is not None), default=np.inf)
