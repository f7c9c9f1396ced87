"""A section as SVG: layers, water, loads, supports and the critical slip, at true scale.

Lines and text take the page's text colour and fills are translucent, so one drawing suits a light or a
dark page. Everything that a colour marks also has a number, a dash pattern or a word.
"""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

from scoring.engine.errors import gettext_noop
from scoring.engine.stability import lines
from scoring.engine.stability.cells import bands
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.method import Analysis, Slip
from scoring.engine.stability.section import Layer, Section
from scoring.engine.stability.svg import element, stroke, text
from scoring.engine.stability.walls.layers import over_walls

WIDTH, TALLEST = 720, 380
NEARLY_LEVEL = 0.1  # of the steepest face's angle
LEFT, RIGHT, TOP, BELOW, LEGEND_ROW = 52, 20, 44, 40, 20
SOILS = ("#d9a441", "#7fa65a", "#b5703c", "#8f86c9", "#5aa6a0", "#c97b9c")
WATER = 'stroke="#2f8fe8" stroke-width="2" stroke-dasharray="7 4"'
STORM_WATER = 'stroke="#2f8fe8" stroke-width="1.5" stroke-dasharray="2 4"'
SLIP = 'stroke="#ee4444" stroke-width="2.5"'
ANCHOR = 'stroke="currentColor" stroke-width="1.5" stroke-dasharray="9 3 2 3"'
WALL_FILL = "#9aa0a6"
WALL_KEY = f'stroke="{WALL_FILL}" stroke-width="12"'
PILE = 'stroke="currentColor" stroke-width="5" stroke-opacity="0.7"'
POND = 'stroke="#2f8fe8" stroke-width="10" stroke-opacity="0.25"'
BASE = 'stroke="currentColor" stroke-width="3" stroke-dasharray="2 3"'


def _sloping(section: Section) -> list[float]:
    """The x of both ends of each sloping part. Ground that runs out nearly level on either side is not one."""
    parts = list(pairwise(section.ground))

    def slopes(start: Point, end: Point) -> bool:
        angle = math.degrees(math.atan2(abs(end[1] - start[1]), end[0] - start[0]))
        return angle > (NEARLY_LEVEL * section.steepest_angle if (start, end) in (parts[0], parts[-1]) else 0)

    return [x for part in parts if slopes(*part) for x, _ in part]


def _levels_between(line: Line, left: float, right: float) -> list[float]:
    inner = [y for x, y in line if left <= x <= right]
    return inner + [lines.level(line, x) for x in (left, right) if line and lines.covers(line, x)]


class Frame:
    """The part of the section that is shown, and how its metres become pixels."""

    def __init__(self, section: Section, slip: Slip | None) -> None:
        ground, height = section.ground, section.height
        xs = _sloping(section)
        xs += [bar.tip[0] for bar in section.anchors]
        xs += [x for load in section.surcharges for x in (load.start, load.end)]
        ys = [section.lowest, *(bar.tip[1] for bar in section.anchors), *(y for _, y in _arc(slip))]
        xs += [x for x, _ in _arc(slip)] + [pile.x for pile in section.piles]
        ys += [pile.bottom for pile in section.piles]
        xs += [x for wall in section.walls for x, _ in wall.outline]
        ys += [y for wall in section.walls for _, y in wall.outline]
        tops = [y for layer in section.layers for y in _levels_between(layer.top or (), min(xs), max(xs))]
        self.bottom = max(section.base_level, min(ys + tops) - 0.5 * height)
        self.top = max(y for _, y in ground + (section.water_table or ()))
        # Level ground far from the slope is cropped, to no less than fills the picture.
        inner = WIDTH - LEFT - RIGHT
        margin = max(0.7 * height, ((self.top - self.bottom) * inner / TALLEST - max(xs) + min(xs)) / 2)
        self.left, self.right = max(ground[0][0], min(xs) - margin), min(ground[-1][0], max(xs) + margin)
        self.scale = min(inner / (self.right - self.left), TALLEST / (self.top - self.bottom))
        self.foot = self.at((0, self.bottom))[1]

    def at(self, point: Point) -> Point:
        return LEFT + (point[0] - self.left) * self.scale, TOP + (self.top - point[1]) * self.scale

    @property
    def placement(self) -> dict[str, float]:
        """For a page that lays its own marks over the drawing: `left` and `top`, in metres, are at `x` and `y`."""
        sides = {"left": self.left, "right": self.right, "top": self.top, "bottom": self.bottom}
        return {name: float(value) for name, value in (sides | {"x": LEFT, "y": TOP, "scale": self.scale}).items()}

    def path(self, points: Iterable[Point]) -> str:
        return "M" + "L".join("{:.1f} {:.1f}".format(*self.at(point)) for point in points)

    def cropped(self, line: Line) -> Line:
        inner = [point for point in line if self.left <= point[0] <= self.right]
        first, last = ((x, lines.level(line, x)) for x in (self.left, self.right))
        points = [first] * (line[0][0] < self.left) + inner + [last] * (line[-1][0] > self.right)
        return tuple((x, max(y, self.bottom)) for x, y in points)


