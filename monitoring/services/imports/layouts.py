"""Bringing a sheet of readings, long or wide, to one row for each reading."""

from dataclasses import replace
from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.models import Instrument
from monitoring.services.imports.columns import MISSING_MARKS
from slopeasset.tabular.headers import GROUP_MARK, key, names_and_units
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.reshape import join_date_parts, wide_to_long
from slopeasset.tabular.values import units
from slopeasset.tabular.values.numbers import MEASURE, plain

SPELLINGS_OF_MISSING = {spelling for mark in MISSING_MARKS for spelling in (mark, mark.upper(), mark.title())} | {"NaN"}
# Numbers that loggers and spreadsheets put beside the readings.
BOOKKEEPING = {"record", "no", "id", "index", "序号"}


def to_long(sheet: Sheet, mapper: Mapper) -> Sheet:
    if not any(target.startswith("time") for target in mapper.options.mapping.values()):
        sheet = join_date_parts(sheet, "time")
    header_of = {mapper.recognise(header): header for header in sheet.headers}
    if "time" not in header_of:
        return sheet
    names_instrument = "instrument" in header_of or "instrument" in mapper.options.fill
    if "value" not in header_of:
        unclaimed = {
            header: cells
            for header, cells in zip(sheet.headers, sheet.columns, strict=True)
            if not mapper.recognise(header) and header not in mapper.options.mapping
        }
        numeric = [header for header, cells in unclaimed.items() if _are_readings(header, cells)]
        if not names_instrument:
            sheet = _stacked(sheet, list(unclaimed), numeric)
        elif len(numeric) == 1:
            sheet = _as_value(sheet, numeric[0])
    elif not names_instrument:
        raise ValidationError(_("The file does not name its instrument. Give the code (--instrument CODE)."))
    _excuse_missing(sheet, mapper)
    return sheet


def _are_readings(header: str, cells: list[str]) -> bool:
    samples = [plain(cell) for cell in islice((cell for cell in cells if cell not in SPELLINGS_OF_MISSING), 20)]
    return key(header) not in BOOKKEEPING and 2 * sum(bool(MEASURE.fullmatch(text)) for text in samples) > len(samples)


def _as_value(sheet: Sheet, header: str) -> Sheet:
    sheet.notes.append(_("The column “%(header)s” was taken for the values.") % {"header": header})
    unit = next((unit for _name, unit in names_and_units(header) if units.is_unit(unit)), "")
    renamed = f"value ({unit})" if unit else "value"
    return replace(sheet, headers=[renamed if name == header else name for name in sheet.headers])


def _stacked(sheet: Sheet, headers: list[str], numeric: list[str]) -> Sheet:
    """A wide sheet has a column for each instrument, headed by its code and perhaps a unit."""
    codes = set(Instrument.objects.values_list("code", flat=True))
    by_spelling: dict[str, list[str]] = {}
    for code in codes:
        by_spelling.setdefault(plain(code), []).append(code)

    def series_of(header: str) -> tuple[str, str] | None:
        if header in codes:
            return header, ""
        # Under a merged header, the code may be in either row.
        names = [pair for part in (header, *header.split(GROUP_MARK)) for pair in names_and_units(part)]
        readings = ((by_spelling.get(name.strip(), []), unit) for name, unit in names)
        return next(((found[0], unit) for found, unit in readings if len(found) == 1), None)

    series = {header: found for header in headers if (found := series_of(header))}
    if unknown := [header for header in numeric if header not in series]:
        message = _(
            "No instrument has the code of these columns: %(headers)s. Add the instruments, leave a column out "
            "(--map '%(first)s='), or name the instrument of a single column (--instrument CODE)."
        )
        raise ValidationError(message % {"headers": ", ".join(unknown[:20]), "first": unknown[0]})
    if not series:
        return sheet
    long = wide_to_long(sheet, series, "instrument", "value")
    long.columns[long.headers.index("instrument")] = [code for code, _unit in series.values() for _row in sheet.numbers]
    if any(unit for _code, unit in series.values()):
        long.headers.append("unit")
        long.columns.append([unit for _code, unit in series.values() for _row in sheet.numbers])
    return long


def _excuse_missing(sheet: Sheet, mapper: Mapper) -> None:
    """A row with no value needs no time. Some records keep such a row for a day that never was, as 1900-02-29."""
    cells_of = dict(zip(map(mapper.recognise, sheet.headers), sheet.columns, strict=True))
    if "value" in cells_of and not SPELLINGS_OF_MISSING.isdisjoint(cells_of["value"]):
        pairs = zip(cells_of["time"], cells_of["value"], strict=True)
        cells_of["time"][:] = ["" if value in SPELLINGS_OF_MISSING else time for time, value in pairs]
