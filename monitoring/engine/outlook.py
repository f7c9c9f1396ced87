"""Where a gauge's rain stands at its last reading, and where forecast rain would take it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY, HOUR
from monitoring.engine.rain import SPELL_GAP, Trigger, measure, reachable, supported

# Readings further apart than this many intervals have one missing between them.
GAP = 1.5


class Reached(NamedTuple):
    trigger: Trigger
    time: int  # when its level was, or will be, first reached


def reached_now(times: np.ndarray, rain: np.ndarray, triggers: Sequence[Trigger], interval: int) -> Reached | None:
    """The worst trigger that the last reading reaches."""
    candidates = reachable(supported(triggers, interval), rain)
    reached = {trigger: measure(times, rain, trigger, interval).reached for trigger in candidates}
    worst = max((one for one in reached if reached[one][-1]), key=lambda one: one.level, default=None)
    if worst is None:
        return None
    hits = times[np.any([reached[one] for one in reached if one.level >= worst.level], axis=0)]
    return Reached(worst, int(hits[np.diff(hits, prepend=-np.inf) > SPELL_GAP][-1]))


def reached_ahead(times: np.ndarray, rain: np.ndarray, triggers: Sequence[Trigger], now: int) -> Reached | None:
    """The worst trigger that hourly rain reaches after `now`, and of those the first."""
    found = [
        Reached(trigger, int(hits[0]))
        for trigger in reachable(triggers, rain)
        if len(hits := times[measure(times, rain, trigger, HOUR).reached & (times > now)])
    ]
    return max(found, key=lambda one: (one.trigger.level, -one.time), default=None)


def with_forecast(
    times: np.ndarray, rain: np.ndarray, interval: int, edges: np.ndarray, forecast: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Hourly times and rain: what was measured, then what is forecast. Each period's rain falls evenly through it.

    `edges` are the start of the forecast and the end of each of its periods.
    """
    start = min(times[0] - interval, edges[0]) if len(times) else edges[0]
    # The hours are the forecast's own. Those of the clock could split its wettest hour in two.
    hours = np.arange(edges[-1], start - HOUR, -HOUR)[::-1]
    measured_until = times[-1] if len(times) else start
    so_far = np.interp(np.maximum(hours, measured_until), edges, np.concatenate([[0], np.cumsum(forecast)]))
    if len(times):
        starts = np.maximum(times - interval, np.concatenate([[start], times[:-1]]))
        running = np.cumsum(rain)
        so_far += np.interp(hours, np.ravel([starts, times], "F"), np.ravel([running - rain, running], "F"))
    return hours[1:], np.diff(so_far)


def dry_since(times: np.ndarray, rain: np.ndarray, interval: int) -> int:
    """From when the readings show, without a gap, that no rain fell. The last reading's time, if it had rain."""
    after_gap = np.diff(times, prepend=-np.inf) > GAP * interval
    return int(max(times[after_gap][-1] - interval, times[rain > 0].max(initial=times[0] - interval)))


def has_gap_in_last_day(times: np.ndarray, interval: int) -> bool:
    return bool(((np.diff(times) > GAP * interval) & (times[1:] > times[-1] - DAY)).any())
