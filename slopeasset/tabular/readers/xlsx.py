"""XLSX. Calamine reads the values, and a pass over the XML finds what it leaves out.

openpyxl gives both, but refuses a whole workbook over a font, fill or margin that Excel accepts.
"""

import io
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import accumulate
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

BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}  # the only ones that change what a number means
ROW_NUMBER = re.compile(rb"""(<(?:\w+:)?(?:row|c)(?:\s[^>]*?)?\sr=["'][A-Za-z]*)(\d+)""")


@damage_as_bad_zip()
def read_xlsx(path: Path, chosen: str) -> Pages:
    data = path.read_bytes()
    book, archive = CalamineWorkbook.from_filelike(io.BytesIO(data)), ZipFile(io.BytesIO(data))
    parts, formats = _sheet_parts(archive), _telling_formats(archive)
    text_lengths, contents = _shared_text_lengths(archive), limits.Contents(len(data))

    def grid_of(name: str) -> Grid:
        part = parts[name]
        marks = _marks(archive, part, formats, text_lengths, contents)
        source = book_with(archive, part, _without_gaps(archive.read(part), marks.gaps)) if marks.gaps else book
        sheet = source.get_sheet_by_name(name, load_merged_cells=True)
        grid = calamine_grid(sheet, marks.gaps)
        for row, column, format_code in marks.formatted:
            if isinstance(number := grid[row][column], int | float) and not isinstance(number, bool):
                grid[row][column] = as_shown(number, format_code)
        # A formula that was saved without its result must not pass for a blank, which would clear a stored value.
        for row, column in marks.uncalculated:
            grid += ([] for _row in range(len(grid), row + 1))
            grid[row] += [""] * (column + 1 - len(grid[row]))
            grid[row][column] = "#FORMULA!"
        for (top, left), (bottom, _right) in sheet.merged_cell_ranges or ():
            fill_down(grid, range(top, bottom + 1), left)
        return grid

    return pages({name: partial(grid_of, name) for name in parts}, filter(parts.get, shown_sheets(book)), chosen)


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where each worksheet's XML is, by the sheet's name. Sheets that hold only a chart are left out."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links if link.attrib["Type"].endswith("/worksheet")}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link_id = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        if target := targets.get(link_id):
            parts[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
    return parts


def _telling_formats(archive: ZipFile) -> dict[str, str]:
    """The number format of each style that changes what a number means, by the style's number."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {one.attrib["numFmtId"]: one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = ((BUILT_IN_FORMATS | own).get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(codes) if as_shown(1, code) != 1}


def _shared_text_lengths(archive: ZipFile) -> dict[str, int]:
    """The length of each text that cells refer to, by its number. Calamine makes a copy for every such cell."""
    lengths: dict[str, int] = {}
    for part in (name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"):
        with archive.open(part) as xml:
            for _event, element in ElementTree.iterparse(xml):
                if element.tag.endswith("}si"):
                    lengths[str(len(lengths))] = sum(map(len, element.itertext()))
                    element.clear()
    return lengths


def _without_gaps(xml: bytes, gaps: list[range]) -> bytes:
    """The sheet with its rows moved up over the gaps. Merged ranges keep their true places."""
    starts, rows_cut = [gap.start for gap in gaps], [0, *accumulate(map(len, gaps))]

    def moved(found: re.Match[bytes]) -> bytes:
        row = int(found[2]) - 1
        passed = bisect_right(starts, row)
        if passed:
            row = max(row, gaps[passed - 1].stop)  # a row within a gap has only a style
        return found[1] + b"%d" % (row - rows_cut[passed] + 1)

    return ROW_NUMBER.sub(moved, xml)


@dataclass
class CellFormats:
    """What calamine leaves out of a sheet. Rows and columns count from 0."""

    formatted: list[tuple[int, int, str]] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    gaps: list[range] = field(default_factory=list)  # long runs of empty rows that have cells below them


def _marks(
    archive: ZipFile, part: str, formats: dict[str, str], text_lengths: dict[str, int], contents: limits.Contents
) -> CellFormats:
    """This also checks the sheet's size, because calamine allocates every cell up to the farthest."""
    marks, row = CellFormats(), -1
    height = width = rows_cut = 0
    with archive.open(part) as xml:
        for _event, element in ElementTree.iterparse(xml):
            if not element.tag.endswith("}row"):
                continue
            namespace = element.tag.removesuffix("row")
            row, column = int(element.get("r", row + 2)) - 1, -1
            last_row = last_column = -1
            characters = 0
            for cell in element:
                row, column = _place(name) if (name := cell.get("r")) else (row, column + 1)
                if not len(cell):
                    continue  # it has only a style
                last_row, last_column = max(last_row, row), max(last_column, column)
                if value := cell.findtext(f"{namespace}v"):
                    if cell.get("t") == "s":
                        characters += text_lengths.get(value, 0)
                    elif format_code := formats.get(cell.get("s", "0")):
                        marks.formatted.append((row, column, format_code))
                elif cell.find(f"{namespace}f") is not None and cell.get("t") != "str":
                    marks.uncalculated.append((row, column))
            if last_row >= 0:
                if last_row - height > LONG_GAP and element.get("r") == str(last_row + 1):
                    marks.gaps.append(range(height, last_row))
                    rows_cut += last_row - height
                height, width = max(height, last_row + 1), max(width, last_column + 1)
                limits.check_reach(height, 1, last_row, last_column)
                limits.check_reach(height - rows_cut, width, last_row, last_column)
                contents.add(last_row + 1, characters, last_column + 1)
            element.clear()
    return marks


def _place(name: str) -> tuple[int, int]:
    """The row and column of a cell such as B7."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]) - 1, _column_index(letters)


@lru_cache(limits.MAX_COLUMNS)
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1
