"""Small files that once took gigabytes to read."""

import io
import json
import re
import string
import struct
import time
import zipfile

import xlsxwriter
from PIL import Image


def altered(book, part, change):
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode()
            copy.writestr(name, change(xml) if part in name else xml, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def sheet_of(cells):
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for name, value in cells.items():
            sheet.write(name, value)
    return saved.getvalue()


def one_long_text_in_every_row():
    rows = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>1</v></c></row>' for row in range(3, 100_001))
    book = sheet_of({"A1": "code", "A2": "x" * 32_000})
    return altered(book, "sheet1", lambda xml: xml.replace("</sheetData>", rows + "</sheetData>"))


def with_a_stray_cell(name="Z1048576"):
    """It is put in afterwards, because xlsxwriter would go through every empty row above it."""
    row = f'<row r="{name.lstrip(string.ascii_uppercase)}"><c r="{name}" t="s"><v>0</v></c></row></sheetData>'
    book = sheet_of({"A1": "code", "B1": "height", "A2": "S1", "B2": 12})
    return altered(book, "sheet1", lambda xml: xml.replace("</sheetData>", row).replace("A1:B2", f"A1:{name}"))


def ods_of(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    rows = re.sub(r"\[(.*?)\]", r'<cell office:value-type="string"><text:p>\1</text:p></cell>', rows)
    rows = re.sub(r"(</?)(row|cell)\b", r"\1table:table-\2", rows)
    rows = re.sub(r" (rows|columns)=(\d+)", r' table:number-\1-repeated="\2"', rows)
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="A">{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return saved.getvalue()


def millions_of_styles():
    """No check foresees this one: only the cap on its reader's memory stops it."""
    end = '<ext a="" b=""/>' * 2_000_000 + "</styleSheet>"
    return altered(sheet_of({"A1": "code"}), "styles", lambda xml: xml.replace("</styleSheet>", end))


def fill_memory_and_wait():
    held = b"x" * 110_000_000  # less than Linux would refuse under a cap of 100 MB, so the watcher alone must stop it
    time.sleep(30)
    return len(held)


def many_keys():
    return dict.fromkeys(map("k{}".format, range(500_000)), 1)


def map_with_many_keys():
    return json.dumps({"type": "Feature", "geometry": None, "properties": many_keys()}).encode()


def webp_of(side):
    """A lossless image of one colour takes no bits for its pixels, so only its header need change."""
    Image.new("RGB", (1, 1)).save(saved := io.BytesIO(), "WEBP", lossless=True)
    image = saved.getvalue()
    return image[:21] + struct.pack("<I", (side - 1) | (side - 1) << 14) + image[25:]
