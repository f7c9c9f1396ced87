"""Checking and storing the rows of a readings file, as whole arrays."""

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.choices import Kind
from monitoring.models import Instrument
from monitoring.quantities import MISSING_CODES, READING
from monitoring.services import readings
from monitoring.services.imports.columns import TRACE_CODE
from monitoring.services.series import moment
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.tabular.merge import batches
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values import units


def store_readings(rows: Rows, user: User | None, write: bool) -> None:
    if absent := [name for name in ("time", "value") if name not in rows.values]:
        message = _("No header means this column. Map one (--map 'HEADER=%(name)s').")
        rows.stop(absent[0], message % {"name": absent[0]})
        return
    times, values = (np.array(rows.values[name], dtype=float) for name in ("time", "value"))
    missing = (np.isnan(values) | np.isin(values, list(MISSING_CODES))) & _is_good(rows)
    values[missing] = np.nan
    ids = _find_instruments(rows, user, values)
    _refuse(rows, np.isnan(times) & ~missing, "time", _("This must be given."), "")
    for index in np.flatnonzero((times > readings.latest_time_allowed()) & ~missing).tolist():
        rows.refuse(index, "time", str(readings.IN_THE_FUTURE), moment(times[index]).isoformat())

    places = np.flatnonzero(_is_good(rows) & ~missing)
    ids, times, values = ids[places], times[places].astype(np.int64), values[places]
    for index in places[readings.separate_repeats(ids, times, values)].tolist():
        rows.refuse(index, "value", str(readings.CONTRADICTION), f"{rows.values['value'][index]:g}")
    good, report = _is_good(rows)[places], rows.report
    take = readings.receive if write and report.allows(rows.options.skip_bad) else readings.preview
    receipt = take(ids[good], times[good], values[good])
    report.new, report.changed, report.unchanged = receipt.created, receipt.corrected, receipt.repeated
    rows.journal = b"".join(written.tobytes() for written in receipt.written)
    if missing.any():
        report.notes.append(_("Readings that are missing, and so not stored: %(count)s") % {"count": missing.sum()})
    if receipt.discarded:
        note = _("Readings that somebody has withdrawn or corrected, and so not stored again: %(count)s")
        report.notes.append(note % {"count": receipt.discarded})
    report.notes += [_("Alarm: %(alarm)s") % {"alarm": alarm.text} for alarm in receipt.alarms]


def _find_instruments(rows: Rows, user: User | None, values: np.ndarray) -> np.ndarray:
    """Each row's instrument id. Its value is brought to that instrument's unit, and checked against its range."""
    codes, code_of = _numbered(rows.values["instrument"])
    kept = visible(Instrument.objects.all(), user or User.command_line(), "change")
    found = {one.code: one for some in batches(codes) for one in kept.filter(code__in=some)}
    unusable = np.array([code is not None and (code not in found or found[code].retired) for code in codes])
    for index in np.flatnonzero(unusable[code_of]).tolist():
        code = codes[code_of[index]]
        message = str(readings.RETIRED if code in found else readings.UNKNOWN_INSTRUMENT)
        rows.refuse(index, "instrument", message % {"code": code})

    header_unit = next((one["unit"] for one in rows.report.mapping if one["column"] == "value"), "")
    given_units, unit_of = _numbered(rows.values["unit"]) if "unit" in rows.values else ([None], np.zeros(len(rows)))
    kinds = np.array([list(READING).index(found[code].kind) if code in found else -1 for code in codes])[code_of]
    is_trace, is_rain = values == TRACE_CODE, kinds == list(READING).index(Kind.RAIN)
    _refuse(rows, is_trace & ~is_rain, "value", _("Only rain can be a trace."), "")
    values[is_trace] = 0
    for kind, quantity in enumerate(READING.values()):
        for number, unit in enumerate(given or header_unit for given in given_units):
            chosen = (kinds == kind) & (unit_of == number) & ~np.isnan(values)
            convert = units.converter(unit, quantity.unit)
            if convert is None:
                message = _("“%(given)s” cannot be converted to %(ours)s.") % {"given": unit, "ours": quantity.unit}
                _refuse(rows, chosen, "value", message, "")
            elif convert is not float:
                values[chosen] = list(map(convert, values[chosen].tolist()))
        for index in np.flatnonzero((kinds == kind) & ((values < quantity.low) | (values > quantity.high))).tolist():
            try:
                quantity.validate(values[index])
            except ValidationError as error:
                rows.refuse(index, "value", error.messages[0], f"{values[index]:g}")
    return np.array([found[code].pk if code in found else 0 for code in codes])[code_of]


def _numbered(cells: list[str | None]) -> tuple[list[str | None], np.ndarray]:
    """The different cells, and each row's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))


def _is_good(rows: Rows) -> np.ndarray:
    good = np.ones(len(rows), bool)
    good[list(rows.dropped)] = False
    return good


def _refuse(rows: Rows, chosen: np.ndarray, name: str, message: str, text: str) -> None:
    for index in np.flatnonzero(chosen).tolist():
        if index not in rows.dropped:
            rows.refuse(index, name, message, text)
