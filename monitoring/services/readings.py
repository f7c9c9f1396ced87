"""Taking in readings, from a file or the API. They are stored and checked in one transaction."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import repeat
from typing import TypeVar

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring.models import Alarm, DiscardedReading, Instrument, Reading
from monitoring.services.checks import Change, Check
from monitoring.services.series import Series, add_series, moment, read_series, seconds
from slopeasset.accounts.access import in_districts, visible
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk

AnyInstrument = TypeVar("AnyInstrument", bound=Instrument)
COLUMNS = ("instrument", "time", "value")
# What storing one reading changed. `before` is NaN for a new one. Imports keep these on disk, so the layout is fixed.
WRITTEN = np.dtype([("instrument", "<i8"), ("time", "<i8"), ("before", "<f8"), ("after", "<f8")])
CLOCK_ERROR = 3600  # seconds. A reading dated further ahead would hide the instrument's silence until then.
IN_THE_FUTURE = _("This time is in the future. Check the clock and the time zone.")
CONTRADICTION = _("An earlier row gives another value for this instrument and time.")
UNKNOWN_INSTRUMENT = _("There is no instrument “%(code)s” in your districts.")
RETIRED = _("Instrument “%(code)s” is retired.")


@dataclass
class Intake:
    created: int = 0
    corrected: int = 0
    repeated: int = 0
    discarded: int = 0  # not stored, because a person had withdrawn or corrected these very values
    written: list[np.ndarray] = field(default_factory=list)  # of WRITTEN, an array for each instrument
    alarms: list[Alarm] = field(default_factory=list)


def sent_for_by(user: User, instruments: QuerySet[AnyInstrument]) -> QuerySet[AnyInstrument]:
    """Those for which a person or a logger may send readings and forecasts."""
    if not user.is_logger:
        return visible(instruments, user, "change")
    if user.all_districts:
        return instruments
    own = user.instruments.values("pk")
    return instruments.filter(Q(pk__in=own) | Q(borehole__in=own) | in_districts(Instrument, user.district_ids))


def latest_time_allowed() -> int:
    return seconds(timezone.now()) + CLOCK_ERROR


def separate_repeated_hour(instrument_ids: np.ndarray, times: np.ndarray, zone: tzinfo) -> None:
    """When the clocks go back, a local time rightly comes twice. The second is then moved on, in `times`."""
    for _first, second in _sharing_a_time(instrument_ids, times):
        again = moment(times[second]).astimezone(zone).replace(fold=1).timestamp()
        if again > times[second] and again not in times[instrument_ids == instrument_ids[second]]:
            times[second] = again


def contradictions(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> list[int]:
    """The places of readings that give another value than the first of their instrument and time."""
    first_of: dict[int, int] = {}
    for before, later in _sharing_a_time(instrument_ids, times):
        first_of[later] = first_of.get(before, before)
    return [later for later, first in first_of.items() if values[later] != values[first]]


def _sharing_a_time(instrument_ids: np.ndarray, times: np.ndarray) -> Iterator[tuple[int, int]]:
    order = np.lexsort((times, instrument_ids))
    repeats = np.flatnonzero((np.diff(times[order]) == 0) & (np.diff(instrument_ids[order]) == 0))
    return zip(order[repeats].tolist(), order[repeats + 1].tolist(), strict=True)


def preview(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> Intake:
    """The counts that `receive` would give."""
    intake = Intake(repeated=len(times))
    for pk, arrived in _without_discarded(dict(_by_instrument(instrument_ids, times, values)), intake):
        _compare(_stored_among(pk, arrived), arrived, intake)
    return intake


@transaction.atomic
def receive(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> Intake:
    """Store valid readings, given in any order. A new value for a stored time corrects it, and is logged."""
    intake, corrections = Intake(repeated=len(times)), []
    batches = dict(_by_instrument(instrument_ids, times, values))
    check = Check(batches)
    for pk, arrived in _without_discarded(batches, intake):
        instrument, stored = check.instruments[pk], _stored_among(pk, arrived)
        before = _compare(stored, arrived, intake)
        new = np.isnan(before)
        corrected = ~new & (before != arrived.values)
        if not len(fresh := arrived.times[new | corrected]):
            continue
        columns = (np.full(len(before), pk), arrived.times, before, arrived.values)
        intake.written.append(np.rec.fromarrays(columns, dtype=WRITTEN)[new | corrected])
        rows = list(zip(repeat(pk), arrived.times[corrected].tolist(), arrived.values[corrected].tolist()))
        change = Change(int(fresh[0]), int(fresh[-1]), bool(rows), None if len(stored.times) else arrived)
        with check.changing(instrument, change):
            if new.any():
                add_series(pk, Series(arrived.times[new], arrived.values[new]))
            if rows:
                bulk.upsert(Reading, COLUMNS, rows, unique=("instrument", "time"))
        if rows:
            pairs = zip(rows, before[corrected].tolist(), strict=True)
            changes = {moment(time).isoformat(): [old, value] for (_pk, time, value), old in pairs}
            corrections.append((pk, instrument.code, instrument.slope_id, changes))
    if corrections:
        audit.log_many(Instrument, "changed", corrections)
    check.finish()
    intake.alarms = check.alarms.raised
    return intake


def _by_instrument(instrument_ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> Iterator[tuple[int, Series]]:
    order = np.lexsort((times, instrument_ids))
    for rows in np.split(order, np.flatnonzero(np.diff(instrument_ids[order])) + 1) if len(order) else ():
        once = rows[np.append(np.diff(times[rows]) > 0, True)]
        yield int(instrument_ids[rows[0]]), Series(times[once], values[once])


def _without_discarded(batches: dict[int, Series], intake: Intake) -> Iterator[tuple[int, Series]]:
    """Leave out, and count, the values that a person has withdrawn or corrected."""
    earliest = min((int(batch.times[0]) for batch in batches.values()), default=0)
    rows = DiscardedReading.objects.filter(instrument__in=bulk.among(batches), time__gte=earliest)
    discarded: dict[int, set[tuple[int, float]]] = defaultdict(set)
    for pk, time, value in rows.values_list("instrument", "time", "value"):
        discarded[pk].add((time, value))
    for pk, arrived in batches.items():
        if pk in discarded:
            pairs = zip(arrived.times.tolist(), arrived.values.tolist(), strict=True)
            wanted = np.array([pair not in discarded[pk] for pair in pairs])
            intake.discarded += (count := int((~wanted).sum()))
            intake.repeated -= count
            arrived = Series(arrived.times[wanted], arrived.values[wanted])
        if len(arrived.times):
            yield pk, arrived


def _stored_among(pk: int, arrived: Series) -> Series:
    return read_series(pk, arrived.times[0], arrived.times[-1])


def _compare(stored: Series, arrived: Series, intake: Intake) -> np.ndarray:
    """Count the readings, and return the value already stored for each, or NaN."""
    before = np.full(len(arrived.times), np.nan)
    if len(stored.times):
        nearest = np.minimum(np.searchsorted(stored.times, arrived.times), len(stored.times) - 1)
        before = np.where(stored.times[nearest] == arrived.times, stored.values[nearest], np.nan)
    new, different = int(np.isnan(before).sum()), int((before != arrived.values).sum())
    intake.created += new
    intake.corrected += different - new
    intake.repeated -= different
    return before
