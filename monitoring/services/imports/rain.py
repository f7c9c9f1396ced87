"""A gauge's rows to the rain that fell since the reading before: running totals, and bucket tips that share a time."""

from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from monitoring.engine import DAY, HOUR
from monitoring.models import Instrument
from monitoring.services.imports import meanings
from monitoring.services.series import Series
from slopeasset.tabular.values.numbers import Ambiguous

LARGEST_TIP = 1.0  # mm
WOBBLE = 0.5  # mm by which a weighing gauge's total may fall, through wind and evaporation
LARGE_TOTAL = 50  # mm


class Differences(NamedTuple):
    rain: np.ndarray  # NaN where it is not known
    unexplained: np.ndarray  # which rows fall in a way that no restart of the counter explains
    restarts: int


def is_total(header: str, series: Series, remembered: str) -> bool:
    """Whether the rows are a running total. It raises Ambiguous if only the user can say."""
    says_total = meanings.is_running_total(header)
    if says_total and not meanings.names_period(header):
        if remembered != "interval":
            return True
    elif remembered:
        return remembered == "total"
    elif not says_total and not _may_be_total(header, series):
        return False
    elif meanings.is_hobo(header) and series.values[0] == 0 and len(set(np.diff(series.times).tolist())) > 2:
        return True  # it counts from its launch, and has a row for each tip
    message = _(
        "These may be running totals, or each the rain since the row before. Say which (--rain total or interval)."
    )
    raise Ambiguous(message)


def _may_be_total(header: str, series: Series) -> bool:
    """Rain comes and goes. A total seldom falls, and in dry weather stands still above zero."""
    steps, gaps = np.diff(series.values), np.diff(series.times)
    if not len(steps):
        return False
    rises, falls, gap = (steps > 0).sum(), (steps < 0).sum(), np.median(gaps)
    stands_still = ((steps == 0) & (series.values[1:] > 0)).sum() > len(steps) / 3
    starts_high = series.values[0] >= 2 * LARGE_TOTAL and gap <= 3 * HOUR
    return bool(
        (rises >= 5 and rises > 5 * falls and (stands_still or rises >= 24))
        or (not falls and rises and starts_high and np.ptp(series.values) < series.values[0] / 4)
        or (not falls and rises >= 2 and meanings.is_hobo(header))
        or meanings.hours_named(header) * HOUR > 1.5 * gap > 0  # each row is the sum of several intervals
    )


def total_before(gauge: Instrument, series: Series) -> float:
    """Where an earlier file's total ended, if this file follows on from it; else NaN."""
    longest_gap = 1.5 * max(np.diff(series.times).max(initial=0), gauge.state.interval)
    earlier = [total for time, total in gauge.last_totals if 0 < series.times[0] - time <= longest_gap]
    return earlier[-1] if earlier else np.nan


def with_last_total(gauge: Instrument, series: Series) -> list[list[float]]:
    """The ends of the last few files are kept, so that one can be sent again or undone."""
    ends = dict(gauge.last_totals) | {int(series.times[-1]): float(series.values[-1])}
    return [list(end) for end in sorted(ends.items())[-5:]]


def differences(totals: np.ndarray, before: float) -> Differences:
    totals = np.concatenate([[totals[0] if np.isnan(before) else before], totals])
    earlier, later = totals[:-1], totals[1:]
    restarts = later <= earlier / 2
    restarts &= later < earlier
    unexplained = ~restarts & (later < earlier - WOBBLE)
    # Counted from the highest total so far, so that a wobble down and up again is no rain.
    runs = np.split(totals, np.flatnonzero(restarts | unexplained) + 1)
    rain = np.diff(np.concatenate([np.maximum.accumulate(run) for run in runs]))
    rain[restarts], rain[unexplained] = later[restarts], np.nan
    if np.isnan(before):
        rain[0] = np.nan
    return Differences(np.round(rain, 6), unexplained, int(restarts.sum()))


def dropouts(totals: np.ndarray) -> np.ndarray:
    """Which rows are zeros in the middle of a large total. As a restart, they would make it all fall again."""
    counted = np.flatnonzero(totals != 0)
    earlier, later = totals[counted[:-1]], totals[counted[1:]]
    goes_on = (np.diff(counted) > 1) & (earlier >= LARGE_TOTAL) & (later >= earlier)
    found = np.zeros(len(totals), bool)
    for start, end in zip(counted[:-1][goes_on], counted[1:][goes_on], strict=True):
        found[start + 1 : end] = True
    return found


def further_tips(series: Series, follows: np.ndarray, choice: str) -> np.ndarray:
    """Which rows add to the row before. `follows` marks those that come next after it in the file too."""
    same_time = np.append(False, np.diff(series.times) == 0)
    if choice or not same_time.any():
        return same_time & (choice == "add")
    values = series.values
    alike = same_time & follows & (values == np.roll(values, 1)) & (values > 0) & (values <= LARGEST_TIP)
    # A log of tips has one amount throughout, no dry rows but its first, and times of day.
    is_log = len(set(values[1:].tolist())) == 1 and values[0] in (0, values[-1]) and np.ptp(series.times % DAY) > 0
    if alike.any() and not is_log:
        raise Ambiguous(_("Rows that share a time may be bucket tips, or copies. Say which (--repeats add or drop)."))
    return alike
