"""Reads a section from JSON data, and refuses an impossible one with the reason."""

import math
from dataclasses import MISSING, Field, fields
from functools import cache
from itertools import pairwise
from typing import Any

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability import lines, records
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.section import (
    ANCHOR_KINDS,
    METHOD_NAMES,
    SEARCHES,
    Anchor,
    Circle,
    HoekBrown,
    JointSet,
    Layer,
    Pile,
    Section,
    Surcharge,
    TensionCrack,
    Wall,
)
from scoring.engine.stability.walls.layers import over_walls
from scoring.engine.stability.walls.placement import check_walls

MAX_POINTS = 200
MAX_TOTAL_POINTS = 600
MAX_ITEMS = {"layers": 20, "anchors": 50, "surcharges": 20, "piles": 20, "walls": 5, "joints": 8}
MAX_WIDTH_IN_HEIGHTS = 10_000
RANGES = {
    "unit_weight": (0.001, 35.0),  # lightweight fill can be a layer, and textbook problems have weightless soil
    "cohesion": (0.0, 10_000.0),
    "friction_angle": (0.0, 70.0),
    "ru": (0.0, 1.0),
    "storm_ru": (0.0, 1.0),
    "saturated_unit_weight": (0.001, 35.0),
    "saturated_cohesion": (0.0, 10_000.0),
    "saturated_friction_angle": (0.0, 70.0),
    "unit_weight_sd": (0.0, 35.0),
    "cohesion_sd": (0.0, 10_000.0),
    "friction_angle_sd": (0.0, 70.0),
    "ru_sd": (0.0, 1.0),
    "kh": (0.0, 1.0),
    "force": (0.0, 1e6),
    "pressure": (0.0, 1e5),
    "bond_length": (0.0, 1e3),
    "depth": (0.0, 1e3),
    "water_depth": (0.0, 1e3),
    "radius": (0.01, 1e7),
    "head_force": (0.0, 1e6),
    "pressure_end": (0.0, 1e5),
    "min_depth": (0.0, 1e3),
    "diameter": (0.01, 10.0),
    "spacing": (0.01, 100.0),
    "sigma_ci": (1.0, 1e6),
    "gsi": (0.0, 100.0),
    "mi": (1.0, 50.0),
    "d": (0.0, 1.0),
    "mb": (1e-4, 50.0),
    "s": (0.0, 1.0),
    "a": (0.5, 0.7),
    "face_direction": (0.0, 360.0),
}
RECORDS = {"tension_crack": TensionCrack, "circle": Circle, "hoek_brown": HoekBrown}
LISTS = {"layers": Layer, "anchors": Anchor, "surcharges": Surcharge, "piles": Pile}
ELEMENTS = {"walls": Wall, "joints": JointSet}  # their fields declare their own ranges
CHOICES = {"method": METHOD_NAMES, "search": SEARCHES, "kind": ANCHOR_KINDS}
LONGEST_TEXT = {"material": 100, "source": 300}
CLOSEST_PILES = 2.0  # diameters between centres; for closer piles Ito and Matsui's force grows without limit
IGNORED = ("code", "published")


def parse_section(data: Any) -> Section:
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key not in IGNORED}
    section: Section = _record(Section, data, "")
    _check_ground(section)
    _check_layers(section)
    _check_water(section)
    check_walls(section)
    _check_anchors(over_walls(section))
    _check_surcharges(section)
    _check_piles(section)
    _check_method(section)
    _check_circle(section)
    _check_polyline(section)
    if section.joints and section.face_direction is None:
        raise EngineError(gettext_noop("%(where)s is missing."), where="face_direction")
    return section


def parse_joints(data: object) -> tuple[JointSet, ...]:
    """A slope's joint sets, which are recorded apart from its section."""
    joints: tuple[JointSet, ...] = _value("joints", data, "joints")
    if not joints:
        raise EngineError(gettext_noop("Give at least one joint set."))
    return joints


@cache
def _fields_by_name(kind: type) -> dict[str, Field[object]]:
    return {field.name: field for field in fields(kind)}


def _record(kind: type, data: Any, where: str) -> Any:
    prefix = f"{where}." if where else ""
    known = _fields_by_name(kind)
    data = records.mapping(data, where, known)
    # A layer needs a strength: the two numbers, unless it has Hoek and Brown's.
    also_needed = ("cohesion", "friction_angle") if kind is Layer and data.get("hoek_brown") is None else ()
    values = {}
    for name, field in known.items():
        if data.get(name) is not None:
            values[name] = _value(name, data[name], prefix + name)
        elif field.default is MISSING or name in also_needed:
            raise EngineError(gettext_noop("%(where)s is missing."), where=prefix + name)
    return kind(**values)


