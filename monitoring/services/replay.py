"""What given levels would have raised on past readings. Nothing is stored, and nobody is told."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.levels import Findings, examine, warning_hold
from monitoring.engine.series import usual_interval
from monitoring.models import Instrument
from monitoring.notices import alarm_text
from monitoring.services.measurements import from_datum, levels_of
from monitoring.services.series import Series, moment, read_series

MOST_READINGS = 200_000  # that a page replays: nearly four years of ten-minute readings


class Raised(NamedTuple):
    """A reading at a warning or an alarm, with the range of failure times if there was a forecast."""

    time: datetime
    level: str
    earliest: datetime | None
    latest: datetime | None


class Spell(NamedTuple):
    """A run of such readings, with no break longer than a warning holds."""

    is_alarm: bool
    start: datetime
    end: datetime
    readings: int
    reason: str  # what an alarm's first reading would have said


class Replay(NamedTuple):
    instrument: Instrument  # with the levels that are tried
    found: Findings

    def raised(self) -> list[Raised]:
        found = self.found
        columns = (found.times, found.is_alarm, found.outlook.earliest, found.outlook.latest)
        rows = zip(*(column[found.is_warning].tolist() for column in columns), strict=True)
        return [
            Raised(moment(time), "alarm" if is_alarm else "warning", _after(time, earliest), _after(time, latest))
            for time, is_alarm, earliest, latest in rows
        ]

    def spells(self) -> list[Spell]:
        """In order of their starts. A warning's spell takes in any alarms, and is left out if it holds nothing else."""
        found, instrument = self.found, self.instrument
        hold = warning_hold(instrument.seconds_between_readings(usual_interval(found.times)))
        first_breach = {breach.time: breach for breach in reversed(found.breaches)}
        spells = [
            Spell(False, moment(run[0]), moment(run[-1]), len(run), "")
            for run in _runs(found.times[found.is_warning], hold)
            if any(time not in first_breach for time in run)
        ]
        for run in _runs(found.times[found.is_alarm], hold):
            facts = first_breach[run[0]]._asdict() | {"instrument": instrument.code, "unit": instrument.unit}
            spells.append(Spell(True, moment(run[0]), moment(run[-1]), len(run), alarm_text(facts)))
        return sorted(spells, key=lambda spell: spell.start)


def replay(instrument: Instrument, series: Series) -> Replay:
    """The instrument need not be stored. It only gives the kind, the levels and the datum."""
    values = from_datum(series.values, instrument.datum)
    return Replay(instrument, examine(series.times, values, 0, levels_of(instrument)))


def replay_stored(instrument: Instrument) -> Replay:
    return replay(instrument, read_series(instrument.pk, last=MOST_READINGS))


def _after(time: int, days: float) -> datetime | None:
    return None if np.isnan(days) else moment(time + days * DAY)


def _runs(times: np.ndarray, longest_break: int) -> list[list[int]]:
    starts = np.flatnonzero(np.diff(times) >= longest_break) + 1
    return [run.tolist() for run in np.split(times, starts) if len(run)]