def draw(
    section: Section, analysis: Analysis | None = None, title: str = "", translate: Callable[[str], str] = str
) -> str:
    """The SVG element. `translate` turns the legend's English into the reader's language."""
    section = over_walls(section)
    frame = Frame(section, analysis.slip if analysis else None)
    parts = _soils(section, frame) + _axes(frame) + _loads(section, frame) + _walls(section, frame)
    parts.append(stroke(frame.path(frame.cropped(section.ground)), 'stroke="currentColor" stroke-width="2"'))
    keys = [(WALL_KEY, translate(gettext_noop("Wall")))] if section.walls else []
    if frame.bottom == section.base_level:
        parts.append(stroke(frame.path([(frame.left, frame.bottom), (frame.right, frame.bottom)]), BASE))
        keys.append((BASE, translate(gettext_noop("Firm base"))))
    for water, style, name in (
        (section.water_table, WATER, gettext_noop("Water table")),
        (section.storm_water_table, STORM_WATER, gettext_noop("Water table in a storm")),
    ):
        if water:
            floor = ((frame.left, frame.bottom), (frame.right, frame.bottom))
            parts.append(stroke(frame.path(lines.envelope(floor, water, max)), style))
            keys.append((style, translate(name)))
    if pond := _pond(section, frame):
        parts.append(f'<path d="{pond}" fill="#2f8fe8" fill-opacity="0.25" class="pond"/>')
        keys.append((POND, translate(gettext_noop("Ponded water"))))
    if section.piles:
        for pile in section.piles:
            ends = [(pile.x, lines.level(section.ground, pile.x)), (pile.x, max(pile.bottom, frame.bottom))]
            parts.append(stroke(frame.path(ends), PILE + ' class="pile"'))
        keys.append((PILE, translate(gettext_noop("Piles"))))
    if section.anchors:
        parts += [stroke(frame.path(_within(frame, bar.head, bar.tip)), ANCHOR) for bar in section.anchors]
        keys.append((ANCHOR, translate(gettext_noop("Anchor"))))
    if analysis and (arc := _arc(analysis.slip)):
        parts.append(stroke(frame.path(arc), SLIP + ' class="slip"'))
        # Rounded down, so that a factor just short of a limit never reads as meeting it.
        keys.append(
            (
                SLIP,
                f"{translate(_slip_name(section, analysis))}, F = {math.floor(analysis.fos * 1000 + 1e-9) / 1000:.3f}",
            )
        )
    legend, height = _legend(section, keys, frame.foot + BELOW)
    return element(title or translate(gettext_noop("Cross-section")), WIDTH, height, parts + legend)


def _slip_name(section: Section, analysis: Analysis) -> str:
    if analysis.slip and analysis.slip.circle:
        return gettext_noop("Given circle") if section.circle else gettext_noop("Critical circle")
    return gettext_noop("Given slip") if section.polyline else gettext_noop("Critical slip")


def _pond(section: Section, frame: Frame) -> str:
    """The outline of the water that stands on the ground."""
    if not section.ponded or not section.water_table:
        return ""
    ground = frame.cropped(section.ground)
    return frame.path([*lines.envelope(ground, section.water_table, max), *ground[::-1]]) + "Z"


def _fill(path: str, layer: int) -> str:
    return f'<path d="{path}" fill="{SOILS[layer % len(SOILS)]}" fill-opacity="0.45"/>'


def _arc(slip: Slip | None) -> list[Point]:
    """Points along the slip, from its exit up to the ground at its entry."""
    if slip is None:
        return []
    return [*slip.points(), (slip.entry[0], slip.entry[1] + slip.crack_depth)]


def _within(frame: Frame, head: Point, tip: Point) -> list[Point]:
    """The part of a bar that is in the picture."""
    share = 1.0
    for axis, limit in ((0, frame.left), (0, frame.right), (1, frame.bottom)):
        if (head[axis] - limit) * (tip[axis] - limit) < 0:
            share = min(share, (limit - head[axis]) / (tip[axis] - head[axis]))
    return [head, (head[0] + share * (tip[0] - head[0]), head[1] + share * (tip[1] - head[1]))]


