"""A section as it would be after works: drained, cut back, unloaded, anchored, piled or bolted.

Earthworks and supports move the critical slip, so they drop a given one and the search runs afresh.
"""

import math
from dataclasses import replace
from itertools import pairwise

from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, Anchor, Layer, Pile, Section

ANCHOR_DIP = 15.0  # degrees below the horizontal


def drained(section: Section, ru: float) -> Section:
    """Pore pressure nowhere above `ru` times the soil's weight. That ratio takes a water table's place."""
    fullest = ru * max(layer.unit_weight for layer in section.layers) / WATER_UNIT_WEIGHT
    section = replace(section, joints=tuple(replace(each, water=min(each.water, fullest)) for each in section.joints))

    def drier(layer: Layer) -> Layer:
        in_storm = None if layer.storm_ru is None else min(layer.storm_ru, ru)
        usual = ru if section.water_table else min(layer.ru, ru)
        return replace(layer, ru=usual, storm_ru=ru if section.storm_water_table else in_storm)

    layers = tuple(map(drier, section.layers))
    return replace(section, layers=layers, water_table=None, storm_water_table=None, ponded=None)


def wettest_ru(section: Section, of_water_table: float) -> float:
    """The most that a drain could lower. A water table has no ratio of its own."""
    ratios = [ru for layer in section.layers for ru in (layer.ru, layer.storm_ru or 0.0)]
    return max(of_water_table, *ratios) if section.water_table or section.storm_water_table else max(ratios)


def cut_back(section: Section, angle: float) -> Section:
    """No face steeper than `angle`. Toes stay, and the high ends grow to leave room behind the new crest.

    A wall stays, and so does the ground that it stands on: only the ground behind every wall is cut.
    """
    if angle >= section.steepest_angle:
        return section
    gradient = math.tan(math.radians(angle))
    room = section.height * (1 / gradient - math.tan(math.radians(90 - section.steepest_angle)))
    wide = _extended(_extended(section, room).mirrored(), room).mirrored()
    cut = wide
    for _ in range(2):
        cut = replace(cut, ground=_cut_behind_walls(cut, gradient)).mirrored()
    return _excavated(wide, cut.ground)


def unloaded(section: Section, height: float) -> Section:
    """The top taken off, down to `height` above the lowest ground, but no lower than the top of any wall."""
    height = max([height, *(y - section.lowest for wall in section.walls for _, y in wall.outline)])
    if height >= section.height:
        return section
    cap = tuple((section.ground[end][0], section.lowest + height) for end in (0, -1))
    return _excavated(section, lines.envelope(section.ground, cap, min))


def anchored(section: Section, force: float, rows: int) -> Section:
    """`force` per metre run on each side's face, shared by evenly spaced rows of stressed anchors."""
    if not force:
        return section
    for _ in range(2):
        section = replace(section, anchors=section.anchors + _rows(section, force, rows)).mirrored()
    return _searched_afresh(section)


def piled(section: Section, force: float, x: float) -> Section:
    """A row of piles at `x` that holds `force` per metre run, founded below every slip."""
    if not force:
        return section
    return _searched_afresh(replace(section, piles=(*section.piles, Pile(x, section.base_level - 1, force))))


def bolted(section: Section, force: float) -> Section:
    """`force` per metre run more across every joint set, set like the bolts that it has."""
    return replace(section, joints=tuple(replace(each, bolt_force=each.bolt_force + force) for each in section.joints))


def earth_removed(before: Section, after: Section) -> float:
    """Cubic metres per metre run between two ground lines. The first continues level beyond its ends."""
    (left, _), (right, _) = after.ground[0], after.ground[-1]
    old = ((left, before.ground[0][1]), *before.ground, (right, before.ground[-1][1]))
    return _area_under(old) - _area_under(after.ground)


def _cut_behind_walls(section: Section, gradient: float) -> Line:
    if not section.walls:
        return lines.no_steeper(section.ground, gradient)
    back = max(x for wall in section.walls for x, _ in wall.outline)
    behind = ((back, lines.level(section.ground, back)), *(point for point in section.ground if point[0] > back))
    return (*(point for point in section.ground if point[0] <= back), *lines.no_steeper(behind, gradient))


def _area_under(line: Line) -> float:
    return sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(line))


def _rows(section: Section, force: float, rows: int) -> tuple[Anchor, ...]:
    """Anchors for the face left of the highest ground, long enough to be bonded beyond every slip."""
    levels = [y for _, y in section.ground]
    face = section.ground[: levels.index(section.highest) + 1]
    foot = min(y for _, y in face)
    if foot == section.highest:
        return ()
    reach = section.ground[-1][0] - section.ground[0][0] + section.height
    anchors = []
    for row in range(rows):
        y = foot + (row + 0.5) / rows * (section.highest - foot)
        (x0, y0), (x1, y1) = [(a, b) for a, b in pairwise(face) if a[1] < y <= b[1]][-1]
        x = x0 + (x1 - x0) * (y - y0) / (y1 - y0)
        tip = x + reach, y - reach * math.tan(math.radians(ANCHOR_DIP))
        anchors.append(Anchor((x, y), tip, force / rows, active=True))
    return tuple(anchors)


def _extended(section: Section, room: float) -> Section:
    """If its right end is high ground, the section with that end continued level for `room` metres."""
    end, level = section.ground[-1]
    if level == section.lowest:
        return section

    def extend(line: Line) -> Line:
        return (*line, (end + room, line[-1][1])) if end <= line[-1][0] < end + room else line

    return replace(
        section,
        ground=extend(section.ground),
        layers=tuple(replace(layer, top=layer.top and extend(layer.top)) for layer in section.layers),
        water_table=section.water_table and extend(section.water_table),
        storm_water_table=section.storm_water_table and extend(section.storm_water_table),
    )


def _excavated(section: Section, ground: Line) -> Section:
    """The section under a lower ground line. Anchors and piles that are dug away no longer count."""
    lowest = section.lowest
    ground = tuple((x, max(y, lowest)) for x, y in lines.simplified(ground))

    def seeping(water: Line | None) -> Line | None:
        """Water seeps out on the new face, unless it already stood above the ground."""
        return lines.envelope(ground, water, min) if water and not _stands_above(water, section.ground) else water

    anchors = tuple(
        anchor
        for anchor in section.anchors
        if lines.nearest(ground, anchor.head)[0] < lines.nearest(section.ground, anchor.head)[0] + 1e-6
    )
    piles = tuple(pile for pile in section.piles if pile.bottom < lines.level(ground, pile.x))
    return _searched_afresh(
        replace(
            section,
            ground=ground,
            water_table=seeping(section.water_table),
            storm_water_table=seeping(section.storm_water_table),
            anchors=anchors,
            piles=piles,
        )
    )


def _searched_afresh(section: Section) -> Section:
    """Without its given slip. Whoever gave a polyline feared one, so polylines are searched."""
    return replace(section, circle=None, polyline=None, search="noncircular" if section.polyline else section.search)


def _stands_above(water: Line, ground: Line) -> bool:
    middles = [(left + right) / 2 for left, right in pairwise(lines.breaks([ground, water]))]
    return any(lines.level(water, x) > lines.level(ground, x) + 1e-3 for x in middles)
