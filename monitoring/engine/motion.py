"""Velocity and acceleration that neither a spike nor an instrument's ordinary scatter upsets.

A velocity is the Theil-Sen slope of five points. The points are first single readings, then medians of 2, 4, 8...
readings. The window keeps doubling, which quietens the noise, until that would hide a real change of pace.
"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from monitoring.engine.scales import POINTS, Scale, deviation, row_medians

# Once a window spans two days, and holds 40 readings or has a margin under half its velocity, a longer one only lags.
ENOUGH_DAYS, ENOUGH_READINGS, PRECISE = 2, 40, 0.5
# With readings this many days apart, two large steps the same way are not left to wait for a third.
SELDOM = 0.25


class Motion(NamedTuple):
    """At each of some readings. All is NaN at the first four of a series, and the acceleration a little longer."""

    velocity: np.ndarray
    margin: np.ndarray  # noise alone could give a velocity this large
    acceleration: np.ndarray

    @classmethod
    def unknown(cls, count: int) -> "Motion":
        return cls(*np.full((3, count), np.nan))

    @property
    def clear_velocity(self) -> np.ndarray:
        """Nought unless it is more than noise could give."""
        return np.where(np.abs(self.velocity) > self.margin, self.velocity, 0)


def measure(scales: list[Scale], ends: np.ndarray) -> Motion:
    motion = Motion.unknown(len(ends))
    growing = np.flatnonzero(ends >= POINTS - 1)
    for scale, longer in zip_longest(scales, scales[1:]):
        if not len(growing):
            break
        at = ends[growing]
        velocity = _velocity(scale, at)
        margin = scale.allowance(at) * _standard_error(scale, at, velocity)
        grows = np.zeros(len(at), bool)
        if longer:
            grows = (longer.count(at) >= POINTS) & ~_is_enough(scale, at, velocity, margin)
            grows[grows] = ~_pace_changed(scale, longer, at[grows], velocity[grows], margin[grows])
        if len(settled := growing[~grows]):
            motion.velocity[settled], motion.margin[settled] = velocity[~grows], margin[~grows]
            motion.acceleration[settled] = _acceleration(scale, at[~grows], velocity[~grows])
        growing = growing[grows]
    if scales:
        _add_surges(scales[0], ends, motion)
    return motion


def _add_surges(readings: Scale, ends: np.ndarray, motion: Motion) -> None:
    """Take the slower of the last two steps, if both are beyond noise, go the same way, and are twice the old pace."""
    rows = np.flatnonzero(ends >= POINTS - 1)
    places = readings.places(ends[rows], 3)
    gaps, steps = np.diff(readings.days[places]), np.diff(readings.values[places])
    possible = (gaps.min(axis=1) >= SELDOM) & (steps.prod(axis=1) > 0)
    if not possible.any():
        return
    rows, gaps, steps = rows[possible], gaps[possible], steps[possible]
    velocity = np.sign(steps[:, 0]) * np.abs(steps / gaps).min(axis=1)
    margin = readings.allowance(ends[rows]) * readings.noise(ends[rows]) * np.sqrt(2) / gaps.min(axis=1)
    acceleration = (velocity - motion.velocity[rows]) / gaps.sum(axis=1)
    surges = np.abs(velocity) > margin + 2 * np.abs(motion.clear_velocity[rows])
    for figures, surging in zip(motion, (velocity, margin, acceleration), strict=True):
        figures[rows[surges]] = surging[surges]


def _velocity(scale: Scale, ends: np.ndarray) -> np.ndarray:
    """The median of the ten slopes between five points."""
    places = scale.places(ends, POINTS).T
    t, x = scale.days[places], scale.values[places]
    slopes = np.concatenate([(x[lag:] - x[:-lag]) / (t[lag:] - t[:-lag]) for lag in range(1, POINTS)])
    slopes.sort(axis=0)
    return (slopes[(len(slopes) - 1) // 2] + slopes[len(slopes) // 2]) / 2


def _standard_error(scale: Scale, ends: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """That of the velocity, were the noise independent."""
    places = scale.places(ends, POINTS)
    t = scale.days[places] - scale.days[ends, None]
    # Two wild readings among the five can tilt the line, but then it does not pass near four of them.
    offsets = scale.values[places] - velocity[:, None] * t
    misfit = np.sort(np.abs(offsets - row_medians(offsets)[:, None]), axis=1)[:, -2]
    return np.maximum(scale.noise(ends), misfit) / (t.std(axis=1) * np.sqrt(POINTS))


def _is_enough(scale: Scale, ends: np.ndarray, velocity: np.ndarray, margin: np.ndarray) -> np.ndarray:
    span = scale.days[ends] - scale.days[ends - (POINTS - 1) * scale.size]
    return (span >= ENOUGH_DAYS) & ((scale.size * POINTS >= ENOUGH_READINGS) | (margin < PRECISE * np.abs(velocity)))


def _pace_changed(short: Scale, long: Scale, ends: np.ndarray, velocity: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Whether the two windows disagree beyond noise, and more than they used to. A daily swing is thus no change."""
    changed = np.abs(velocity - _velocity(long, ends)) > margin
    if len(at := ends[changed]):
        disagreements = long.past(lambda then: _velocity(short, then) - _velocity(long, then), POINTS, at)
        usual = deviation(disagreements - row_medians(disagreements)[:, None])
        changed[changed] = np.abs(disagreements[:, -1]) > short.allowance(at) * usual
    return changed


def _acceleration(scale: Scale, ends: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """From this window and the one before it."""
    acceleration, known = np.full(len(ends), np.nan), scale.count(ends) >= 2 * POINTS
    now, middle = ends[known], POINTS // 2 * scale.size
    before = now - POINTS * scale.size
    elapsed = scale.days[now - middle] - scale.days[before - middle]
    acceleration[known] = (velocity[known] - _velocity(scale, before)) / elapsed
    return acceleration
