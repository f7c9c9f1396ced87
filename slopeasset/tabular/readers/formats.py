"""Opening a file of any format that we read, as pages of text."""

import codecs
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers import maps, workbooks
from slopeasset.tabular.readers.delimited import SEPARATORS, TextPage, find_separator
from slopeasset.tabular.readers.sheet import Origin, Page

EXTENSIONS = [
    ".csv",
    ".tsv",
    ".txt",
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
ESCAPING_CODECS = ("utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna")
ZIP, OLD_EXCEL, SQLITE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"SQLite format 3\x00"


def read_pages(path: Path, options: Options) -> tuple[list[str], Iterator[Page]]:
    """The names of a file's sheets or layers, and those of them that may hold the table."""
    limits.check_bytes(path.stat().st_size, limits.MAX_FILE_BYTES)
    with path.open("rb") as file:
        start = file.read(16)
    # The contents decide, because old systems save text as .xls.
    if start.startswith(OLD_EXCEL):
        return workbooks.read(path, "xls", options)
    if start.startswith(ZIP):
        return _read_archive(path, options)
    if start.startswith(SQLITE):
        return maps.read_geopackage(path, options)
    data = path.read_bytes()
    if path.suffix.lower() == ".kml":
        return [], iter([maps.read_kml(data)])
    return [], iter([_read_text(data, path.suffix.lower(), options)])


@contextmanager
def damage_reported() -> Iterator[None]:
    """Pages are read lazily, so this surrounds all use of them."""
    try:
        yield
    except (BadZipFile, ParseError, zlib.error, EOFError, NotImplementedError, *workbooks.ERRORS) as error:
        message = _("The file is damaged, locked by a password, or of a kind that is not read: %(cause)s")
        raise ValidationError(message % {"cause": error}) from error
    except UnicodeError as error:
        message = _("The file is not %(encoding)s text. Name its encoding (--encoding), such as gbk or utf-8.")
        raise ValidationError(message % {"encoding": getattr(error, "encoding", "Unicode")}) from error


def _read_archive(path: Path, options: Options) -> tuple[list[str], Iterator[Page]]:
    with ZipFile(path) as archive:
        limits.check_unpacked(archive)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise BadZipFile("encrypted")
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        if "xl/workbook.xml" in names:
            return workbooks.read(path, "xlsx", options)
        if "content.xml" in names:
            return workbooks.read(path, "ods", options)
        if shapefiles := [name for name in names if name.lower().endswith(".shp")]:
            return maps.read_shapefile(archive, shapefiles, options)
        if drawings := [name for name in names if name.lower().endswith(".kml")]:
            return [], iter([maps.read_kml(archive.read(drawings[0]))])
    raise ValidationError(_("This archive holds no workbook, shapefile or KML. Unpack it first."))


def _read_text(data: bytes, suffix: str, options: Options) -> Page:
    import chardet

    usual: dict[str, Any] = {"encoding_era": chardet.EncodingEra.MODERN_WEB, "prefer_superset": True}
    usual["exclude_encodings"] = ["utf-7"]  # in which K12+300-K12+420 is other letters
    encoding = options.encoding or chardet.detect(data, max_bytes=len(data) + 1, **usual)["encoding"]
    if not encoding:
        raise ValidationError(
            _("This is not a table. These kinds are read: %(kinds)s.") % {"kinds": " ".join(EXTENSIONS)}
        )
    try:
        if codecs.lookup(encoding).name in ESCAPING_CODECS:
            raise LookupError(encoding)
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    except (LookupError, ValueError):
        raise ValidationError(_("“%(name)s” is not the name of an encoding.") % {"name": encoding}) from None
    start = text.read(100_000)
    text.seek(0)
    if start.startswith("\ufeff"):
        text.read(1)
    opening = start.lstrip("\ufeff \t\r\n")
    if suffix in (".geojson", ".json") or opening.startswith("{"):
        limits.check_bytes(len(data), limits.MAX_MAP_BYTES)
        return maps.read_geojson(text.read())
    if opening.lower().startswith(("<html", "<!doctype", "<?xml", "<table")):
        raise ValidationError(_("This is a web page or XML. Open it in a spreadsheet and save it as XLSX."))
    limits.check_extent(max(data.count(b"\n"), data.count(b"\r")) - 1, 1)
    separator = SEPARATORS.get(options.separator) or find_separator(start)
    is_guess = not (options.encoding or data.isascii() or encoding.lower().startswith("utf"))
    return TextPage(Origin(encoding=encoding, is_encoding_guessed=is_guess, separator=separator), text)
