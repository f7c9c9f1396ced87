"""Map files as pages: a row for each feature, with its shape as GeoJSON text in a column named `geometry`."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import orjson
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.common.types import Json
from slopeasset.tabular import limits
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.encodings import encoding_of, is_guess
from slopeasset.tabular.readers.sheet import Cell, Origin, Page, Pages, named_page

SHAPEFILE_MARK = b"\x00\x00\x27\x0a"
NO_COORDINATE = -1e38  # a shapefile writes any number below this for "no data"
# In a .dbf file: the byte that names its code page, and its values for "none" and "whatever this computer uses".
CODE_PAGE_AT, NO_CODE_PAGE = 29, (b"\x00", b"\x57")


def read_geojson(text: str | bytes) -> Page:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ValidationError(_("This is not valid JSON: %(cause)s") % {"cause": error}) from error
    try:
        features = [document] if document["type"] == "Feature" else document["features"]
        crs = str(document["crs"]["properties"]["name"]) if document.get("crs") else ""
        records = [
            ({"id": feature["id"]} if "id" in feature else {})
            | (feature.get("properties") or {})
            | {"geometry": _shape(feature.get("geometry"))}
            for feature in features
        ]
        return _page(records, crs)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValidationError(_("This JSON is not a GeoJSON FeatureCollection.")) from error


def _shape(geometry: Json) -> Json:
    match geometry:
        case {"coordinates": []}:
            return None
        case {"coordinates": [float(east), *_rest]} if east < NO_COORDINATE:
            return None
    return geometry


def _page(records: Sequence[Mapping[str, Cell]], crs: str = "") -> Page:
    headers = list({name: None for record in records for name in record})
    limits.check_extent(len(records), len(headers))
    origin = Origin(crs=crs, has_title=False)
    rows = [origin.as_text(list(map(record.get, headers))) for record in records]
    # A row's number is its feature's, counted from 1.
    return Page(origin, enumerate([headers, *rows] if rows else []))


def read_kml(text: str) -> Page:
    try:
        marks = ElementTree.fromstring(text).iterfind(".//{*}Placemark")
        return _page([_placemark(mark) for mark in marks])
    except (ValueError, LookupError) as error:
        raise ElementTree.ParseError(error) from error


def _placemark(mark: ElementTree.Element) -> dict[str, Any]:
    record: dict[str, Any] = {tag: text for tag in ("name", "description") if (text := mark.findtext(f"{{*}}{tag}"))}
    if attributes := _attributes(record.get("description", "")):
        del record["description"]
        record |= attributes
    record |= {data.get("name", ""): data.findtext("{*}value") for data in mark.iterfind(".//{*}Data")}
    record |= {data.get("name", ""): data.text for data in mark.iterfind(".//{*}SimpleData")}
    shapes = []
    for kind in ("Point", "LineString", "Polygon"):
        for shape in mark.iterfind(f".//{{*}}{kind}"):
            rings = [
                [[float(part) for part in point.split(",")] for point in (ring.text or "").replace(", ", ",").split()]
                for ring in shape.iterfind(".//{*}coordinates")
            ]
            points = rings if kind == "Polygon" else rings[0] if kind == "LineString" else rings[0][0]
            shapes.append({"type": kind, "coordinates": points})
    several = {"type": "GeometryCollection", "geometries": shapes}
    return record | {"geometry": several if len(shapes) > 1 else next(iter(shapes), None)}


def _attributes(description: str) -> dict[str, str]:
    """ArcGIS and others write a feature's fields in its description, as an HTML table of names and values."""
    if "<tr" not in description.lower():
        return {}
    table = _TableRows()
    table.feed(description)
    pairs = ([cell.strip() for cell in row] for row in table.rows if len(row) == 2)
    return {name: "" if value == "<Null>" else value for name, value in pairs if name}


class _TableRows(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = [[]]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self.rows.append([])

    def handle_data(self, data: str) -> None:
        if row := self.rows[-1]:
            row[-1] += data


def read_geopackage(path: Path, options: Options) -> Pages:
    import pyogrio

    try:
        names = [str(name) for name, shape in pyogrio.list_layers(path) if shape]
    except pyogrio.errors.DataSourceError as error:
        raise BadZipFile("GeoPackage") from error
    wanted = [named_page(names, options.sheet)] if options.sheet else names
    return names, (_layer(path, name, layer=name) for name in wanted)


def read_shapefile(archive: ZipFile, names: list[str], options: Options) -> Pages:
    chosen = names[0] if len(names) == 1 else named_page(names, options.sheet)
    with TemporaryDirectory() as folder:
        # Only a true shapefile's own parts reach GDAL, some of whose formats point to other files.
        for member in archive.namelist():
            stem, suffix = member[:-4], member[-4:].lower()
            if stem == chosen[:-4] and suffix in (".shp", ".shx", ".dbf", ".prj", ".cpg"):
                Path(folder, f"layer{suffix}").write_bytes(archive.read(member))
        path = Path(folder, "layer.shp")
        if not path.read_bytes().startswith(SHAPEFILE_MARK) or not path.with_suffix(".dbf").exists():
            raise ValidationError(_("A zipped shapefile needs its .shp, .shx and .dbf files."))
        text = _text_of_unnamed_encoding(path)
        encoding = options.encoding or ("" if text.isascii() else encoding_of(text, "") or "")
        page = _layer(path, chosen, encoding=encoding or None)
        guessed = is_guess(encoding, text, options.encoding)
        return names, iter([Page(replace(page.origin, encoding=encoding, is_encoding_guessed=guessed), page.lines)])


def _text_of_unnamed_encoding(shapefile: Path) -> bytes:
    """The words of its field names and records, unless it names their encoding."""
    table = shapefile.with_suffix(".dbf").read_bytes()
    if shapefile.with_suffix(".cpg").exists() or table[CODE_PAGE_AT : CODE_PAGE_AT + 1] not in NO_CODE_PAGE:
        return b""
    # After 32 bytes about the file, each field has 32 bytes, of which its name is the first 11.
    records_at = int.from_bytes(table[8:10], "little")
    names = [table[at : at + 11].partition(b"\0")[0] for at in range(32, records_at - 32, 32)]
    return b" ".join(word for word in (*names, *table[records_at:].replace(b"\0", b" ").split()) if not word.isascii())


def _layer(path: Path, name: str, **choices: str | None) -> Page:
    import pyogrio.raw

    converted = io.BytesIO()
    try:
        info = pyogrio.read_info(path, **choices)
        limits.check_extent(info["features"], len(info["fields"]))
        meta, _ids, shapes, columns = pyogrio.raw.read(path, datetime_as_string=True, **choices)
        kinds = {"driver": "GeoJSON", "geometry_type": "Unknown", "crs": "EPSG:4326"}  # a label: nothing is moved
        pyogrio.raw.write(converted, shapes, columns, meta["fields"], **kinds)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, LookupError) as error:
        raise BadZipFile(name) from error
    page = read_geojson(converted.getvalue())
    return Page(replace(page.origin, page=name, crs=meta["crs"] or ""), page.lines)
