"""Rolling rain totals against triggers. A reading is the rain that fell since the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monitoring.engine import HOUR

# Triggers on successive days are one spell. The two hours allow for a late observer, or a change of the clocks.
SPELL_GAP = 26 * HOUR
# A gauge may be read this much less often than a window is long, and still fill it.
SLACK = 1.1


class Trigger(NamedTuple):
    level: int  # higher is worse
    hours: int
    millimetres: float


class Spell(NamedTuple):
    """A run of readings that reach a trigger, with the worst one reached and its highest total."""

    start: int
    end: int
    trigger: Trigger
    total: float


def supported(triggers: Sequence[Trigger], interval: int) -> list[Trigger]:
    """Those whose window the gauge can resolve. Daily triggers are only for gauges that can resolve no shorter one."""
    resolved = [trigger for trigger in triggers if interval <= trigger.hours * HOUR * SLACK]
    return [trigger for trigger in resolved if trigger.hours < 24] or resolved


def rolling_totals(times: np.ndarray, rain: np.ndarray, hours: int, interval: int) -> np.ndarray:
    """At each reading, the sum of those readings whose whole interval lies in the last `hours`."""
    window = hours * HOUR
    whole_intervals = max(1, int(window / interval + SLACK - 1))
    # Half an interval short, so that a reading a little late does not stay in the window for one turn more.
    first = np.searchsorted(times, times - (whole_intervals - 0.5) * interval, side="right")
    # In whole micrometres: a running sum of floats drifts, and would miss a total that is exactly on a trigger.
    running = np.concatenate([[0], np.cumsum(np.rint(rain * 1000).astype(np.int64))])
    return (running[1:] - running[first]) / 1000


def find_spells(times: np.ndarray, rain: np.ndarray, triggers: Sequence[Trigger], interval: int) -> list[Spell]:
    usable = sorted(supported(triggers, interval))
    worst, totals = np.full(len(times), -1), np.zeros(len(times))
    for index, trigger in enumerate(usable):
        rolling = rolling_totals(times, rain, trigger.hours, interval)
        reached = rolling >= trigger.millimetres
        worst[reached], totals[reached] = index, rolling[reached]
    hits = np.flatnonzero(worst >= 0)
    if not len(hits):
        return []
    spells = []
    for run in np.split(hits, np.flatnonzero(np.diff(times[hits]) > SPELL_GAP) + 1):
        top = worst[run].max()
        total = totals[run][worst[run] == top].max()
        spells.append(Spell(int(times[run[0]]), int(times[run[-1]]), usable[top], float(total)))
    return spells