def _value(name: str, value: Any, where: str) -> Any:
    if name in ("ground", "top", "water_table", "storm_water_table", "polyline"):
        return _line(value, where)
    if name in ("head", "tip"):
        return records.point(value, where)
    if name in RECORDS:
        return _record(RECORDS[name], value, where)
    if name in LISTS:
        return tuple(_record(LISTS[name], item, at) for at, item in records.items(value, where, MAX_ITEMS[name]))
    if name in ELEMENTS:
        return tuple(
            records.read(ELEMENTS[name], item, at) for at, item in records.items(value, where, MAX_ITEMS[name])
        )
    if name in CHOICES:
        return records.choice(value, where, CHOICES[name])
    if name in LONGEST_TEXT:
        return records.text(value, where, LONGEST_TEXT[name])
    if name in ("active", "ponded"):
        return records.boolean(value, where)
    return records.number(value, where, *RANGES.get(name, records.COORDINATE))


def _line(value: Any, where: str) -> Line:
    points: list[Point] = []
    for at, item in records.items(value, where, MAX_POINTS):
        x, y = records.point(item, at)
        if points and (x, y) == points[-1]:
            continue
        if points and x < points[-1][0]:
            raise EngineError(
                gettext_noop("%(where)s lies left of the point before it. Points run left to right."),
                where=at,
            )
        if len(points) > 1 and x == points[-2][0] and (y - points[-1][1]) * (points[-1][1] - points[-2][1]) < 0:
            raise EngineError(gettext_noop("%(where)s doubles back on a vertical step."), where=at)
        points.append((x, y))
    if len(points) < 2 or points[-1][0] - points[0][0] < 0.001:
        raise EngineError(gettext_noop("%(where)s needs at least two points with different x."), where=where)
    return tuple(points)


def _check_ground(section: Section) -> None:
    width = section.ground[-1][0] - section.ground[0][0]
    if section.height < max(0.01, width / MAX_WIDTH_IN_HEIGHTS):
        raise EngineError(gettext_noop("The ground is level: there is no slope to check."))
    if section.base_level > section.lowest:
        raise EngineError(
            gettext_noop("The firm base, at level %(base)s, is above the lowest ground, at %(lowest)s."),
            base=section.base_level,
            lowest=section.lowest,
        )
    others = [section.water_table, section.storm_water_table, *(layer.top for layer in section.layers)]
    if len(section.ground) + sum(len(line or ()) for line in others) > MAX_TOTAL_POINTS:
        raise EngineError(gettext_noop("A section holds at most %(most)s points."), most=MAX_TOTAL_POINTS)


def _overlaps_ground(section: Section, start: float, end: float) -> bool:
    return start < section.ground[-1][0] and end > section.ground[0][0]


def _check_layers(section: Section) -> None:
    if not section.layers:
        raise EngineError(gettext_noop("A section needs at least one layer."))
    if section.layers[0].top:
        raise EngineError(gettext_noop("The first layer starts at the ground, so it takes no top line."))
    for number, layer in enumerate(section.layers, 1):
        _check_rock_mass(layer, number)
    for number, layer in enumerate(section.layers[1:], 2):
        if not layer.top:
            raise EngineError(gettext_noop("Layer %(number)s needs a top line."), number=number)
        if not _overlaps_ground(section, layer.top[0][0], layer.top[-1][0]):
            raise EngineError(
                gettext_noop("The top of layer %(number)s lies beyond the ends of the ground."), number=number
            )


def _check_rock_mass(layer: Layer, number: int) -> None:
    if not (rock := layer.hoek_brown):
        return
    given = {field.name for field in fields(rock) if getattr(rock, field.name) is not None}
    if given - {"sigma_ci"} not in ({"gsi", "mi", "d"}, {"mb", "s", "a"}):
        raise EngineError(
            gettext_noop("The Hoek–Brown strength of layer %(number)s needs gsi, mi and d, or else mb, s and a."),
            number=number,
        )
    if layer.cohesion or layer.friction_angle or {layer.saturated_cohesion, layer.saturated_friction_angle} != {None}:
        raise EngineError(
            gettext_noop("Layer %(number)s has a Hoek–Brown strength, so it takes no cohesion or friction angle."),
            number=number,
        )


def _check_water(section: Section) -> None:
    water = section.water_table
    if section.ponded and not water:
        raise EngineError(gettext_noop("Ponded water needs a water table, which gives its level."))
    # Ground that the line does not reach would silently count as dry.
    tables = filter(None, (water, section.storm_water_table))
    if not all(lines.covers(table, section.ground[end][0]) for table in tables for end in (0, -1)):
        raise EngineError(
            gettext_noop("The water table must span the ground, from x = %(start)s to x = %(end)s."),
            start=section.ground[0][0],
            end=section.ground[-1][0],
        )
    if crack := section.tension_crack:
        if crack.water_depth > crack.depth:
            raise EngineError(gettext_noop("The water in the tension crack is deeper than the crack."))
        if crack.depth >= section.highest - section.base_level:
            raise EngineError(gettext_noop("The tension crack reaches the firm base."))


