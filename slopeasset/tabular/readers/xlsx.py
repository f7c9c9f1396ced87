"""XLSX, read in one pass by openpyxl.

Its public readers either hold every cell as an object or leave out merged cells, so we call the parser beneath them.
"""

import io
import warnings
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from slopeasset.tabular import limits
from slopeasset.tabular.readers.sheet import Cell, Pages
from slopeasset.tabular.readers.workbooks import Grid, as_shown, damage_as_bad_zip, fill_down, pages

# Its warnings are of what would be lost if we saved the workbook.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


@damage_as_bad_zip()
def read_xlsx(path: Path, chosen: str) -> Pages:
    sheets = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, keep_links=False).worksheets
    shown = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    return pages({sheet.title: partial(_grid, sheet) for sheet in sheets}, shown, chosen)


class Parser(WorkSheetParser):
    def parse_cell(self, element: Element) -> dict[str, Any]:
        cell = super().parse_cell(element)
        # A formula that was saved without its result must not pass for a blank, which would clear a stored value.
        if cell["value"] is None and cell["data_type"] != "str" and element.find(FORMULA_TAG) is not None:
            cell["value"] = "#FORMULA!"
        return cell


def _grid(sheet: ReadOnlyWorksheet) -> Grid:
    book = sheet.parent
    dates = {"epoch": book.epoch, "date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    grid: Grid = []
    width = 0
    with sheet._get_source() as source:
        parser = Parser(source, sheet._shared_strings, data_only=True, **dates)
        for _number, cells in parser.parse():
            if filled := {cell["column"]: ReadOnlyCell(sheet, **cell) for cell in cells if cell["value"] is not None}:
                number, width = cells[0]["row"], max(width, *filled)
                limits.check_extent(number, width)
                grid += ([] for _row in range(len(grid), number))
                grid[number - 1] = [_value(filled.get(column)) for column in range(1, max(filled) + 1)]
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        fill_down(grid, range(area.min_row - 1, area.max_row), area.min_col - 1)
    return grid


def _value(cell: ReadOnlyCell | None) -> Cell:
    if cell is None:
        return ""
    if isinstance(cell.value, str):
        return unescape(cell.value) if "_x" in cell.value else cell.value
    return as_shown(cell.value, cell.number_format) if type(cell.value) in (int, float) else cell.value