def _soils(section: Section, frame: Frame) -> list[str]:
    """Each layer's fill and top line, with its number where it has most room."""
    floor = ((frame.left, frame.bottom), (frame.right, frame.bottom))
    edges = lines.breaks([floor, section.ground, *(layer.top for layer in section.layers if layer.top)])
    shapes = [""] * len(section.layers)
    roomiest: dict[int, tuple[float, Point]] = {}
    boundaries = ""
    for left, right in pairwise(edges):
        middle = (left + right) / 2
        found = bands(section, middle)
        levels = [[max(a + b * x, frame.bottom) for x in (left, right)] for (a, b), _ in found]
        for depth, ((_, index), top, bottom) in enumerate(
            zip(found, levels, [*levels[1:], [frame.bottom] * 2], strict=True)
        ):
            upper = [(left, top[0]), (right, top[1])]
            shapes[index] += frame.path([*upper, (right, bottom[1]), (left, bottom[0])]) + "Z"
            boundaries += frame.path(upper) if depth else ""
            area = (sum(top) - sum(bottom)) * (right - left)
            if area > roomiest.get(index, (0.0,))[0]:
                roomiest[index] = area, (middle, (sum(top) + sum(bottom)) / 4)
    parts = [_fill(shape, index) for index, shape in enumerate(shapes) if shape]
    if boundaries:
        parts.append(stroke(boundaries, 'stroke="currentColor" stroke-opacity="0.5"'))
    for index, (_, place) in roomiest.items() if len(section.layers) > 1 else ():
        x, y = frame.at(place)
        parts.append(text(x, y + 4, f"({index + 1})", "middle"))
    return parts


def _walls(section: Section, frame: Frame) -> list[str]:
    return [
        f'<path class="wall" d="{frame.path(wall.outline)}Z" fill="{WALL_FILL}" stroke="currentColor"/>'
        for wall in section.walls
    ]


def _loads(section: Section, frame: Frame) -> list[str]:
    parts = []
    for load in section.surcharges:
        start, end = max(load.start, frame.left), min(load.end, frame.right)
        count = max(round((end - start) * frame.scale / 16), 1)
        places = [start + (end - start) * step / count for step in range(count + 1)]
        tips = [frame.at((x, lines.level(section.ground, x))) for x in places]
        arrows = "".join(f"M{x:.1f} {y - 18:.1f}v17m-3 -6l3 6l3 -6" for x, y in tips)
        parts.append(stroke(arrows, 'stroke="currentColor"'))
        middle, top = (tips[0][0] + tips[-1][0]) / 2, min(y for _, y in tips)
        ramp = "" if load.last_pressure == load.pressure else f" → {load.last_pressure:g}"
        parts.append(text(middle, top - 24, f"{load.pressure:g}{ramp} kPa", "middle"))
    return parts


def _axes(frame: Frame) -> list[str]:
    least = 60 / frame.scale
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)

    def ticks(low: float, high: float, step: float) -> list[float]:
        return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]

    parts, marks = [text(LEFT - 8, TOP - 22, "m", "end")], ""
    for value in ticks(frame.left, frame.right, step):
        x = frame.at((value, 0))[0]
        marks += f"M{x:.1f} {frame.foot:.1f}v6"
        parts.append(text(x, frame.foot + 20, f"{value:.10g}", "middle"))
    for value in ticks(frame.bottom, frame.top, step / 2):
        y = frame.at((0, value))[1]
        marks += f"M{LEFT} {y:.1f}h-5"
        parts.append(text(LEFT - 8, y + 4, f"{value:.10g}", "end"))
    return [*parts, stroke(f"M{LEFT} {TOP}V{frame.foot:.1f}{marks}", 'stroke="currentColor" stroke-opacity="0.5"')]


def _strength(layer: Layer) -> str:
    if not (rock := layer.hoek_brown):
        return f"c {layer.cohesion:.5g} kPa, φ {layer.friction_angle:.3g}°"
    mass = f"mb {rock.mb:.3g}" if rock.gsi is None else f"GSI {rock.gsi:g}"
    return f"σci {rock.sigma_ci / 1000:.4g} MPa, {mass}"


def _legend(section: Section, keys: list[tuple[str, str]], top: float) -> tuple[list[str], float]:
    """Soils in a left column and lines in a right one. Returns the picture's height too."""
    parts = []
    for row, layer in enumerate(section.layers):
        y = top + row * LEGEND_ROW
        soil = f"γ {layer.unit_weight:.4g} kN/m³, {_strength(layer)}"
        parts.append(_fill(f"M{LEFT} {y:.1f}h22v13h-22Z", row))
        parts.append(text(LEFT + 30, y + 11, f"({row + 1}) {soil}" + (f", ru {layer.ru:.3g}" if layer.ru else "")))
    for row, (style, words) in enumerate(keys):
        y = top + row * LEGEND_ROW
        parts += [stroke(f"M450 {y + 7:.1f}h28", style), text(486, y + 11, words)]
    return parts, top + max(len(section.layers), len(keys)) * LEGEND_ROW + 4
