"""XLSX, XLS and ODS. calamine gives the values; what it leaves out is read from the file beside it.

That is the number formats that change a cell's meaning (25 %, 007), and how far a sheet reaches:
calamine allocates the whole rectangle, so one stray cell in a far corner would take all memory.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import xlrd
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from slopeasset.tabular import limits
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import Origin, Page, SheetNeeded, cell_text, filled_lines

ERRORS = (CalamineError, xlrd.XLRDError, xlrd.compdoc.CompDocError)
Place = tuple[int, int]  # row and column, from 0


@dataclass
class Layout:
    formats: dict[Place, str] = field(default_factory=dict)  # "%", or zeros to pad to
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)  # formulas saved without their results


def read(path: Path, kind: str, options: Options) -> tuple[list[str], Iterator[Page]]:
    try:
        layouts = {"xlsx": _xlsx_layouts, "xls": _xls_layouts, "ods": _ods_layouts}[kind](path)
    except (LookupError, ValueError, AssertionError, struct.error) as error:
        raise BadZipFile(error) from error
    book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    wanted = [named_page(names, options.sheet)] if options.sheet else shown

    def page(name: str) -> Page:
        origin = Origin(page=name)
        return Page(origin, filled_lines(map(origin.as_text, _rows(book, name, layouts.get(name, Layout()), kind))))

    return names, map(page, wanted)


def named_page(names: list[str], wanted: str) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    message = _("Choose a sheet (--sheet) from these: %(names)s.")
    raise SheetNeeded(message % {"names": ", ".join(names)}, names)


def _rows(book: CalamineWorkbook, name: str, layout: Layout, kind: str) -> Iterator[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
    if sheet.end is None:
        return
    limits.check_extent(sheet.end[0] + 1, sheet.end[1] + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)

    def holds(row: int, column: int) -> bool:
        return row < len(rows) and column < len(rows[row])

    for (row, column), code in layout.formats.items():
        if holds(row, column) and type(value := rows[row][column]) in (int, float):
            rows[row][column] = f"{value * 100:.15g}%" if code == "%" else cell_text(value).zfill(len(code))
    for row, column in layout.uncalculated:
        if holds(row, column):
            rows[row][column] = "#FORMULA!"
    # A cell merged down a column, such as a district's name, belongs to each of its rows.
    for (top, column), (bottom, _right) in layout.merged if kind == "ods" else sheet.merged_cell_ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if holds(row, column) and any(cell != "" for cell in rows[row]):
                rows[row][column] = rows[top][column]
    del sheet
    rows.reverse()
    while rows:
        yield [cell.value if type(cell) is CellError else cell for cell in rows.pop()]


def _meaning(format_code: str) -> str:
    """What a number format does to a value: "%", zeros to pad to, or nothing."""
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", format_code):
        return "%"
    return format_code if re.fullmatch("00+", format_code) else ""


def _xls_layouts(path: Path) -> dict[str, Layout]:
    book = xlrd.open_workbook(
        path, formatting_info=True, ragged_rows=True, logfile=io.StringIO(), ignore_workbook_corruption=True
    )
    meanings = [_meaning(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    return {
        sheet.name: Layout(
            {
                (row, column): meaning
                for row in range(sheet.nrows)
                for column in range(sheet.row_len(row))
                if (meaning := meanings[sheet.cell_xf_index(row, column)])
            }
        )
        for sheet in book.sheets()
    }


def _xlsx_layouts(path: Path) -> dict[str, Layout]:
    with ZipFile(path) as archive:
        meanings = _xlsx_styles(archive)
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        layouts = {}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            target = targets[{key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]]
            xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
            layouts[sheet.get("name", "")] = _xlsx_layout(xml, meanings)
    return layouts


def _xlsx_styles(archive: ZipFile) -> dict[bytes, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {"9": "0%", "10": "0.00%"}
    codes |= {one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    found = [_meaning(codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {b"%d" % index: meaning for index, meaning in enumerate(found) if meaning}


def _xlsx_layout(xml: bytes, meanings: dict[bytes, str]) -> Layout:
    # Patterns, because an XML parser takes ten times as long over the cells as calamine itself.
    layout = Layout()
    filled = rb"[^>]*(?<!/)><(?:\w+:)?(?:v|f|is)\b"
    last_column = max(map(_column_index, set(re.findall(rb' r="([A-Z]{2,})\d+"' + filled, xml))), default=25)
    far_rows = re.findall(rb' r="[A-Z]+(\d{5,})"' + filled, xml) if last_column > 25 else []
    limits.check_extent(max(map(int, far_rows), default=1), last_column + 1)
    if meanings:
        for cell in re.finditer(rb'c ([^>]*\bs="(%b)"[^>]*)(?<!/)>' % b"|".join(meanings), xml):
            if place := _place(cell[1]):
                layout.formats[place] = meanings[cell[2]]
    if b"<f" in xml:
        for cell in re.finditer(rb"<c ([^>]*)><f\b[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>", xml):
            if b't="str"' not in cell[1] and (place := _place(cell[1])):
                layout.uncalculated.append(place)
    return layout


def _place(attributes: bytes) -> Place | None:
    found = re.search(rb'\br="([A-Z]+)(\d+)"', attributes)
    return (int(found[2]) - 1, _column_index(found[1])) if found else None


def _column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-5:-1])) - 1


def _ods_layouts(path: Path) -> dict[str, Layout]:
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    value_type = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
    layouts, layout, row, width = {}, Layout(), 0, 0
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        for _event, element in ElementTree.iterparse(content):
            if element.tag == f"{table}table":
                layouts[element.get(f"{table}name", "")] = layout
                layout, row, width = Layout(), 0, 0
            elif element.tag == f"{table}table-row":
                rows = range(row, row + int(element.get(f"{table}number-rows-repeated", 1)))
                column = 0
                for cell in element:
                    columns = range(column, column + int(cell.get(f"{table}number-columns-repeated", 1)))
                    if len(cell) or cell.get(value_type):
                        width = max(width, columns.stop)
                        limits.check_extent(rows.stop, width)
                    if cell.get(value_type) == "percentage":
                        layout.formats |= {(down, across): "%" for down in rows for across in columns}
                    if span := cell.get(f"{table}number-rows-spanned"):
                        layout.merged.append(((row, column), (row + int(span) - 1, column)))
                    column = columns.stop
                row = rows.stop
                element.clear()
    return layouts
