"""An instrument's readings against its warning and alarm levels. Live checks and replays both call `examine`."""

from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.forecast import Outlook, Settings, look_ahead
from monitoring.engine.motion import Motion, measure
from monitoring.engine.scales import READINGS_USED, scales_of
from monitoring.engine.stages import RAPID

# A forecast is an alarm once failure could come within two weeks, or within three readings.
FORECAST_DAYS, FORECAST_READINGS = 14, 3
READINGS_AT_ONCE = 4000  # which bounds the memory that a long series takes


class Levels(NamedTuple):
    warning: float | None = None
    alarm: float | None = None
    rate_warning: float | None = None
    rate_alarm: float | None = None
    resolution: float | None = None  # None where a rate means nothing, as for rain
    is_movement: bool = True  # counts in either direction, and may run to failure
    settings: Settings = Settings()


class Breach(NamedTuple):
    time: int
    cause: str
    value: float
    level: float
    severity: float  # among breaches of one cause, higher is worse


class Findings(NamedTuple):
    """The arrays have a cell for each reading that was examined."""

    times: np.ndarray
    motion: Motion  # with no level for the rate, only the last reading's is measured
    outlook: Outlook
    is_warning: np.ndarray  # at a warning level or worse
    is_alarm: np.ndarray
    breaches: list[Breach]  # what made each an alarm, in order of time


def examine(times: np.ndarray, values: np.ndarray, first: int, levels: Levels) -> Findings:
    """Check each reading from the place `first` on, by itself and those before it."""
    motion, outlook = _follow(times, values, first, levels)
    horizons = np.maximum(FORECAST_DAYS, FORECAST_READINGS * _days_between_readings(times)[first:])
    times, values = times[first:], values[first:]
    sizes, speeds = values, motion.clear_velocity
    if levels.is_movement:
        sizes, speeds = np.abs(sizes), np.abs(speeds)
    breaches: list[Breach] = []
    is_alarm = np.zeros(len(times), bool)

    def add(cause: str, over: np.ndarray, value: np.ndarray, level: np.ndarray | float, severity: np.ndarray) -> None:
        is_alarm[over] = True
        columns = (column[over].tolist() for column in np.broadcast_arrays(times, value, level, severity))
        breaches.extend(Breach(time, cause, *figures) for time, *figures in zip(*columns, strict=True))

    if levels.alarm is not None:
        add("value", sizes >= levels.alarm, values, levels.alarm, sizes)
    if levels.rate_alarm is not None:
        add("rate", speeds >= levels.rate_alarm, speeds, levels.rate_alarm, speeds)
    add("forecast", outlook.earliest <= horizons, _as_told(outlook.earliest), horizons, -outlook.earliest)
    if levels.rate_alarm is None:  # an engineer who sets a rate knows how fast this slope may go
        add("rapid", outlook.rapid_speed > 0, outlook.rapid_speed.round(), RAPID, outlook.rapid_speed)
    breaches.sort(key=lambda breach: breach.time)

    is_warning = is_alarm | outlook.is_accelerating
    if levels.warning is not None:
        is_warning |= sizes >= levels.warning
    if levels.rate_warning is not None:
        is_warning |= speeds >= levels.rate_warning
    return Findings(times, motion, outlook, is_warning, is_alarm, breaches)


def warning_hold(interval: int) -> int:
    """A warning holds until the readings have stayed under it for this long, so that it does not flap."""
    return max(DAY, 3 * interval)


def _follow(times: np.ndarray, values: np.ndarray, first: int, levels: Levels) -> tuple[Motion, Outlook]:
    motion, outlook = Motion.unknown(len(times) - first), Outlook.calm(len(times) - first)
    if levels.resolution is None:
        return motion, outlook
    has_rates = levels.rate_warning is not None or levels.rate_alarm is not None
    for start in range(first, len(times), READINGS_AT_ONCE):
        places = np.arange(start, min(start + READINGS_AT_ONCE, len(times)))
        seen = slice(max(0, start - READINGS_USED), places[-1] + 1)
        scales = scales_of(times[seen], values[seen], levels.resolution)
        measured = places if has_rates else places[places == len(times) - 1]
        for whole, part in zip(motion, measure(scales, measured - seen.start), strict=True):
            whole[measured - first] = part
        if levels.is_movement:
            for whole, part in zip(outlook, look_ahead(scales, places - seen.start, levels.settings), strict=True):
                whole[places - first] = part
    return motion, outlook


def _days_between_readings(times: np.ndarray) -> np.ndarray:
    """The shorter of the two gaps before each reading, so that one outage does not stretch it."""
    gaps = np.diff(times, prepend=times[:1].repeat(2)) / DAY
    return np.minimum(gaps[1:], gaps[:-1])


def _as_told(days: np.ndarray) -> np.ndarray:
    """To a tenth of a day, or finer in the last day, so that hours left do not read as none."""
    return np.where(days < 1, np.maximum(days.round(2), 0.01), days.round(1))
