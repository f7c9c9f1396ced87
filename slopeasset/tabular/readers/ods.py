"""ODS. Calamine reads the values, and a pass over the XML finds what it leaves out."""

import io
import re
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from slopeasset.tabular import limits
from slopeasset.tabular.readers.sheet import Pages
from slopeasset.tabular.readers.workbooks import (
    LONG_GAP,
    Grid,
    as_shown,
    book_with,
    calamine_grid,
    damage_as_bad_zip,
    fill_down,
    pages,
    shown_sheets,
)

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
ROW_REPEATS = re.compile(rb"""(<table:table-row\s[^>]*?number-rows-repeated=["'])\d+""")


@dataclass
class SheetMarks:
    """What calamine leaves out of a sheet. Rows and columns count from 0."""

    percentages: list[tuple[int, int]] = field(default_factory=list)
    merged: list[tuple[range, int]] = field(default_factory=list)
    gaps: list[range] = field(default_factory=list)  # long runs of empty rows that have cells below them


@damage_as_bad_zip()
def read_ods(path: Path, chosen: str) -> Pages:
    with ZipFile(path) as archive:
        marks, repeats = _marks(archive, limits.Contents(path.stat().st_size))
        if any(sheet.gaps for sheet in marks.values()):
            counts = iter(repeats)
            xml = ROW_REPEATS.sub(lambda found: found[1] + b"%d" % next(counts), archive.read("content.xml"))
            book = book_with(archive, "content.xml", xml)
        else:
            book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))

    def grid_of(name: str) -> Grid:
        grid = calamine_grid(book.get_sheet_by_name(name, load_merged_cells=False), marks[name].gaps)
        for row, column in marks[name].percentages:
            if isinstance(number := grid[row][column], int | float):
                grid[row][column] = as_shown(number, "0%")
        for merged_rows, column in marks[name].merged:
            fill_down(grid, merged_rows, column)
        return grid

    return pages({name: partial(grid_of, name) for name in book.sheet_names}, shown_sheets(book), chosen)


def _marks(archive: ZipFile, contents: limits.Contents) -> tuple[dict[str, SheetMarks], list[int]]:
    """Each sheet's marks, and the count that each repeated row has once long gaps are cut.

    This also checks each sheet's size, because calamine allocates all that a repeated row stands for.
    """
    by_sheet, repeats, marks = {}, [], SheetMarks()
    row = width = rows_cut = height = 0
    with archive.open("content.xml") as content:
        for _event, element in ElementTree.iterparse(content):
            if element.tag == f"{TABLE}table":
                marks.gaps = [gap for gap in marks.gaps if gap.start < height]
                by_sheet[element.get(f"{TABLE}name", "")] = marks
                marks = SheetMarks()
                row = width = rows_cut = height = 0
            elif element.tag == f"{TABLE}table-row":
                rows = range(row, row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
                column = characters = 0
                for cell in element:
                    columns = range(column, column + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
                    if len(cell) or cell.get(VALUE_TYPE):
                        height, width = rows.stop, max(width, columns.stop)
                        limits.check_reach(height, 1, height - 1, columns.stop - 1)
                        limits.check_reach(height - rows_cut, width, height - 1, columns.stop - 1)
                        characters += len(columns) * sum(map(len, cell.itertext()))
                    if cell.get(VALUE_TYPE) == "percentage":
                        marks.percentages += product(rows, columns)
                    if span := cell.get(f"{TABLE}number-rows-spanned"):
                        marks.merged.append((range(row, row + int(span)), column))
                    column = columns.stop
                is_filled = height == rows.stop
                is_gap = not is_filled and len(rows) > LONG_GAP
                if is_filled:
                    contents.add(row + 1, characters, width, len(rows))
                elif is_gap:
                    marks.gaps.append(rows[1:])
                    rows_cut += len(rows) - 1
                if element.get(f"{TABLE}number-rows-repeated"):
                    repeats.append(1 if is_gap else len(rows))
                row = rows.stop
                element.clear()
    return by_sheet, repeats