def _check_anchors(section: Section) -> None:
    tolerance = max(0.1, 0.02 * section.height)
    for number, anchor in enumerate(section.anchors, 1):
        length = math.dist(anchor.head, anchor.tip)
        # A nail or a sheet is bonded all along, and may be too short ever to reach its full force.
        bonded = 0.0 if anchor.kind in ("nail", "geosynthetic") else anchor.bond_length
        if length < max(0.01, bonded * (1 - 1e-3)):
            raise EngineError(
                gettext_noop("Anchor %(number)s has no length, or is shorter than its bond length."),
                number=number,
            )
        if lines.nearest(section.ground, anchor.head)[0] > tolerance:
            raise EngineError(
                gettext_noop("The head of anchor %(number)s is not on the ground surface."), number=number
            )
        # Beyond its ends the ground is taken as level.
        x = min(max(anchor.tip[0], section.ground[0][0]), section.ground[-1][0])
        if anchor.tip[1] > lines.level(section.ground, x):
            raise EngineError(gettext_noop("The tip of anchor %(number)s is above the ground."), number=number)


def _check_surcharges(section: Section) -> None:
    for number, load in enumerate(section.surcharges, 1):
        if load.end <= load.start or not _overlaps_ground(section, load.start, load.end):
            raise EngineError(
                gettext_noop("Surcharge %(number)s must lie on the ground and end to the right of its start."),
                number=number,
            )


def _check_piles(section: Section) -> None:
    for number, pile in enumerate(section.piles, 1):
        if not lines.covers(section.ground, pile.x) or pile.bottom >= lines.level(section.ground, pile.x):
            raise EngineError(
                gettext_noop("Pile %(number)s must stand within the section and end below the ground."), number=number
            )
        if (pile.diameter is None) != (pile.spacing is None) or (pile.force is None and pile.spacing is None):
            raise EngineError(
                gettext_noop("Pile %(number)s needs a force, or both a diameter and a spacing."), number=number
            )
        if pile.spacing and pile.diameter and pile.spacing < CLOSEST_PILES * pile.diameter:
            raise EngineError(
                gettext_noop("Pile %(number)s is spaced at under two diameters. Give its force instead."), number=number
            )


def _check_method(section: Section) -> None:
    if sum(map(bool, (section.circle, section.polyline, section.search))) > 1:
        raise EngineError(gettext_noop("Give only one of a circle, a polyline and a search."))
    if section.method == "bishop" and (section.polyline or section.search == "noncircular"):
        raise EngineError(gettext_noop("Bishop's method needs a circular slip."))
    if (section.method or "").startswith("transfer") and not section.polyline:
        raise EngineError(gettext_noop("The transfer-coefficient method needs a given polyline."))


def _check_polyline(section: Section) -> None:
    if not (slip := section.polyline):
        return
    if any(a[0] == b[0] for a, b in pairwise(slip)):
        raise EngineError(gettext_noop("The polyline has a vertical part. Give a tension crack instead."))
    near = max(0.01, 0.002 * section.height)
    if any(lines.nearest(section.ground, slip[end])[0] > near for end in (0, -1)):
        raise EngineError(gettext_noop("Both ends of the polyline must lie on the ground."))
    corners = [x for x in lines.breaks([slip, section.ground]) if lines.covers(section.ground, x)]
    middles = [(left + right) / 2 for left, right in pairwise(corners) if right - left > near]
    if not middles or any(lines.level(slip, x) >= lines.level(section.ground, x) for x in middles):
        raise EngineError(gettext_noop("Between its ends the polyline must stay below the ground."))
    if min(y for _, y in slip) < section.base_level - near:
        raise EngineError(gettext_noop("The polyline passes below the firm base."))


def _check_circle(section: Section) -> None:
    if not (circle := section.circle):
        return
    crossings = lines.arc_crossings(section.ground, circle.x, circle.y, circle.radius)
    if not any(b[0] > a[0] for a, b in pairwise(crossings)):
        raise EngineError(gettext_noop("The circle must cut the ground twice, below its centre."))
    dips = crossings[0][0] < circle.x < crossings[-1][0]
    if dips and circle.y - circle.radius < section.base_level - 1e-3 * section.height:
        raise EngineError(gettext_noop("The circle passes below the firm base."))
