"""Whether movement is running to failure, and when it would fail.

Each scale is judged by the speeds of its last four stages. Many slopes speed up and settle again, so acceleration
alone forecasts nothing. The time left must be running out, or the slope must be fast as well.
"""

from typing import NamedTuple

import numpy as np

from monitoring.engine.scales import POINTS, READINGS_USED, Scale, row_medians
from monitoring.engine.stages import LAST, THIRD, Evidence, Stages

SETTLED = 0.5  # a slope has settled from a speed once it is down to this share of it
UNUSUAL = 2  # times the highest speed from which the slope has settled before
SOONER = 2  # the range starts at the shortest time left that any scale gives, divided by this
MOST_SOONER = 3  # but no scale counts as shorter than the median of them all, divided by this
FAR = 3650  # days. A nearly steady speed would otherwise put failure beyond the calendar
POINTS_FOR_NOISE = 10  # with fewer, the bend of the run would pass for noise, so the finer scale's is used
SPIKY_SIZE = 2  # one spike can move a point of this many readings
MOST_LEAP = 3  # so there the last stage counts for no more than this many times the one before


class Settings(NamedTuple):
    """What the trials on real records vary."""

    creep: float = 1.5  # mm a day. Below it nothing is forecast
    record: float = 5  # nor below so many times the highest speed from which the slope has settled before,
    fast: float = 30  # unless it accelerates past this many mm a day
    later: float = 3  # the range ends at the longest time left that any scale gives, multiplied by this


class Outlook(NamedTuple):
    """At each of some readings. The last three are days left, or NaN where there is no forecast."""

    is_accelerating: np.ndarray
    rapid_speed: np.ndarray  # nought unless it is rapid
    earliest: np.ndarray
    likeliest: np.ndarray
    latest: np.ndarray

    @classmethod
    def calm(cls, count: int) -> "Outlook":
        return cls(np.zeros(count, bool), np.zeros(count), *np.full((3, count), np.nan))


def look_ahead(scales: list[Scale], ends: np.ndarray, settings: Settings) -> Outlook:
    outlook = Outlook.calm(len(ends))
    # Most readings show nothing at any scale. Passing over them saves working out their noise.
    is_suspect = np.zeros(len(ends), bool)
    for scale in scales:
        seen = scale.count(ends) >= POINTS
        stages = Stages.at(scale, ends[seen])
        is_suspect[seen] |= stages.looks_rapid | stages.looks_accelerating(scale.resolution)
        is_suspect[seen] |= stages.looks_surging(scale.resolution)
    if is_suspect.any():
        for figures, found in zip(outlook, _look_closely(scales, ends[is_suspect], settings), strict=True):
            figures[is_suspect] = found
    return outlook


