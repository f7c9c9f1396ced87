"""A row's position, from degrees, grid coordinates or a shape, as WGS 84 longitude and latitude."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import orjson
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Words
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import Column, Number, Parser, Source
from slopeasset.tabular.values.coordinates import Geometry, Point, System, centre, map_shape, read_degrees
from slopeasset.tabular.values.numbers import Ambiguous, Marks, plain

GRID_COLUMNS: tuple[str, ...] = ("x", "y", "easting", "northing")
HEMISPHERE = r"(?:°|deg(?:rees?)?)?[\s_]*(?:[ensw]|east|north|south|west)"
WEST_OR_SOUTH = re.compile(r"西经|南纬|(?:^|[\s_(\[°]|deg)(?:[sw]|south|west)(?:$|[\s_)\]])")


@dataclass(frozen=True, kw_only=True)
class Degrees(Number):
    """A longitude or a latitude."""

    def parser(self, source: Source) -> Parser:
        as_written = super().parser(source)
        if not WEST_OR_SOUTH.search(plain(source.header)):
            return as_written

        def parse(text: str) -> object:
            value = as_written(text)
            # A cell that names its own hemisphere is believed before its header.
            return -abs(value) if isinstance(value, float) and not re.search("[en东北]", plain(text)) else value

        return parse

    def _unit(self, source: Source) -> str:
        named_system = re.fullmatch(rf"wgs.?84|cgcs.?2000|dms|dd|度分秒|{HEMISPHERE}", plain(source.unit))
        if source.unit and not (named_system or source.options.crs or units.converter(source.unit, "°") is float):
            message = _("The header says “%(remark)s”. Name the coordinate system (--crs), such as GCJ-02 or WGS84.")
            raise Ambiguous(message % {"remark": source.unit})
        return ""

    def read_written(self, text: str, unit: str, marks: Marks) -> float | None:
        if plain(text) in self.blanks:
            return None
        value = read_degrees(text, "ew" if self.quantity.high == 180 else "ns")
        if 90 < abs(value) <= 180 and self.quantity.high == 90:
            raise ValidationError(_("Longitude and latitude seem to be swapped."))
        self.quantity.validate(value)
        return value


@dataclass(frozen=True)
class Shape(Column):
    """A GeoJSON geometry."""

    longest = 5_000_000

    def parser(self, source: Source) -> Parser:
        def parse(text: str) -> Geometry:
            with suppress(ValueError):
                return map_shape(orjson.loads(text), lambda east, north: (east, north))
            raise ValidationError(_("This is not a GeoJSON point, line or polygon."))

        return parse


def degree_columns(longitude: Quantity, latitude: Quantity) -> tuple[Column, ...]:
    east_or_west = (f"{name} {side}" for name in ("longitude", "long", "lon") for side in ("e", "w", "east", "west"))
    north_or_south = (f"{name} {side}" for name in ("latitude", "lat") for side in ("n", "s", "north", "south"))
    return (
        Degrees.of(longitude, "东经", "西经", "起点经度", "中心经度", *east_or_west),
        Degrees.of(latitude, "北纬", "南纬", "起点纬度", "中心纬度", *north_or_south),
    )


def _grid(name: str, label: Words, *aliases: str) -> Column:
    return Number.of(Quantity(name, label, "m", -1e8, 1e8, aliases, worse=None))


# The other ways to give a position, which `locate` turns into degrees.
GRID_AND_OUTLINE = (
    _grid("x", "X", "起点x", "x坐标", "坐标x", "x coord", "x coordinate", "point x"),
    _grid("y", "Y", "起点y", "y坐标", "坐标y", "y coord", "y coordinate", "point y"),
    _grid("easting", gettext_lazy("easting"), "东坐标"),
    _grid("northing", gettext_lazy("northing"), "北坐标"),
    Shape("outline", gettext_lazy("outline"), aliases=("geometry",)),
)


def locate(rows: Rows) -> None:
    """Leave `longitude` and `latitude` in the rows if they give any position, and `outline` for lines and polygons."""
    try:
        system = System(rows.options.crs or rows.origin.crs, rows.options.datum_shift)
    except ValidationError as error:
        rows.stop("", error.messages[0])
        return
    grid = {name: rows.values.pop(name) for name in GRID_COLUMNS if name in rows.values}
    for name, values in grid.items():
        rows.extra[rows.headers[name]] = list(map(cell_text, values))
    if {"longitude", "latitude"} & rows.values.keys():
        _from_degrees(rows, system)
    has_position = any(rows.column("longitude")) or any(rows.column("outline"))
    if any(map(any, grid.values())) and (not has_position or (rows.options.crs and system.is_projected)):
        _from_grid(rows, grid, system)
    if "outline" in rows.values:
        _from_shapes(rows, system)
    if system.lacks_shift:
        _ask_for_shift(rows, system)
    placed = (index for index, east in enumerate(rows.column("longitude")) if east is not None)
    if (rows.options.crs or system.shift) and (first := next(placed, None)) is not None:
        # The next zone's code gives positions that are just as valid, so the user must see one.
        note = _("Positions were read as %(system)s. Row %(row)s then lies at %(place)s: check that this is right.")
        place = f"{rows.values['longitude'][first]:.5f}, {rows.values['latitude'][first]:.5f}"
        rows.report.notes.append(note % {"system": system.name, "row": rows.numbers[first], "place": place})


def _ask_for_shift(rows: Rows, system: System) -> None:
    if rows.options.datum_shift:
        message = _("No datum shift was applied to %(system)s, so positions may be 100 m or more off.")
        rows.report.warn(message % {"system": system.name})
        return
    message = _(
        "%(system)s measures from another origin (datum) than GPS does, and the shift between them is not known "
        "here. Without it, positions may be 100 m or more off. Give the surveyor's 3 or 7 numbers as the datum "
        "shift (--datum-shift=X,Y,Z), or give “none” to accept the error."
    )
    rows.stop("", message % {"system": system.name})


def _place(rows: Rows, index: int, point: Point | tuple[None, None]) -> None:
    for name, value in zip(("longitude", "latitude"), point, strict=True):
        if name not in rows.values:
            rows.values[name] = rows.column(name)
        rows.values[name][index] = value


def _from_degrees(rows: Rows, system: System) -> None:
    is_shifted = bool(rows.options.crs) and not system.is_projected
    for index, (east, north) in enumerate(zip(rows.column("longitude"), rows.column("latitude"), strict=True)):
        if (east is None) != (north is None):
            if index not in rows.dropped:
                name = "longitude" if north is None else "latitude"
                rows.refuse(index, name, _("Give both longitude and latitude, or neither."))
        elif east == north == 0:  # what many systems write for no position
            _place(rows, index, (None, None))
        elif is_shifted and east is not None:
            _convert(rows, index, "longitude", system, east, north)


def _convert(rows: Rows, index: int, name: str, system: System, east: float, north: float) -> None:
    if point := system.locate(east, north):
        _place(rows, index, point)
    else:
        rows.refuse(index, name, _outside(system), f"{cell_text(east)}, {cell_text(north)}")


def _outside(system: System) -> str:
    message = _("This lies outside the area of %(system)s. Check the coordinate system (--crs).")
    return message % {"system": system.name or "WGS 84"}


def _from_grid(rows: Rows, grid: dict[str, list[float | None]], system: System) -> None:
    names = ("easting", "northing") if "easting" in grid or "northing" in grid else ("x", "y")
    if not system.name:
        message = _("X and Y need their coordinate system (--crs), such as EPSG:4546, EPSG:4326 or GCJ-02.")
        rows.stop(next(iter(grid)), message)
        return
    pairs = list(zip(*(grid.get(name) or [None] * len(rows) for name in names), strict=True))
    if names[0] == "x" and _x_points_north(rows, pairs, system):
        rows.report.notes.append(_("X was read as north and Y as east, which alone fits the coordinate system."))
        pairs = [(east, north) for north, east in pairs]
    for index, (east, north) in enumerate(pairs):
        if (east is None) != (north is None) and index not in rows.dropped:
            rows.refuse(index, names[0], _("Give both coordinates, or neither."))
        elif east is not None and north is not None and (east or north):
            _convert(rows, index, names[0], system, east, north)


def _x_points_north(rows: Rows, pairs: Sequence[tuple[float | None, ...]], system: System) -> bool:
    """Surveyors in China and elsewhere call north X; GIS programs call east X. Mostly only one way fits the zone."""
    sample = [(x, y) for x, y in pairs if x and y][:100]
    as_east = sum(system.locate(x, y) is not None for x, y in sample)
    as_north = sum(system.locate(y, x) is not None for x, y in sample)
    if as_east and as_east == as_north and system.is_north_first:
        message = _("X may point east or north in this system. Map the two to easting and northing (--map).")
        rows.stop("x", message)
    return as_north > as_east


def _from_shapes(rows: Rows, system: System) -> None:
    def move(east: float, north: float) -> Point:
        if point := system.locate(east, north):
            return point
        raise ValueError

    outlines, longitudes = rows.values["outline"], list(rows.column("longitude"))
    for index, given in enumerate(outlines):
        if given is None:
            continue
        try:
            shape = map_shape(given, move)
        except ValueError:
            rows.refuse(index, "outline", _outside(system), str(centre(given)))
            continue
        is_point = shape["type"] == "Point"
        outlines[index] = None if is_point else shape
        if is_point or longitudes[index] is None:
            _place(rows, index, tuple(shape["coordinates"]) if is_point else centre(shape))
