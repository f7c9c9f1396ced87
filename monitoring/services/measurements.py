"""An instrument's stored readings in the terms of its levels."""

from datetime import datetime

import numpy as np

from monitoring.choices import Kind
from monitoring.engine import DAY
from monitoring.engine.levels import Levels
from monitoring.engine.rain import rolling_totals
from monitoring.engine.scales import READINGS_USED
from monitoring.models import Instrument
from monitoring.quantities import RESOLUTION
from monitoring.services.series import FOREVER, Series, StoredSeries, joined, seconds

# A reading is news for a week, or for three intervals of an instrument that is read seldom. After that it is history.
NEWS_DAYS, MOST_NEWS_DAYS = 7, 90


def news_from(now: datetime, interval: int) -> int:
    return seconds(now) - min(max(NEWS_DAYS * DAY, 3 * interval), MOST_NEWS_DAYS * DAY)


def levels_of(instrument: Instrument) -> Levels:
    return Levels(
        instrument.warning,
        instrument.alarm,
        instrument.rate_warning,
        instrument.rate_alarm,
        RESOLUTION.get(instrument.kind),
        is_movement=instrument.kind in (Kind.DISPLACEMENT, Kind.CRACK),
    )


def measurements(
    instrument: Instrument,
    interval: int,
    datum: float | None,
    start: int,
    end: int = FOREVER,
    latest: Series | None = None,
) -> Series:
    """Values from the datum, or a gauge's rain in 24 hours. Before `start` comes the past that a velocity needs."""
    stored = StoredSeries(instrument.pk, latest)
    if instrument.is_gauge:
        times, rain = stored.read(start - max(DAY, interval), end)
        return Series(times, rolling_totals(times, rain, 24, interval))
    times, values = joined(stored.read(end=start - 1, last=READINGS_USED), stored.read(start, end))
    return Series(times, from_datum(values, datum))


def from_datum(values: np.ndarray, datum: float | None) -> np.ndarray:
    # Rounded, or 10.3 less a datum of 0.3 could fall short of a level of 10.
    return np.round(values - (datum or 0), 9)
