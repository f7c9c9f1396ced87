"""Positions: degrees as people write them, GCJ-02, named coordinate systems and GeoJSON shapes.

Everything is stored as WGS 84 longitude and latitude.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.options import NONE
from slopeasset.tabular.values import datums
from slopeasset.tabular.values.numbers import plain

Point = tuple[float, float]
Geometry = dict[str, Any]  # GeoJSON, whose coordinates nest as deep as its type says

# GCJ-02 is defined on the Krasovsky 1940 ellipsoid.
SEMI_MAJOR_AXIS, ECCENTRICITY_SQUARED = 6378245.0, 0.00669342162296594323

PART = r"(\d+(?:[.,]\d+)?)"
DEGREES = re.compile(
    rf"([nsew+-]|[东西]经|[南北]纬)?\s*{PART}(?:(?:\s*[°度d:]\s*|\s+)"
    rf"(?:{PART}(?:(?:\s*['′’分:]\s*|\s+)(?:{PART}\s*(?:\"|′′|''|”|秒)?)?)?)?)?\s*([nsew])?"
)
HEMISPHERES = {"东经": "e", "西经": "w", "北纬": "n", "南纬": "s"}
NESTING = {"Point": 0, "MultiPoint": 1, "LineString": 1, "MultiLineString": 2, "Polygon": 2, "MultiPolygon": 3}


def read_degrees(text: str, hemispheres: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds. `hemispheres` is "ew" or "ns"."""
    found = DEGREES.fullmatch(plain(text))
    if not found:
        raise ValidationError(_("Write a position as 110.5042 or as 110°30′15″."))
    signs = [HEMISPHERES.get(sign, sign) for sign in (found[1], found[5]) if sign]
    degrees, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.group(2, 3, 4))
    if len(signs) > 1 or minutes >= 60 or seconds >= 60 or (found[3] and not degrees.is_integer()):
        raise ValidationError(_("Write a position as 110.5042 or as 110°30′15″."))
    if signs and signs[0] not in hemispheres + "+-":
        raise ValidationError(_("Longitude and latitude seem to be swapped."))
    value = round(degrees + minutes / 60 + seconds / 3600, 8) if found[3] else degrees
    return -value if signs and signs[0] in "sw-" else value


