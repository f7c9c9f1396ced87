"""Telling the numbers that stand for a missing reading from real ones, in a file or a posted batch."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from monitoring.models import Instrument
from monitoring.quantities import DOUBTFUL_CODES, DOUBTFUL_RAIN_CODES, MISSING_CODES, RECORD_RAIN
from monitoring.services.series import Series, read_series
from slopeasset.tabular.options import NONE
from slopeasset.tabular.values.numbers import plain

NEAR = 0.25  # a doubtful number is a reading if the one before or after differs by no more than this part of it


def marks_of(instrument: Instrument, given: Collection[str] = ()) -> list[str]:
    """Those that are given now, and those that the instrument remembers."""
    return list(dict.fromkeys([*instrument.file_choices.get("missing", ()), *given]))


def as_number(mark: str) -> float | None:
    with suppress(ValueError):
        return float(plain(mark).replace(",", "."))
    return None


def codes_of(instrument: Instrument, given: Collection[str] = ()) -> frozenset[float]:
    """The numbers that are never its readings."""
    return MISSING_CODES | {number for number in map(as_number, marks_of(instrument, given)) if number is not None}


def doubtful(instrument: Instrument, series: Series, written: np.ndarray, given: Collection[str] = ()) -> np.ndarray:
    """Which readings are numbers that often mean missing, and are far from the readings beside them.

    `written` holds the numbers as they came, before any change of unit.
    """
    suspect = np.isin(written, DOUBTFUL_CODES)
    if instrument.is_gauge:
        suspect |= np.isin(written, DOUBTFUL_RAIN_CODES) & (series.values > RECORD_RAIN)
    if not suspect.any() or NONE in marks_of(instrument, given):
        return np.zeros_like(suspect)
    earlier = Series(np.empty(0), np.empty(0))
    if instrument.pk:  # a replay has no stored instrument
        earlier = read_series(instrument.pk, end=series.times[0] - 1, last=1)
    times = np.concatenate([earlier.times, series.times[~suspect]])
    values = np.concatenate([[np.inf], earlier.values, series.values[~suspect], [np.inf]])
    before, own = np.searchsorted(times, series.times[suspect]), series.values[suspect]
    nearest = np.minimum(abs(values[before] - own), abs(values[before + 1] - own))
    suspect[suspect] = nearest > NEAR * abs(own)
    return suspect
