"""What all workbooks share, and the reader of XLS. A format can change what a cell means: 25%, 007."""

import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import xlrd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from slopeasset.tabular.readers.sheet import Cell, Origin, Page, Pages, cell_text, filled_lines, named_page

Grid = list[list[Cell]]
# Calamine allocates every cell up to the farthest. So a run of empty rows this long is cut from what it is given.
LONG_GAP = 1000


def pages(readers: Mapping[str, Callable[[], Grid]], shown: Iterable[str], chosen: str) -> Pages:
    """The chosen sheet, or else all that are not hidden. `readers` has a function for each sheet, by name."""

    def page(name: str) -> Page:
        with damage_as_bad_zip():
            grid = readers[name]()
        origin = Origin(page=name)
        grid.reverse()  # rows are then popped, which frees each as soon as it is read
        rows = (grid.pop() for _row in range(len(grid)))
        return Page(origin, filled_lines(origin.as_text(row) if row else [] for row in rows))

    names = list(readers)
    return names, map(page, [named_page(names, chosen)] if chosen else shown)


@contextmanager
def damage_as_bad_zip() -> Iterator[None]:
    """The libraries meet a damaged workbook with errors of many kinds."""
    try:
        yield
    except (CalamineError, xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error) as error:
        raise BadZipFile(error) from error
    except (LookupError, ValueError, TypeError, AttributeError, AssertionError, OverflowError, OSError) as error:
        raise BadZipFile(error) from error


def calamine_grid(sheet: CalamineSheet, gaps: Iterable[range]) -> Grid:
    """`gaps` are the empty rows that were cut from the sheet, in order. They are put back."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.end else []
    grid: Grid = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    for gap in gaps:
        grid[gap.start : gap.start] = ([] for _row in gap)
    return grid


def book_with(archive: ZipFile, part: str, xml: bytes) -> CalamineWorkbook:
    """The workbook with one of its parts replaced."""
    with ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as altered:
        for name in archive.namelist():
            altered.writestr(name, xml if name == part else archive.read(name))
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def shown_sheets(book: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]


def as_shown(number: float, format_code: str) -> Cell:
    if _is_percent(format_code):
        return f"{number * 100:.15g}%"
    is_padded = format_code.startswith("00") and not format_code.strip("0")
    return cell_text(number).zfill(len(format_code)) if is_padded else number


@lru_cache
def _is_percent(format_code: str) -> bool:
    """A percent sign that is quoted or escaped is only a label, and does not multiply by a hundred."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", format_code)


def fill_down(grid: Grid, rows: range, column: int) -> None:
    """A cell merged down a column, such as a district's name, belongs to each of its rows that is not blank."""
    merged = grid[rows.start : rows.stop]
    if merged and column < len(merged[0]):
        for row in merged[1:]:
            if any(cell != "" for cell in row):
                row += [""] * (column + 1 - len(row))
                row[column] = merged[0][column]


@damage_as_bad_zip()
def read_xls(path: Path, chosen: str) -> Pages:
    book = xlrd.open_workbook(
        path, formatting_info=True, ragged_rows=True, logfile=io.StringIO(), ignore_workbook_corruption=True
    )
    readers = {sheet.name: partial(_xls_grid, sheet) for sheet in book.sheets()}
    return pages(readers, [sheet.name for sheet in book.sheets() if not sheet.visibility], chosen)


def _xls_grid(sheet: xlrd.sheet.Sheet) -> Grid:
    book = sheet.book

    def value(cell: xlrd.sheet.Cell) -> Cell:
        match cell.ctype:
            case xlrd.XL_CELL_NUMBER:
                return as_shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")
            case xlrd.XL_CELL_DATE:
                moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return moment.time() if cell.value < 1 else moment
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code[cell.value]
        return cell.value

    grid = [list(map(value, row)) for row in sheet.get_rows()]
    for top, below, left, _right in sheet.merged_cells:
        fill_down(grid, range(top, below), left)
    return grid
