"""Velocity and acceleration that neither a spike nor an instrument's ordinary scatter upsets.

A velocity is the Theil-Sen slope of five points. The points are first single readings, then medians of 2, 4, 8...
readings. The window keeps doubling, which quietens the noise, until that would hide a real change of pace.
"""

from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.series import block_medians, row_medians

POINTS = 5  # the fewest of which the median slope ignores any one
EARLIER, LATER = np.triu_indices(POINTS, 1)
# Once a window spans two days, and holds 40 readings or has a margin under half its velocity, a longer one only lags.
ENOUGH_DAYS, ENOUGH_READINGS, PRECISE = 2, 40, 0.5
STANDARD_ERRORS = 5.0
# With readings this many days apart, two large steps the same way are not left to wait for a third.
SELDOM = 0.25
DEVIATIONS_AT_80_PERCENT = 1.28


class Motion(NamedTuple):
    velocity: float
    margin: float  # noise alone could give a velocity this large
    acceleration: float | None

    @property
    def is_clear(self) -> bool:
        return abs(self.velocity) > self.margin


class _Scale(NamedTuple):
    ends: np.ndarray  # of each window, in days
    middles: np.ndarray
    velocities: np.ndarray
    noise: float  # of one point
    error: float  # the latest velocity's standard error, were the noise independent
    span: float


def measure(times: np.ndarray, values: np.ndarray, resolution: float) -> Motion | None:
    """The motion at the last reading, or None with fewer than five."""
    if len(times) < POINTS:
        return None
    days, size = (times - times[-1]) / DAY, 1
    scale = finest = _scale(days, values, size, resolution)
    while 2 * size * POINTS <= len(days) and not _is_enough(scale, size):
        longer = _scale(days, values, 2 * size, resolution)
        if _pace_changed(scale, longer):
            break
        scale, size = longer, 2 * size
    motion = Motion(float(scale.velocities[-1]), _allowance(len(scale.ends)) * scale.error, _acceleration(scale))
    return _surge(days, values, finest.noise, motion) or motion


def _surge(days: np.ndarray, values: np.ndarray, noise: float, before: Motion) -> Motion | None:
    """The slower of the last two steps, if both are beyond noise, go the same way, and are twice the earlier pace."""
    gaps, steps = np.diff(days[-3:]), np.diff(values[-3:])
    if gaps.min() < SELDOM or steps[0] * steps[1] <= 0:
        return None
    slower = np.abs(steps / gaps).argmin()
    velocity = float(steps[slower] / gaps[slower])
    margin = float(_allowance(len(days) - POINTS + 1) * noise * np.sqrt(2) / gaps.min())
    if abs(velocity) <= margin + (2 * abs(before.velocity) if before.is_clear else 0):
        return None
    return Motion(velocity, margin, (velocity - before.velocity) / float(gaps.sum()))


def _scale(days: np.ndarray, values: np.ndarray, size: int, resolution: float) -> _Scale:
    t, x = block_medians(days, size), block_medians(values, size)
    starts = np.arange(len(t) - POINTS + 1)[:, None]
    earlier, later = starts + EARLIER, starts + LATER
    velocities = row_medians((x[later] - x[earlier]) / (t[later] - t[earlier]))
    # How far each point lies from the line through its neighbours, which a trend does not affect.
    share = (t[1:-1] - t[:-2]) / (t[2:] - t[:-2])
    noise = max(_deviation(x[1:-1] - x[:-2] - share * (x[2:] - x[:-2])) / np.sqrt(1.5), resolution / 2)
    leverage = float(t[-POINTS:].std() * np.sqrt(POINTS))
    # Two wild readings among the five can tilt the line, but then it does not pass near four of them.
    offsets = x[-POINTS:] - velocities[-1] * t[-POINTS:]
    misfit = np.sort(np.abs(offsets - np.median(offsets)))[-2]
    ends = days[len(days) % size + size - 1 :: size][POINTS - 1 :]
    return _Scale(ends, t[2:-2], velocities, noise, float(max(noise, misfit) / leverage), t[-1] - t[-POINTS])


def _is_enough(scale: _Scale, size: int) -> bool:
    is_precise = _allowance(len(scale.ends)) * scale.error < PRECISE * abs(scale.velocities[-1])
    return scale.span >= ENOUGH_DAYS and (size * POINTS >= ENOUGH_READINGS or is_precise)


def _pace_changed(short: _Scale, long: _Scale) -> bool:
    """Whether the two windows disagree by more than they used to. A daily thermal swing is thus no change."""
    disagreements = short.velocities[np.searchsorted(short.ends, long.ends)] - long.velocities
    usual = max(_deviation(disagreements - np.median(disagreements)), short.error)
    return bool(abs(disagreements[-1]) > _allowance(len(short.ends)) * usual)


def _acceleration(scale: _Scale) -> float | None:
    if len(scale.velocities) <= POINTS:
        return None
    change = scale.velocities[-1] - scale.velocities[-1 - POINTS]
    return float(change / (scale.middles[-1] - scale.middles[-1 - POINTS]))


def _deviation(residuals: np.ndarray) -> float:
    """A standard deviation that the largest fifth cannot move, nor the three residuals that one spike leaves."""
    last = len(residuals) - 1
    rank = max(min(int(0.8 * last), last - 4), last // 3)
    return float(np.partition(np.abs(residuals), rank)[rank]) / DEVIATIONS_AT_80_PERCENT


def _allowance(windows: int) -> float:
    """Standard errors to allow: more when the noise was judged from few readings."""
    return STANDARD_ERRORS * (1 + 4 / windows)