def _look_closely(scales: list[Scale], ends: np.ndarray, settings: Settings) -> Outlook:
    is_accelerating, has_forecast = np.zeros((2, len(ends)), bool)
    rapid_speed, noise = np.zeros((2, len(ends)))
    days_left = np.full((len(ends), len(scales)), np.nan)
    # A coarse scale lags. It may claim no more speed, either way, than the finer ones still see.
    most_forward, most_back = np.full((2, len(ends)), np.inf)
    for column, scale in enumerate(scales):
        rows = np.flatnonzero(scale.count(ends) >= POINTS)
        at = ends[rows]
        has_own_noise = (scale.count(at) >= POINTS_FOR_NOISE) | (scale.size == 1)
        noise[rows[has_own_noise]] = scale.noise(at[has_own_noise])
        stages = Stages.at(scale, at)
        evidence = Evidence(stages.speeds, np.sqrt(2) * noise[rows] / stages.days, scale.allowance(at))
        speed = stages.speeds[LAST]
        is_current = speed < np.where(stages.is_forward, most_forward[rows], most_back[rows])

        is_rapid = is_current & stages.looks_rapid & evidence.keeps_moving
        rapid_speed[rows] = np.maximum(rapid_speed[rows], stages.kept_up * is_rapid)

        # The last point is the middle of its readings, so the slope may since have outlasted this scale's forecast.
        left, lag = stages.days_left(LAST), scales[0].days[at] - scale.days[at]
        is_current &= (left > lag) | (speed >= settings.fast)
        keeps_rising = stages.looks_accelerating(scale.resolution) & evidence.keeps_rising
        surges = stages.looks_surging(scale.resolution) & evidence.has_surged & (speed >= settings.creep)
        speeds_up = is_current & (keeps_rising | surges)
        survived = np.zeros(len(at))
        if speeds_up.any():
            survived[speeds_up] = _survived(scale, scales[max(column - 2, 0)], at[speeds_up])
        speeds_up &= speed > UNUSUAL * survived
        is_failing = speeds_up & keeps_rising & _heads_for_failure(stages, scale, survived, settings)
        is_accelerating[rows] |= speeds_up
        has_forecast[rows] |= is_failing

        # This takes off the lag, but never all the time that is left.
        from_now = np.minimum(left**2 / (left + lag), FAR)
        days_left[rows, column] = np.where(is_failing | (evidence.has_just_risen & (left > lag)), from_now, np.nan)

        onward, reverse = np.where(evidence.is_slowing, 0, speed + evidence.margin), evidence.margin - speed
        most_forward[rows] = np.minimum(most_forward[rows], np.where(stages.is_forward, onward, reverse))
        most_back[rows] = np.minimum(most_back[rows], np.where(stages.is_forward, reverse, onward))

    days_left[~has_forecast] = np.nan
    likeliest, longest = row_medians(days_left), np.fmax.reduce(days_left, axis=1)
    # Noise in the last few readings would otherwise make nearly every range begin at once.
    shortest = np.maximum(np.fmin.reduce(days_left, axis=1), likeliest / MOST_SOONER)
    return Outlook(is_accelerating, rapid_speed, shortest / SOONER, likeliest, longest * settings.later)


def _survived(scale: Scale, finer: Scale, ends: np.ndarray) -> np.ndarray:
    """The most that the slope has done and then slowed from: in earlier wet seasons, or in its daily thermal swing.

    A speed counts if it lasted three stages, which a spike or a jump does not, at this scale or at a finer one.
    """
    brief = np.minimum(_highest_settled_speed(scale, ends, stages=1), _highest_settled_speed(finer, ends, stages=3))
    return np.maximum(brief, _highest_settled_speed(scale, ends, stages=3))


def _highest_settled_speed(scale: Scale, ends: np.ndarray, stages: int) -> np.ndarray:
    """Of the speeds that were kept up for so many stages."""

    def speed(at: np.ndarray) -> np.ndarray:
        return (scale.values[at] - scale.values[at - scale.size]) / (scale.days[at] - scale.days[at - scale.size])

    speeds = scale.past(speed, 2, ends, READINGS_USED)
    runs = np.array([speeds[:, start : speeds.shape[1] - stages + start + 1] for start in range(stages)])
    kept_up = np.maximum(runs.min(axis=0), -runs.max(axis=0))
    slowest_since = np.fmin.accumulate(np.abs(runs).max(axis=0)[:, ::-1], axis=1)[:, ::-1]
    return np.max(kept_up, axis=1, where=slowest_since < SETTLED * kept_up, initial=0)


def _heads_for_failure(stages: Stages, scale: Scale, survived: np.ndarray, settings: Settings) -> np.ndarray:
    speed = stages.speeds[LAST]
    if scale.size <= SPIKY_SIZE:
        speed = np.minimum(speed, MOST_LEAP * stages.speeds[THIRD])
    is_beyond_its_past = speed >= np.maximum(settings.creep, settings.record * survived)
    return (speed >= settings.fast) | (is_beyond_its_past & stages.is_running_out)
