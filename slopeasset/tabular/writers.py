"""Rows as CSV, XLSX or GeoJSON, written as they come. Text stays text in each."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import islice
from typing import IO, TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from slopeasset.common.bulk import as_json
from slopeasset.tabular.readers.sheet import Cell, cell_text, guarded

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

Row = Sequence[Cell]
XLSX_ROWS, XLSX_CELL_LENGTH = 1_048_576, 32_767
CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "geojson": "application/geo+json",
}


def csv_text(headers: Row, rows: Iterable[Row]) -> Iterator[str]:
    """CSV in pieces. Put a byte-order mark before it for Excel, which otherwise garbles Chinese."""
    remaining, batch = iter(rows), [headers]
    while batch:
        text = io.StringIO()
        csv.writer(text, lineterminator="\r\n").writerows(map(_csv_cell, row) for row in batch)
        yield text.getvalue()
        batch = list(islice(remaining, 2000))


def _csv_cell(value: Cell) -> str | int | None:
    if value is None or type(value) is int:
        return value
    if type(value) is float:
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):
        return _local(value).isoformat(timespec="seconds")
    return cell_text(value) if isinstance(value, int | float) else guarded(cell_text(value))


def _local(moment: datetime) -> datetime:
    return timezone.localtime(moment) if moment.tzinfo else moment


def geojson_text(headers: Row, rows: Iterable[Row]) -> Iterator[str]:
    """Each row ends in its geometry, which has no header."""
    yield '{"type":"FeatureCollection","features":['
    names, remaining, comma = list(map(str, headers)), iter(rows), ""
    while batch := list(islice(remaining, 2000)):
        features = (
            as_json({"type": "Feature", "geometry": row[-1], "properties": dict(zip(names, row[:-1], strict=True))})
            for row in batch
        )
        yield comma + "\n" + ",\n".join(features)
        comma = ","
    yield "\n]}\n"


def new_workbook(file: IO[bytes]) -> "Workbook":
    import xlsxwriter

    literal = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    return xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True, **literal})


def add_sheet(
    book: "Workbook", name: str, headers: Row, rows: Iterable[Row], widths: Sequence[int] = ()
) -> "Worksheet":
    sheet = book.add_worksheet(name[:31])
    bold = book.add_format({"bold": True, "bottom": 1})
    day, moment = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm"))
    sheet.freeze_panes(1, 0)
    for column, header in enumerate(map(str, headers)):
        sheet.set_column(column, column, widths[column] if widths else max(16, len(header.encode()) + 2))
        sheet.write_string(0, column, header, bold)
    for number, row in enumerate(rows, 1):
        if number >= XLSX_ROWS:
            raise ValidationError(_("A workbook holds about a million rows. Export this as CSV, or filter the list."))
        for column, value in enumerate(row):
            if value is None or value == "":
                continue
            if isinstance(value, int | float) and not isinstance(value, bool):
                sheet.write_number(number, column, value)
            elif isinstance(value, datetime):
                sheet.write_datetime(number, column, _local(value).replace(tzinfo=None), moment)
            elif isinstance(value, date) and value.year > 1900:
                sheet.write_datetime(number, column, value, day)
            else:
                _write_text(sheet, number, column, cell_text(value))
    return sheet


def _write_text(sheet: "Worksheet", row: int, column: int, text: str) -> None:
    if len(text) > XLSX_CELL_LENGTH:
        message = _("Row %(row)s has a cell too long for a workbook, such as an outline. Export it as CSV or GeoJSON.")
        raise ValidationError(message % {"row": row + 1})
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def write_xlsx(file: IO[bytes], name: str, headers: Row, rows: Iterable[Row], widths: Sequence[int] = ()) -> None:
    with new_workbook(file) as book:
        add_sheet(book, name, headers, rows, widths)
