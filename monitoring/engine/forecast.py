"""Time to failure by inverse velocity (Fukuzono): as a slope nears failure, 1 ÷ velocity falls to zero.

Velocities taken from noisy readings are noisier still, and their inverses wild. So the law is fitted in its
integrated form, to the displacements: x = a + b·ln(tf − t) where inverse velocity falls in a straight line, and
x = a + b·(tf − t)^p where it curves. The range holds every failure time tf that fits about as well as the best.
"""

from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.series import block_medians, row_medians

FEWEST_POINTS, MOST_POINTS = 10, 48
# p = (α − 2) ÷ (α − 1), for Voight's α from 1.7 to 2.3. The one near 0 is the straight line.
POWERS = np.array([-0.43, -0.3, -0.15, 1e-6, 0.12, 0.23])
STRAIGHT = 3
# Part of the movement may be steady creep, with the run on top. Left out, it would put the failure too late.
STEADY_SHARES = np.array([0.15, 0.3, 0.4, 0.5, 0.6, 0.7])[:, None, None]
# The times left that are tried, as shares of the window's length.
LEADS = np.geomspace(0.002, 4, 110)
LONGEST_LEAD = 1.0  # no forecast reaches further ahead than its readings reach back
AS_GOOD = 9.0  # in squared standard errors
WORST_SCATTER = 0.03  # of the movement in the window
LEAST_SCATTER = 0.001


class Forecast(NamedTuple):
    earliest: int
    likeliest: int
    latest: int


def forecast_failure(times: np.ndarray, values: np.ndarray, resolution: float) -> Forecast | None:
    """When accelerating movement would end in failure, or None unless the readings support a forecast."""
    if len(times) < FEWEST_POINTS + 2:
        return None
    # A running median of three takes out spikes, and leaves steadily rising values as they are.
    smooth = row_medians(np.lib.stride_tricks.sliding_window_view(values, 3))
    days = (times[1:-1] - times[-1]) / DAY
    # Nobody knows when the acceleration began, so windows of many lengths each have a say.
    fits, count = [], len(days)
    while count >= FEWEST_POINTS:
        size = -(-count // MOST_POINTS) | 1  # odd, so that a median is a reading
        if fit := _fit(block_medians(days[-count:], size), block_medians(smooth[-count:], size), resolution):
            fits.append(fit)
        count = int(count / 1.4)
    if len(fits) < min(2, len(days) // FEWEST_POINTS):
        return None
    earliest, likeliest, latest = np.array(fits).T
    if np.median(latest) <= 0:
        return None  # the slope has outlasted it
    ends = np.maximum([earliest.min(), np.median(likeliest), np.median(latest)], 0)
    return Forecast(*(int(times[-1] + end * DAY) for end in ends))


def _fit(days: np.ndarray, values: np.ndarray, resolution: float) -> tuple[float, float, float] | None:
    movement, span = values[-1] - values[0], days[-1] - days[0]
    if abs(movement) < resolution / WORST_SCATTER:
        return None
    t, x = (days - days[0]) / span, (values - values[0]) / movement
    if np.interp(0.5, t, x) > 0.42:
        return None  # as much movement in the first half as in the second, or nearly

    runs = (1 + LEADS[:, None] - t) ** POWERS[:, None, None]
    runs = (runs - runs[..., :1]) / (runs[..., -1:] - runs[..., :1])
    curves = np.concatenate([runs, (1 - STEADY_SHARES) * runs[STRAIGHT] + STEADY_SHARES * t])
    curves -= curves.mean(axis=2, keepdims=True)
    centred = x - x.mean()
    residuals = centred - curves * (curves @ centred / (curves**2).sum(axis=2))[..., None]
    misfit = (residuals**2).sum(axis=2)
    best = residuals[np.unravel_index(misfit.argmin(), misfit.shape)]
    variance = max(misfit.min() / (len(t) - 4), LEAST_SCATTER**2)
    if variance > WORST_SCATTER**2 or _misfit_of_two_paces(t, x) < misfit.min() + AS_GOOD * variance:
        return None

    # Residuals that run together carry less evidence than their number suggests.
    together = np.clip(best[1:] @ best[:-1] / (best @ best + 1e-300), 0.3, 0.9)
    margin = AS_GOOD * variance * (1 + together) / (1 - together)
    plausible = misfit <= misfit.min() + margin
    # Steady creep beneath may only widen the range, because a mere bend in the readings can pass for it.
    plausible[: len(POWERS)] = misfit[: len(POWERS)] <= misfit[: len(POWERS)].min() + margin
    leads = np.flatnonzero(plausible.any(axis=0))
    if LEADS[leads[-1]] > LONGEST_LEAD:
        return None
    is_straight = misfit[STRAIGHT].min() <= misfit.min() + margin
    likeliest = misfit[STRAIGHT].argmin() if is_straight else misfit.min(axis=0).argmin()
    early, middle, late = days[-1] + span * LEADS[[max(leads[0] - 1, 0), likeliest, leads[-1] + 1]]
    return early, middle, late


def _misfit_of_two_paces(t: np.ndarray, x: np.ndarray) -> float:
    """The best fit of one steady pace followed by another, which is a change but no run to failure."""
    bends = np.maximum(t - np.linspace(0.05, t[-2], 60)[:, None], 0)
    line = np.linalg.qr(np.column_stack([np.ones_like(t), t]))[0]
    rest, bends = x - line @ (line.T @ x), bends - bends @ line @ line.T
    return float(rest @ rest - ((bends @ rest) ** 2 / ((bends**2).sum(axis=1) + 1e-300)).max())
