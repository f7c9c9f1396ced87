"""Opening a file of any format that we read, as pages of text."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers import maps, ods, workbooks, xlsx
from slopeasset.tabular.readers.delimited import SEPARATORS, find_separator, read_rows
from slopeasset.tabular.readers.encodings import encoding_of, is_guess
from slopeasset.tabular.readers.sheet import Origin, Page, Pages, filled_lines

EXTENSIONS = [
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".geojson",
    ".json",
    ".kml",
    ".kmz",
    ".gpkg",
    ".zip",
]
MAP_TEXTS = (".kml", ".geojson", ".json")
AGS_STARTS = ('"GROUP","', '"**')  # of versions 4 and 3
ZIP, OLD_EXCEL, SQLITE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"SQLite format 3\x00"


def is_plain_text(path: Path) -> bool:
    """Whether it is neither a workbook, an archive nor a map."""
    with path.open("rb") as file:
        start = file.read(100_000)
    # In UTF-16 and UTF-32, a byte-order mark and null bytes come before the brace.
    is_json = start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return not (is_json or start.startswith((OLD_EXCEL, ZIP, SQLITE)) or path.suffix.lower() in MAP_TEXTS)


def read_pages(path: Path, options: Options) -> Pages:
    """Call it through `confinement.open_pages`, which bounds its memory."""
    with path.open("rb") as file:
        start = file.read(16)
    # The contents decide, because old systems save text as .xls.
    if start.startswith(OLD_EXCEL):
        return workbooks.read_xls(path, options.sheet)
    if start.startswith(ZIP):
        return _read_archive(path, options)
    if start.startswith(SQLITE):
        return maps.read_geopackage(path, options)
    return [], iter([_read_text(path.read_bytes(), path.suffix.lower(), options)])


@contextmanager
def damage_reported() -> Iterator[None]:
    """Pages are read lazily, so this surrounds all use of them."""
    try:
        yield
    except (BadZipFile, ParseError, zlib.error, EOFError, NotImplementedError) as error:
        message = _("The file is damaged, locked by a password, or of a kind that is not read: %(cause)s")
        raise ValidationError(message % {"cause": error}) from error
    except UnicodeError as error:
        message = _("The file is not %(encoding)s text. Name its encoding (--encoding), such as gbk or utf-8.")
        raise ValidationError(message % {"encoding": getattr(error, "encoding", "Unicode")}) from error


def _read_archive(path: Path, options: Options) -> Pages:
    with ZipFile(path) as archive:
        limits.check_unpacked(archive)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise BadZipFile("encrypted")
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        if "xl/workbook.xml" in names:
            return xlsx.read_xlsx(path, options.sheet)
        if "content.xml" in names:
            return ods.read_ods(path, options.sheet)
        if shapefiles := [name for name in names if name.lower().endswith(".shp")]:
            return maps.read_shapefile(archive, shapefiles, options)
        if drawings := [name for name in names if name.lower().endswith(".kml")]:
            limits.check_bytes(archive.getinfo(drawings[0]).file_size, limits.MAX_MAP_BYTES)
            return [], iter([_read_text(archive.read(drawings[0]), ".kml", options)])
    raise ValidationError(_("This archive holds no workbook, shapefile or KML. Unpack it first."))


def _read_text(data: bytes, suffix: str, options: Options) -> Page:
    if not (encoding := encoding_of(data, options.encoding)):
        message = _("This is not a table. These kinds are read: %(kinds)s.")
        raise ValidationError(message % {"kinds": " ".join(EXTENSIONS)})
    text = data.decode(encoding).removeprefix("\ufeff")
    start = text[:20_000].lstrip()
    if suffix == ".kml":
        limits.check_bytes(len(data), limits.MAX_MAP_BYTES)
        return maps.read_kml(text)
    if suffix == ".ags" or (start.startswith(AGS_STARTS) and re.search(r'\n"(HEADING"|\*)', start)):
        raise ValidationError(_("AGS files are not read. Export the group that you need as a CSV table."))
    if suffix in (".geojson", ".json") or start.startswith("{"):
        limits.check_bytes(len(data), limits.MAX_MAP_BYTES)
        return maps.read_geojson(text)
    if start.lower().startswith(("<html", "<!doctype", "<?xml", "<table")):
        raise ValidationError(_("This is a web page or XML. Open it in a spreadsheet and save it as XLSX."))
    limits.check_extent(max(text.count("\n"), text.count("\r")) - 1, 1)
    separator = SEPARATORS.get(options.separator) or find_separator(start)
    origin = Origin(
        encoding=encoding, is_encoding_guessed=is_guess(encoding, data, options.encoding), separator=separator
    )
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    return Page(origin, filled_lines(read_rows(lines, separator)))
