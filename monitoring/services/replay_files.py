"""Reading a file of one series for a replay. Unlike an import, it needs no database and no stored instrument."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.quantities import MISSING_CODES
from monitoring.services.series import Series
from monitoring.tables import READINGS
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import parse
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.reshape import join_date_parts
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values import units


def read_one_series(path: Path, options: Options, quantity: Quantity, code: str = "") -> Series:
    """In the quantity's unit and in order of time. `code` chooses among the instruments of a long file."""
    rows = parse(SERIES, path, options)
    _stop_at_errors(rows)
    if absent := [name for name in ("time", "value") if name not in rows.values]:
        message = _("No header means this column. Map one (--map 'HEADER=%(name)s'). The headers are: %(headers)s.")
        headers = ", ".join(one["header"] for one in rows.report.mapping)
        raise ValidationError(message % {"name": absent[0], "headers": headers})
    times, values = (np.array(rows.values[name], dtype=float) for name in ("time", "value"))
    places = np.flatnonzero(_is_chosen(rows, code) & ~np.isnan(values) & ~np.isin(values, list(MISSING_CODES)))
    if not len(places):
        raise ValidationError(_("No readings"))
    for index in places[np.isnan(times[places])].tolist():
        rows.refuse(index, "time", _("This must be given."), "")
    places = places[np.argsort(times[places], kind="stable")]
    times, values = times[places], _converted(rows, places, values[places], quantity)
    is_repeat = np.append(False, np.diff(times) == 0)
    for index in places[is_repeat & (values != np.roll(values, 1))].tolist():
        rows.refuse(index, "value", _("An earlier row gives another value for this instrument and time."))
    _stop_at_errors(rows)
    return Series(times[~is_repeat].astype(np.int64), values[~is_repeat])


def _is_chosen(rows: Rows, code: str) -> np.ndarray:
    codes = rows.column("instrument")
    named = sorted(set(filter(None, codes)))
    if not (code in named if code else len(named) < 2):
        message = _("Choose one of the file's instruments (--instrument CODE). It names: %(codes)s.")
        raise ValidationError(message % {"codes": ", ".join(named[:20]) or "–"})
    return np.array([not code or own == code for own in codes])


def _converted(rows: Rows, places: np.ndarray, values: np.ndarray, quantity: Quantity) -> np.ndarray:
    in_header = next(one["unit"] for one in rows.report.mapping if one["column"] == "value")
    given = np.array([unit or in_header for unit in rows.column("unit")])[places]
    for unit in np.unique(given).tolist():
        if (convert := units.converter(unit, quantity.unit)) is None:
            message = _("“%(given)s” cannot be converted to %(ours)s.")
            raise ValidationError(message % {"given": unit, "ours": quantity.unit})
        values[given == unit] = list(map(convert, values[given == unit].tolist()))
    return values


def _stop_at_errors(rows: Rows) -> None:
    if rows.report.error_count:
        rows.report.sort()
        raise ValidationError(rows.report.error_lines())


def _with_time_and_value(sheet: Sheet, options: Options) -> Sheet:
    """Join a date and a time of day. The only other column holds the values, whatever it is called."""
    mapper = Mapper(SERIES, options)
    if not any(target.startswith("time") for target in options.mapping.values()):
        sheet = join_date_parts(sheet, "time")
    others = [header for header in sheet.headers if not mapper.recognise(header) and header not in options.mapping]
    if len(others) == 1 and "value" not in map(mapper.recognise, sheet.headers):
        sheet.meanings[others[0]] = "value"
    return sheet


SERIES = replace(
    READINGS,
    columns=tuple(
        replace(column, required=False)
        for column in READINGS.columns
        if column.name in ("instrument", "time", "value", "unit")
    ),
    reshape=_with_time_and_value,
)
