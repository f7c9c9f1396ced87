"""Reading a file of one series for a replay. Unlike an import, it needs no database and no stored instrument."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.models import Instrument
from monitoring.services.imports.layouts import to_one_series
from monitoring.services.imports.rows import InstrumentRows, Part
from monitoring.services.series import Series
from monitoring.tables import READINGS
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import parse
from slopeasset.tabular.table import Rows


def read_one_series(path: Path, options: Options, kind: str, code: str = "") -> Series:
    """In that kind's unit and in order of time. `code` chooses among the instruments of a long file."""
    table = replace(SERIES, reshape=lambda sheet, chosen: to_one_series(sheet, Mapper(SERIES, chosen), kind))
    rows = parse(table, path, options)
    _stop_at_errors(rows)
    if absent := [name for name in ("time", "value") if name not in rows.values]:
        message = _("No header means this column. Map one (--map 'HEADER=%(name)s'). The headers are: %(headers)s.")
        headers = ", ".join(one["header"] for one in rows.report.mapping)
        raise ValidationError(message % {"name": absent[0], "headers": headers})
    times, values = (np.array(rows.values[name], dtype=float) for name in ("time", "value"))
    places = np.flatnonzero(_is_chosen(rows, code) & ~np.isnan(values))
    for index in places[np.isnan(times[places])].tolist():
        rows.refuse(index, "time", _("This must be given."), "")
    places = places[np.argsort(times[places], kind="stable")]
    reader = InstrumentRows(rows, Instrument(kind=kind), Counter())
    places, times, values = reader.readings(Part(places, times[places], values[places]))
    is_repeat = np.diff(times, prepend=np.nan) == 0
    for index in places[is_repeat & (values != np.roll(values, 1))].tolist():
        rows.refuse(index, "value", _("An earlier row gives another value for this instrument and time."))
    _stop_at_errors(rows)
    if not len(places):
        raise ValidationError(_("No readings"))
    return Series(times[~is_repeat].astype(np.int64), values[~is_repeat])


def _is_chosen(rows: Rows, code: str) -> np.ndarray:
    codes = rows.column("instrument")
    named = sorted(set(filter(None, codes)))
    if not (code in named if code else len(named) < 2):
        message = _("Choose one of the file's instruments (--instrument CODE). It names: %(codes)s.")
        raise ValidationError(message % {"codes": ", ".join(named[:20]) or "–"})
    return np.array([not code or own == code for own in codes])


def _stop_at_errors(rows: Rows) -> None:
    if rows.report.error_count:
        rows.report.sort()
        raise ValidationError(rows.report.error_lines())


SERIES = replace(
    READINGS,
    declared_columns=tuple(
        replace(column, required=False)
        for column in READINGS.columns
        if column.name in ("instrument", "time", "value", "unit")
    ),
    recall=lambda sheet, options, user: options,
)
