"""The last five points of a scale make four stages, each with its speed.

By Fukuzono's law 1 ÷ speed falls in a straight line to zero at failure, so each two stages give a time left.
"""

from typing import NamedTuple

import numpy as np

from monitoring.engine.scales import POINTS, STANDARD_ERRORS, Scale

FIRST, SECOND, THIRD, LAST = range(POINTS - 1)
LEAST_RISE = 1.5  # from each stage to the next, in standard errors
LEAST_GAIN = 1.2  # the last stage's speed ÷ the first's
SURGE = 3  # the third stage's speed ÷ those before it
LEAST_TRAVEL = 50  # over the four stages, in steps of the instrument's resolution
SLOWING = 0.6  # the share of the noise allowance by which a fall in speed counts
RAPID = 50  # mm a day: a danger even with no acceleration
RAPID_TRAVEL = 25  # mm, which is more than an instrument's daily thermal swing


class Stages(NamedTuple):
    """A row for each stage, and a column for each reading. Speeds count in the direction of the last stage."""

    days: np.ndarray
    speeds: np.ndarray
    is_forward: np.ndarray

    @classmethod
    def at(cls, scale: Scale, ends: np.ndarray) -> "Stages":
        places = scale.places(ends, POINTS).T
        t, x = scale.days[places], scale.values[places]
        days, steps = t[1:] - t[:-1], x[1:] - x[:-1]
        is_forward = steps[LAST] >= 0
        return cls(days, np.where(is_forward, steps, -steps) / days, is_forward)

    @property
    def travel(self) -> np.ndarray:
        return (self.speeds * self.days).sum(axis=0)

    @property
    def kept_up(self) -> np.ndarray:
        """The least speed of the last three stages. A spike or a jump makes only two fast."""
        return self.speeds[SECOND:].min(axis=0)

    @property
    def looks_rapid(self) -> np.ndarray:
        return (self.kept_up >= RAPID) & (self.travel >= RAPID_TRAVEL)

    def looks_accelerating(self, resolution: float) -> np.ndarray:
        """Three rises in a row. A spike, a jump or one change of pace gives two at most."""
        rises = (self.speeds[1:] > self.speeds[:-1]).all(axis=0) & (self.speeds[SECOND] > 0)
        has_gained = self.speeds[LAST] > LEAST_GAIN * self.speeds[FIRST]
        return rises & has_gained & (self.travel >= LEAST_TRAVEL * resolution)

    def looks_surging(self, resolution: float) -> np.ndarray:
        """Two stages far faster than the two before, as when a run begins between readings that are far apart."""
        has_leapt = self.speeds[THIRD] > SURGE * np.abs(self.speeds[:THIRD]).max(axis=0)
        return has_leapt & (self.speeds[LAST] >= self.speeds[THIRD]) & (self.travel >= LEAST_TRAVEL * resolution)

    def days_left(self, stage: int) -> np.ndarray:
        """At the end of a stage, from its speed and the one before. NaN unless the speed rose.

        By the law, a stage's speed is very nearly proportional to 1 ÷ √(time left at its start × that at its end).
        """
        before, speed = self.speeds[stage - 1], self.speeds[stage]
        before = np.where((before > 0) & (speed > before), before, np.nan)
        return (self.days[stage - 1] + self.days[stage]) * before**2 / ((speed - before) * (speed + before))

    @property
    def is_running_out(self) -> np.ndarray:
        """Whether the time left fell by at least half the time that passed. A passing speed-up keeps putting it off."""
        return self.days_left(LAST) < self.days_left(THIRD) - self.days[LAST] / 2


class Evidence(NamedTuple):
    """What the stages' speeds show beyond the instrument's noise."""

    speeds: np.ndarray
    errors: np.ndarray
    allowance: np.ndarray

    def rise(self, earlier: int, later: int) -> np.ndarray:
        """In standard errors."""
        return (self.speeds[later] - self.speeds[earlier]) / np.hypot(self.errors[later], self.errors[earlier])

    @property
    def margin(self) -> np.ndarray:
        return self.allowance * self.errors[LAST]

    @property
    def keeps_moving(self) -> np.ndarray:
        return (self.speeds > self.allowance * self.errors)[SECOND:].all(axis=0)

    @property
    def keeps_rising(self) -> np.ndarray:
        least = np.min([self.rise(stage - 1, stage) for stage in (SECOND, THIRD, LAST)], axis=0)
        return (least > LEAST_RISE) & (self.rise(FIRST, LAST) > self.allowance)

    @property
    def has_surged(self) -> np.ndarray:
        return self.rise(SECOND, THIRD) > self.allowance

    @property
    def has_just_risen(self) -> np.ndarray:
        return (self.speeds[THIRD] > STANDARD_ERRORS * self.errors[THIRD]) & (self.rise(THIRD, LAST) > LEAST_RISE)

    @property
    def is_slowing(self) -> np.ndarray:
        return np.minimum(self.rise(SECOND, LAST), self.rise(THIRD, LAST)) < -SLOWING * self.allowance
