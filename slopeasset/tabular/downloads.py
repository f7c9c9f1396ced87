"""The two workbooks that help a user to a file that imports: a blank one, and the list of errors."""

from typing import IO

from django.http import FileResponse
from django.utils.translation import gettext as _

from slopeasset.tabular import writers
from slopeasset.tabular.exporter import workbook_response
from slopeasset.tabular.report import StoredReport, without_flags
from slopeasset.tabular.table import Table
from slopeasset.tabular.values.columns import Choice, Column, Number, Text, Time, column_title

ROWS_WITH_CHOICES = 10_000
LONGEST_LIST = 255  # of choices, in characters, that a workbook can offer


def template_response(table: Table) -> FileResponse:
    columns = [*table.template_columns, *table.with_custom_fields().custom.values()]
    return workbook_response(f"{table.name}-template.xlsx", lambda file: _write_template(file, table, columns))


def _write_template(file: IO[bytes], table: Table, columns: list[Column]) -> None:
    headers = [_header(column) for column in columns]
    with writers.new_workbook(file) as book:
        sheet = writers.add_sheet(book, table.name, headers, ())
        as_text, as_date = book.add_format({"num_format": "@"}), book.add_format({"num_format": "yyyy-mm-dd"})
        for position, (column, header) in enumerate(zip(columns, headers, strict=True)):
            # As text, so that a spreadsheet keeps 007, and does not take 1:1.5 for a time or 3-5 for a date.
            style = as_text if isinstance(column, Text | Number) else as_date if isinstance(column, Time) else None
            sheet.set_column(position, position, max(12, len(header.encode()) + 2), style)
            if isinstance(column, Choice) and len(column.guide()) <= LONGEST_LIST:
                offered = {"validate": "list", "source": column.guide().split(", "), "show_error": False}
                sheet.data_validation(1, position, ROWS_WITH_CHOICES, position, offered)
        guide = [
            (header, _("required") if column.required else "", column.guide())
            for column, header in zip(columns, headers, strict=True)
        ]
        writers.add_sheet(book, _("Guide"), (_("Column"), _("Needed"), _("What to write")), guide, (40, 12, 70))


def _header(column: Column) -> str:
    unit = column.quantity.unit if isinstance(column, Number) else ""
    return f"{column_title(column)} ({unit})" if unit else column_title(column)


def errors_response(table_name: str, report: StoredReport) -> FileResponse:
    headers = (_("Row"), _("Column"), _("Value"), _("Problem"))

    def write(file: IO[bytes]) -> None:
        with writers.new_workbook(file) as book:
            for name, problems in (
                (_("Errors"), report.get("errors", ())),
                (_("Left out"), report.get("left_out", ())),
            ):
                rows = ((one["row"], one["column"], one["value"], without_flags(one["message"])) for one in problems)
                writers.add_sheet(book, name, headers, rows, (8, 24, 24, 100))

    return workbook_response(f"{table_name}-errors.xlsx", write)