def wgs84_to_gcj02(longitude: float, latitude: float) -> Point:
    """The shifted position that maps of mainland China use. Outside the box around China there is no shift."""
    if not (72.004 <= longitude <= 137.8347 and 0.8293 <= latitude <= 55.8271):
        return longitude, latitude
    x, y = longitude - 105, latitude - 35

    def waves(turns: float, *terms: tuple[float, float]) -> float:
        return sum(size * math.sin(turns * math.pi * rate) for size, rate in terms) * 2 / 3

    shared = waves(x, (20, 6), (20, 2))
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * math.sqrt(abs(x))
    east += shared + waves(x, (20, 1), (40, 1 / 3), (150, 1 / 12), (300, 1 / 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * math.sqrt(abs(x))
    north += shared + waves(y, (20, 1), (40, 1 / 3), (160, 1 / 12), (320, 1 / 30))
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel_radius = SEMI_MAJOR_AXIS / math.sqrt(flattening) * math.cos(math.radians(latitude))
    meridian_radius = SEMI_MAJOR_AXIS * (1 - ECCENTRICITY_SQUARED) / flattening**1.5
    return longitude + math.degrees(east / parallel_radius), latitude + math.degrees(north / meridian_radius)


def gcj02_to_wgs84(longitude: float, latitude: float) -> Point:
    """The shift has no closed inverse, but changes so slowly that three corrections reach a centimetre."""
    guess = longitude, latitude
    for _step in range(3):
        shifted = wgs84_to_gcj02(*guess)
        guess = guess[0] + longitude - shifted[0], guess[1] + latitude - shifted[1]
    return guess


class System:
    """A coordinate system that a user or a file has named."""

    def __init__(self, name: str, datum_shift: str = "") -> None:
        self.name = name
        self.shift = [] if plain(datum_shift) in ("", NONE, "无") else datums.read_shift(datum_shift)
        self.lacks_shift = False  # true once a point has been located where no shift of the datum is known
        self._shift_is_known: Callable[[float, float], bool] = lambda east, north: True
        self.is_projected = self.is_north_first = False
        self._bounds = (-180.0, -90.0, 180.0, 90.0)
        self._convert: Callable[[float, float], Point] | None = None
        short = re.sub(r"[\s_-]", "", plain(name))
        if short not in ("", "gcj02", "wgs84", "4326", "epsg:4326") and not short.endswith("crs84"):
            self._look_up(name)
        elif self.shift:
            raise ValidationError(_("A datum shift needs the coordinate system (--crs) that it starts from."))
        elif short == "gcj02":
            self._convert = gcj02_to_wgs84

    def _look_up(self, name: str) -> None:
        import pyproj

        code = re.fullmatch(r"(?:urn:ogc:def:crs:)?(?:epsg)?[:\s]*(\d+)", plain(name))
        unknown = _("“%(name)s” is not a known coordinate system. Give an EPSG code, such as EPSG:4546, or GCJ-02.")
        try:
            # Not from_user_input, which would take PROJ strings that name files.
            crs = pyproj.CRS.from_epsg(code[1]) if code else pyproj.CRS.from_wkt(name)
            source = datums.with_shift(crs, self.shift) if self.shift else crs
            self._convert = pyproj.Transformer.from_crs(source, datums.WGS84, always_xy=True).transform
        except pyproj.exceptions.ProjError:
            raise ValidationError(unknown % {"name": name[:100]}) from None
        if not (crs.is_projected or crs.is_geographic):
            raise ValidationError(unknown % {"name": name[:100]})
        if not self.shift:
            self._shift_is_known = datums.shift_is_known(crs)
        self.name, self.is_projected = crs.name, crs.is_projected
        self.is_north_first = crs.is_projected and crs.axis_info[0].direction == "north"
        if crs.is_projected and (area := crs.area_of_use) and area.west < area.east:
            # Surveys carry a zone a little past its edge.
            self._bounds = (area.west - 2, area.south - 2, area.east + 2, area.north + 2)

    def locate(self, east: float, north: float) -> Point | None:
        """Longitude and latitude, or None if the point lies outside the area that the system is for."""
        if self._convert:
            east, north = (round(value, 8) for value in self._convert(east, north))
        west_edge, south_edge, east_edge, north_edge = self._bounds
        if not (west_edge <= east <= east_edge and south_edge <= north <= north_edge):
            return None
        self.lacks_shift = self.lacks_shift or not self._shift_is_known(east, north)
        return east, north


def map_shape(shape: object, move: Callable[[float, float], Point]) -> Geometry:
    """A GeoJSON geometry with each point moved. Heights are dropped. A malformed one raises ValueError."""

    def mapped(part: object, depth: int) -> list[object]:
        if not isinstance(part, list) or not part:
            raise ValueError(part)
        if depth:
            return [mapped(inner, depth - 1) for inner in part]
        if len(part) < 2 or not all(type(value) in (int, float) for value in part[:2]):
            raise ValueError(part)
        return list(move(part[0], part[1]))

    def simple(one: object) -> Geometry:
        if not isinstance(one, dict) or str(one.get("type")) not in NESTING:
            raise ValueError(one)
        return {"type": one["type"], "coordinates": mapped(one.get("coordinates"), NESTING[one["type"]])}

    if isinstance(shape, dict) and isinstance(members := shape.get("geometries"), list) and members:
        return {"type": "GeometryCollection", "geometries": [simple(member) for member in members]}
    return simple(shape)


def paths(shape: Geometry) -> Iterator[list[list[float]]]:
    """Each line or ring of a geometry. A lone point is a path of one."""
    for member in shape.get("geometries") or [shape]:
        parts, depth = [member["coordinates"]], NESTING[member["type"]]
        for _level in range(depth if "Point" in member["type"] else depth - 1):
            parts = [inner for part in parts for inner in part]
        yield from ([point] for point in parts) if "Point" in member["type"] else parts


def centre(shape: Geometry) -> Point:
    """The mean of a shape's corners, which stands for it in lists and distances."""
    corners = {(point[0], point[1]) for path in paths(shape) for point in path}
    longitude, latitude = (round(math.fsum(axis) / len(corners), 8) for axis in zip(*corners, strict=True))
    return longitude, latitude
