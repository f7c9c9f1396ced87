"""One instrument's rows of a file to its readings: missing marks, units, depths to water, totals and repeats."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.choices import Kind
from monitoring.models import Instrument
from monitoring.quantities import READING, TRACE_CODES
from monitoring.services import missing
from monitoring.services.imports import meanings, rain
from monitoring.services.imports.memory import remembered_for
from monitoring.services.series import Series
from slopeasset.tabular.mapping import targets
from slopeasset.tabular.options import NONE
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values import units
from slopeasset.tabular.values.numbers import Ambiguous


class Part(NamedTuple):
    """Some rows of the file, in order of time."""

    places: np.ndarray  # their indexes in the file's rows
    times: np.ndarray
    values: np.ndarray

    def only(self, chosen: np.ndarray) -> "Part":
        return self if chosen.all() else Part(self.places[chosen], self.times[chosen], self.values[chosen])

    @property
    def series(self) -> Series:
        return Series(self.times, self.values)


@dataclass
class InstrumentRows:
    rows: Rows
    instrument: Instrument
    notes: Counter[str]  # how many rows of the whole file each note is true of
    last_totals: list[list[float]] = field(default_factory=list)  # for the gauge to keep, if these are running totals

    @property
    def header(self) -> str:
        return self.rows.origin.series_headers.get(self.instrument.code) or self.rows.headers["value"]

    @property
    def chosen_unit(self) -> str:
        options = self.rows.options
        mapped = ",".join([options.remembered.get(self.header, ""), *options.mapping.values()])
        return targets(mapped).get("value") or options.unit

    def readings(self, part: Part) -> Part:
        """Raises Ambiguous for a doubt that only the user can settle."""
        is_missing = np.isin(part.values, list(missing.codes_of(self.instrument, self.rows.options.missing)))
        self.notes[missing_note()] += int(is_missing.sum())
        part = part.only(~is_missing)
        is_trace = np.isin(part.values, TRACE_CODES)
        if not self.instrument.is_gauge:
            part = self._refuse(part, is_trace, _("Only rain can be a trace."))
        else:
            part = part._replace(values=np.where(is_trace, 0, part.values))
        if not len(part.places):
            return part
        written, part = part.values, self._in_our_unit(part)
        doubted = missing.doubtful(self.instrument, part.series, written, self.rows.options.missing)
        message = _(
            "This number often means missing, and is far from the readings beside it. "
            "Name it as a missing mark (--missing MARK), or give “none” as the mark if it is real."
        )
        part = self._refuse(part, doubted, message)
        if self.instrument.kind == Kind.WATER_LEVEL:
            part = self._as_levels(part)
        elif self.instrument.is_gauge:
            part = self._as_rain(self._in_range(part, high=np.inf))
        return self._in_range(part, READING[self.instrument.kind].high)

    def _refuse(self, part: Part, chosen: np.ndarray, message: str) -> Part:
        for index in part.places[chosen].tolist():
            self.rows.refuse(index, "value", message, f"{self.rows.values['value'][index]:.10g}")
        return part.only(~chosen)

    def _in_our_unit(self, part: Part) -> Part:
        ours, usual = self.instrument.unit, self._unit_of_column()
        if "unit" not in self.rows.values:
            return part._replace(values=self._converted(part.values, usual))
        own = np.array([self.rows.values["unit"][index] or "" for index in part.places.tolist()])
        values = part.values.copy()
        for unit in np.unique(own).tolist():
            # A row's own unit comes first, unless it is not known and the user has named one.
            is_settled = not unit or (self.chosen_unit and not units.converter(unit, ours))
            values[own == unit] = self._converted(values[own == unit], usual if is_settled else unit)
        return part._replace(values=values)

    def _unit_of_column(self) -> str:
        stated = meanings.unit_stated(self.header, self.rows.origin.title)
        is_plain = bool(stated) and units.converter(stated, self.instrument.unit) is not None
        # In a wide file, one unit for the whole file is meant for the columns that state none.
        if is_plain and (self.rows.origin.series_headers or not self.chosen_unit):
            return stated
        return self.chosen_unit or remembered_for(self.instrument, self.header, "unit") or stated

    def _converted(self, values: np.ndarray, unit: str) -> np.ndarray:
        ours = self.instrument.unit
        if (convert := units.converter(unit, ours)) is None:
            message = _("“%(given)s” cannot be converted to %(ours)s. Name the unit, as in or 0.2mm (--unit UNIT).")
            raise Ambiguous(message % {"given": unit, "ours": ours})
        if convert is float:
            return values
        self.notes[_("Values converted from %(given)s to %(ours)s") % {"given": unit, "ours": ours}] += len(values)
        different, place = np.unique(values, return_inverse=True)
        return np.array(list(map(convert, different.tolist())))[place]

    def _in_range(self, part: Part, high: float) -> Part:
        quantity = READING[self.instrument.kind]
        outside = (part.values < quantity.low) | (part.values > high)
        if outside.any():
            try:
                quantity.validate(part.values[outside][0])
            except ValidationError as error:
                advice = _("If it means missing, name it as a missing mark (--missing MARK).")
                return self._refuse(part, outside, f"{error.messages[0]} {advice}")
        return part

    def _as_levels(self, part: Part) -> Part:
        given = self.rows.options.depth_from or remembered_for(self.instrument, self.header, "depth_from")
        if given == NONE or not (given or meanings.is_depth(self.header)):
            return part
        if not given:
            message = _(
                "These seem to be depths to water, which fall as the water rises. Give the level that they are "
                "measured from (--depth-from LEVEL), or “none” if they rise with the water."
            )
            raise Ambiguous(message)
        level = reference_level(given)
        self.notes[_("Depths to water taken off the level of %(level)s m") % {"level": f"{level:g}"}] += len(
            part.places
        )
        return part._replace(values=np.round(level - part.values, 9))

    def _as_rain(self, part: Part) -> Part:
        if not len(part.places):
            return part
        chosen, remembered = self.rows.options.rain, remembered_for(self.instrument, self.header, "rain")
        if chosen == "total" or (not chosen and rain.is_total(self.header, part.series, remembered)):
            return self._from_totals(part)
        follows = np.append(False, np.diff(np.argsort(np.argsort(part.places))) == 1)
        repeats = self.rows.options.repeats or remembered_for(self.instrument, self.header, "repeats")
        further = rain.further_tips(part.series, follows, repeats)
        if not further.any():
            return part
        self.notes[_("Rows of rain added to another of the same time, as bucket tips")] += int(further.sum())
        return part.only(~further)._replace(values=np.round(np.add.reduceat(part.values, np.flatnonzero(~further)), 6))

    def _from_totals(self, part: Part) -> Part:
        message = _("The running total drops to 0 and then goes on. Name 0 as a missing mark (--missing 0).")
        part = self._refuse(part, rain.dropouts(part.values), message)
        self.notes[_("Rows read as a running total")] += len(part.places)
        part = part.only(np.append(np.diff(part.times) > 0, True))  # the last total of a moment holds the others
        found = rain.differences(part.values, rain.total_before(self.instrument, part.series))
        self.last_totals = rain.with_last_total(self.instrument, part.series)
        self.notes[_("Times that a running total starts again from 0")] += found.restarts
        unknown = _("First rows of a running total, which are not stored as the total before them is not known")
        self.notes[unknown] += int(np.isnan(found.rain[0]) and not found.unexplained[0])
        message = _(
            "The running total falls here, but not far enough to have started again. "
            "If each value is the rain since the row before, say so (--rain interval)."
        )
        self._refuse(part, found.unexplained, message)
        return part._replace(values=found.rain).only(~np.isnan(found.rain))


def missing_note() -> str:
    return _("Readings that are missing, and so not stored")


def reference_level(text: str) -> float:
    """The level that depths to water are measured from."""
    level = missing.as_number(text)
    if level is None or not np.isfinite(level):
        raise Ambiguous(_("Give the level that depths are measured from in metres, or “none”."))
    return level
