"""Taking in readings, from a file or the API. They are stored and checked in one transaction."""

from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring.checking import Check
from monitoring.models import Alarm, Instrument, Reading
from monitoring.series import Series, moment, read_series, seconds
from slopeasset import audit, bulk

COLUMNS = ("instrument", "time", "value")
CLOCK_ERROR = 3600  # seconds. A reading dated further ahead would hide the instrument's silence until then.
IN_THE_FUTURE = _("This time is in the future. Check the clock and the time zone.")
CONTRADICTION = _("An earlier row gives another value for this instrument and time.")
UNKNOWN_INSTRUMENT = _("There is no instrument “%(code)s” in your districts.")
RETIRED = _("Instrument “%(code)s” is retired.")


@dataclass
class Receipt:
    created: int = 0
    corrected: int = 0
    repeated: int = 0
    alarms: list[Alarm] = field(default_factory=list)


def latest_time_allowed() -> int:
    return seconds(timezone.now()) + CLOCK_ERROR


def separate_repeats(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray, local: np.ndarray) -> list[int]:
    """The places of readings that contradict an earlier one in the same batch.

    When the clocks go back, a time with no zone (`local`) rightly comes twice. The second is moved on, in `times`.
    """
    order = np.lexsort((times, instrument_ids))
    repeats = np.flatnonzero((np.diff(times[order]) == 0) & (np.diff(instrument_ids[order]) == 0))
    contradictions = []
    for first, second in zip(order[repeats].tolist(), order[repeats + 1].tolist(), strict=True):
        second_time_round = seconds(timezone.localtime(moment(times[second])).replace(fold=1))
        if local[second] and second_time_round > times[second]:
            times[second] = second_time_round
        elif values[first] != values[second]:
            contradictions.append(second)
    return contradictions


@transaction.atomic
def receive(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> Receipt:
    """Store valid readings, given in any order. A new value for a stored time corrects it, and is logged."""
    receipt = Receipt()
    if not len(times):
        return receipt
    order = np.lexsort((times, instrument_ids))
    ids, starts = np.unique(instrument_ids[order], return_index=True)
    check = Check(ids.tolist())
    corrections = []
    for pk, rows in zip(ids.tolist(), np.split(order, starts[1:]), strict=True):
        instrument = check.instruments[pk]
        last_at_its_time = np.append(np.diff(times[rows]) > 0, True)
        arrived = Series(times[rows][last_at_its_time], values[rows][last_at_its_time])
        if changes := _store(instrument, arrived, check, receipt):
            corrections.append((pk, instrument.code, instrument.slope_id, changes))
    if corrections:
        audit.log_many(Instrument, "changed", corrections)
    check.finish()
    receipt.repeated = len(times) - receipt.created - receipt.corrected
    receipt.alarms = check.alarms_raised
    return receipt


def _store(instrument: Instrument, arrived: Series, check: Check, receipt: Receipt) -> audit.Changes:
    stored = read_series(instrument.pk, arrived.times[0], arrived.times[-1])
    known = np.isin(arrived.times, stored.times, assume_unique=True)
    before = np.full(len(known), np.nan)
    before[known] = stored.values[np.searchsorted(stored.times, arrived.times[known])]
    differs = before != arrived.values
    if not differs.any():
        return {}
    new, corrected = ~known, known & differs

    def rows(chosen: np.ndarray) -> bulk.Rows:
        return zip(repeat(instrument.pk), arrived.times[chosen].tolist(), arrived.values[chosen].tolist())

    if new.any():
        bulk.insert(Reading, COLUMNS, rows(new))
    if corrected.any():
        bulk.upsert(Reading, COLUMNS, rows(corrected), unique=COLUMNS[:2])
    receipt.created += int(new.sum())
    receipt.corrected += int(corrected.sum())

    first, last = arrived.times[differs][[0, -1]]
    check.readings_arrived(instrument, read_series(instrument.pk, first, last) if len(stored.times) else arrived)
    changes = zip(rows(corrected), before[corrected].tolist(), strict=True)
    return {moment(time).isoformat(): [old, value] for (_pk, time, value), old in changes}
