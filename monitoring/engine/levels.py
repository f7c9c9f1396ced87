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
# For a warning, the motion is checked at the last reading, and at the first in each part of the time that one holds.
PARTS_OF_A_HOLD = 4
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
    severity: float  # among breaches of one cause, higher is worse


@dataclass
class Findings:
    motion: Motion | None = None  # at the last reading
    forecast: Forecast | None = None
    breaches: list[Breach] = field(default_factory=list)  # of alarm levels, in order of time


def examine(times: np.ndarray, values: np.ndarray, first: int, levels: Levels, interval: int) -> Findings:
    """Check the readings from the place `first` on. Those before it only give the motion its past."""
    found = Findings()
    new_times, new_values = times[first:], values[first:]
    if levels.alarm is not None:
        sizes = _sizes(new_values, levels)
        over = sizes >= levels.alarm
        rows = zip(new_times[over].tolist(), new_values[over].tolist(), sizes[over].tolist(), strict=True)
        found.breaches = [Breach(time, "value", value, levels.alarm, size) for time, value, size in rows]
    if levels.resolution is not None:
        ends = np.linspace(len(times), first + 1, 1 if levels.rate_alarm is None else MOTION_CHECKS)
        for end in np.unique(ends.astype(int)):
            found.motion = measure(times[_past(end)], values[_past(end)], levels.resolution)
            if levels.rate_alarm is not None and (speed := _speed(found.motion, levels)) >= levels.rate_alarm:
                found.breaches.append(Breach(int(times[end - 1]), "rate", speed, levels.rate_alarm, speed))
    if levels.resolution is not None and levels.is_movement:
        found.forecast = forecast_failure(times[-READINGS_USED:], values[-READINGS_USED:], levels.resolution)
    if found.forecast:
        now, horizon = int(times[-1]), max(FORECAST_DAYS, FORECAST_READINGS * interval / DAY)
        if (days_left := (found.forecast.earliest - now) / DAY) <= horizon:
            found.breaches.append(Breach(now, "forecast", round(days_left, 1), horizon, -days_left))
    found.breaches.sort(key=lambda breach: breach.time)
    return found


def warning_hold(interval: int) -> int:
    """A warning holds until the readings have stayed under it for this long, so that it does not flap."""
    return max(DAY, 3 * interval)


def last_warning(
    times: np.ndarray, values: np.ndarray, first: int, levels: Levels, interval: int, latest: Findings
) -> int | None:
    """The time of the last reading at a warning level or worse, from the place `first` on.

    `latest` is what `examine` found of the same readings.
    """
    rate = _lowest(levels.rate_warning, levels.rate_alarm)
    if latest.forecast or _speed(latest.motion, levels) >= rate:
        return int(times[-1])
    over = times[first:][_sizes(values[first:], levels) >= _lowest(levels.warning, levels.alarm)]
    by_value = int(over[-1]) if len(over) else None
    if levels.resolution is None:
        return by_value
    # The parts are fixed on the clock, so that the same readings are chosen however they were batched.
    parts = times[:-1] // (warning_hold(interval) // PARTS_OF_A_HOLD)
    firsts = np.flatnonzero(np.diff(parts)) + 1
    for place in firsts[firsts >= first][::-1]:
        if by_value is not None and times[place] <= by_value:
            break
        past = times[_past(place + 1)], values[_past(place + 1)], levels.resolution
        is_fast = rate < np.inf and _speed(measure(*past), levels) >= rate
        if is_fast or (levels.is_movement and forecast_failure(*past)):
            return int(times[place])
    return by_value


def _past(end: int) -> slice:
    return slice(max(0, end - READINGS_USED), end)


def _sizes(values: np.ndarray, levels: Levels) -> np.ndarray:
    return np.abs(values) if levels.is_movement else values


def _speed(motion: Motion | None, levels: Levels) -> float:
    """Nought unless it is more than noise could give."""
    if motion is None or not motion.is_clear:
        return 0
    return abs(motion.velocity) if levels.is_movement else motion.velocity


def _lowest(*levels: float | None) -> float:
    return min((level for level in levels if level is not None), default=np.inf)
