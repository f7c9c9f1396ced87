"""Rain totals against triggers. A reading is the rain that fell since the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY, HOUR

# Triggers on successive days are one spell. The two hours allow for a late observer, or a change of the clocks.
SPELL_GAP = 26 * HOUR
# A gauge may be read this much less often than a window is long, and still fill it.
SLACK = 1.1
# Continuous rain ends after three hours of 2 mm or less, as in Japan's practice of closing roads.
QUIET_HOURS, QUIET_MM = 3, 2
LONGEST_CONTINUOUS = 7 * DAY
# While old rain keeps a trigger reached, new rain matters only if a day brings this part of the trigger.
FRESH_SHARE = 0.1


class Trigger(NamedTuple):
    level: int  # higher is worse, and 0 is none
    hours: int | None  # None is continuous rain, however long it lasts
    millimetres: float
    share: float = 0  # of the rain in the `earlier_hours` before the window, which counts too
    earlier_hours: int = 0
    hourly: float = 0  # the last hour must also have had this much

    @property
    def reach(self) -> int:
        """For how many seconds a reading may bear on it."""
        return LONGEST_CONTINUOUS + DAY if self.hours is None else (self.hours + self.earlier_hours) * HOUR


class Measure(NamedTuple):
    """How one trigger stands at each reading."""

    totals: np.ndarray  # the rain in its window
    hours: np.ndarray  # the window's length
    amounts: np.ndarray  # the totals with their share of earlier rain
    reached: np.ndarray


class Spell(NamedTuple):
    """A run of rain that reaches triggers, with the worst level reached and the highest total at that level."""

    start: int
    end: int
    level: int
    total: float
    hours: int


def supported(triggers: Sequence[Trigger], interval: int) -> list[Trigger]:
    """Those whose windows the gauge can resolve."""
    return [trigger for trigger in triggers if resolves(trigger, interval)]


def reachable(triggers: Sequence[Trigger], rain: np.ndarray) -> list[Trigger]:
    """Those that all of this rain together would reach. Most gauges have had too little to be worth measuring."""
    total = _micrometres(rain).sum() / 1000
    return [trigger for trigger in triggers if total >= trigger.millimetres]


def resolves(trigger: Trigger, interval: int) -> bool:
    shortest = 1 if trigger.hours is None or trigger.hourly else trigger.hours
    return interval <= shortest * HOUR * SLACK


def rolling_totals(times: np.ndarray, rain: np.ndarray, hours: int, interval: int) -> np.ndarray:
    """At each reading, the sum of those readings whose whole interval lies in the last `hours`."""
    window = hours * HOUR
    whole_intervals = max(1, int(window / interval + SLACK - 1))
    # Half an interval short, so that a reading a little late does not stay in the window for one turn more.
    return _sums_from(np.searchsorted(times, times - (whole_intervals - 0.5) * interval, side="right"), rain)


def _sums_from(first: np.ndarray, rain: np.ndarray) -> np.ndarray:
    running = np.concatenate([[0], np.cumsum(_micrometres(rain))])
    return (running[1:] - running[first]) / 1000


def _micrometres(rain: np.ndarray) -> np.ndarray:
    """A sum of floats drifts, and would miss a total that is exactly on a trigger."""
    return np.rint(rain * 1000).astype(np.int64)


def _continuous_from(times: np.ndarray, rain: np.ndarray, interval: int) -> np.ndarray:
    """For each reading, the place of the first reading of its continuous rain.

    Quiet hours are those of the clock, so that a finer gauge ends the rain no sooner than an hourly one.
    An hour with readings missing is not known to be quiet. Only a whole day without any ends the rain.
    """
    hour = (times - interval // 2) // HOUR
    hours, hour_of, counts = np.unique(hour, return_inverse=True, return_counts=True)
    is_quiet = (np.round(np.bincount(hour_of, rain), 3) <= QUIET_MM) & (counts * interval * SLACK >= HOUR)
    quiet = hours[is_quiet]
    last_of_lull = quiet[QUIET_HOURS - 1 :][quiet[QUIET_HOURS - 1 :] - quiet[: 1 - QUIET_HOURS] == QUIET_HOURS - 1]
    ends_hour = (times + interval // 2) // HOUR > hour
    places = np.arange(len(times))
    first = np.where(np.diff(times, prepend=times[:1]) > DAY, places, 0)
    first = np.where(ends_hour & np.isin(hour, last_of_lull), places + 1, first)
    return np.maximum(np.maximum.accumulate(first), np.searchsorted(times, times - LONGEST_CONTINUOUS, side="right"))


def measure(times: np.ndarray, rain: np.ndarray, trigger: Trigger, interval: int) -> Measure:
    if trigger.hours is None:
        first = _continuous_from(times, rain, interval)
        amounts = totals = _sums_from(first, rain)
        hours = np.ceil((times - times[np.minimum(first, len(times) - 1)] + interval) / HOUR - (SLACK - 1)).clip(1)
    else:
        amounts = totals = rolling_totals(times, rain, trigger.hours, interval)
        hours = np.full(len(times), trigger.hours)
        if trigger.share:
            earlier = rolling_totals(times, rain, trigger.hours + trigger.earlier_hours, interval) - totals
            amounts = np.round(totals + trigger.share * earlier, 3)
    reached = amounts >= trigger.millimetres
    if trigger.hourly:
        reached &= rolling_totals(times, rain, 1, interval) >= trigger.hourly
    return Measure(totals, hours, amounts, reached)


def find_spells(
    times: np.ndarray, rain: np.ndarray, triggers: Sequence[Trigger], interval: int, since: float = -np.inf
) -> list[Spell]:
    """Readings before `since` only fill the windows.

    A long window stays full for days after the rain. Those days are no part of the spell, or the next storm would
    be taken for the same one, and would call no visits.
    """
    levels, totals, hours = np.zeros(len(times), int), np.zeros(len(times)), np.zeros(len(times), int)
    in_a_day = rolling_totals(times, rain, 24, interval)
    for trigger in supported(triggers, interval):
        found = measure(times, rain, trigger, interval)
        is_newly_reached = np.diff(found.reached, prepend=False)
        counts = found.reached & (rain > 0) & (is_newly_reached | (in_a_day >= FRESH_SHARE * trigger.millimetres))
        is_more = (found.totals > totals) | ((found.totals == totals) & (found.hours < hours))
        worse = counts & ((trigger.level > levels) | ((trigger.level == levels) & is_more))
        levels[worse], totals[worse], hours[worse] = trigger.level, found.totals[worse], found.hours[worse]
    hits = np.flatnonzero((levels > 0) & (times >= since))
    if not len(hits):
        return []
    spells = []
    for run in np.split(hits, np.flatnonzero(np.diff(times[hits]) > SPELL_GAP) + 1):
        worst = run[levels[run] == levels[run].max()]
        top = worst[totals[worst].argmax()]
        ends = int(times[run[0]]), int(times[run[-1]])
        spells.append(Spell(*ends, int(levels[top]), float(totals[top]), int(hours[top])))
    return spells
