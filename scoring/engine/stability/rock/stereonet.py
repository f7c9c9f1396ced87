"""A face and its joint sets on an equal-angle stereonet of the lower hemisphere, as SVG."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from scoring.engine.errors import gettext_noop
from scoring.engine.stability.lines import Point
from scoring.engine.stability.rock.faces import freedom_of, steepest_face
from scoring.engine.stability.rock.kinematics import LATERAL_LIMIT
from scoring.engine.stability.section import Plane, Section
from scoring.engine.stability.svg import element, stroke, text

RADIUS, CENTRE, WIDTH, LEGEND_ROW = 150, 175, 350, 20
FACE = 'stroke="currentColor" stroke-width="3"'
JOINT = 'stroke="#2f8fe8" stroke-width="1.5"'
FRICTION = 'stroke="currentColor" stroke-dasharray="4 4"'
GRID = 'stroke="currentColor" stroke-opacity="0.2"'
SLIDING, TOPPLING = 'fill="#ee4444" fill-opacity="0.25"', 'fill="#d9a441" fill-opacity="0.4"'


def draw_stereonet(section: Section, translate: Callable[[str], str] = str) -> str:
    """The shaded zones are those of the weakest set. The checks themselves take each set's own friction."""
    face, free = steepest_face(section), freedom_of(section)
    friction = min(joints.friction_angle for joints in section.joints)
    parts = [stroke(_path(_cone(plunge)), GRID) for plunge in (30, 60)]
    parts += [stroke(_path([_at(trend, 0), _at(trend + 180, 0)]), GRID) for trend in (0, 90)]
    parts += [_zone(_sliding_zone(face, friction), SLIDING), _zone(_toppling_zone(face, friction), TOPPLING)]
    parts += [stroke(_path(_cone(0)), 'stroke="currentColor"'), stroke(_path(_cone(friction)), FRICTION)]
    parts += [stroke(_path(_great_circle(face)), FACE), text(CENTRE, CENTRE - RADIUS - 8, "N", "middle")]
    for number, joints in enumerate(section.joints, 1):
        x, y = _at(joints.dip_direction, joints.dip)
        pole_x, pole_y = _at(joints.dip_direction + 180, 90 - joints.dip)
        parts += [stroke(_path(_great_circle(joints)), JOINT), _dot(x, y), text(x + 6, y - 5, f"J{number}")]
        parts += [_square(pole_x, pole_y), text(pole_x + 6, pole_y - 5, f"P{number}")]
    parts += [_ring(*_at(*line)) for line in free.intersections.values()]

    rows = (
        (lambda y: stroke(f"M20 {y}h24", FACE), gettext_noop("Steepest face")),
        (lambda y: stroke(f"M20 {y}h24", JOINT) + _dot(32, y), gettext_noop("Joint set, and its line of dip (J)")),
        (lambda y: _square(32, y), gettext_noop("Its pole: the line at right angles to it (P)")),
        (lambda y: _ring(32, y), gettext_noop("Line in which two sets meet")),
        (lambda y: stroke(f"M20 {y}h24", FRICTION), gettext_noop("Least friction angle")),
        (lambda y: _swatch(y, SLIDING), gettext_noop("A line here can slide")),
        (lambda y: _swatch(y, TOPPLING), gettext_noop("A set whose pole is here can topple")),
    )
    for row, (symbol, words) in enumerate(rows):
        level = WIDTH + row * LEGEND_ROW
        parts += [symbol(level), text(52, level + 4, translate(words))]
    return element(translate(gettext_noop("Stereonet")), WIDTH, WIDTH + len(rows) * LEGEND_ROW, parts)


def _at(trend: float, plunge: float) -> Point:
    out = RADIUS * math.tan(math.radians(90 - plunge) / 2)
    return CENTRE + out * math.sin(math.radians(trend)), CENTRE - out * math.cos(math.radians(trend))


def _cone(plunge: float) -> list[Point]:
    return [_at(trend, plunge) for trend in range(0, 361, 4)]


def _apparent_dip(plane: Plane, aside: float) -> float:
    """Seen `aside` degrees off its dip direction."""
    dip = math.radians(plane.dip)
    return math.degrees(math.atan2(math.sin(dip) * math.cos(math.radians(aside)), math.cos(dip)))


def _great_circle(plane: Plane) -> list[Point]:
    # Stepping by rake, the angle within the plane, keeps the points even on a steep one too.
    dip, rakes = math.radians(plane.dip), np.radians(np.arange(-90, 91, 3))
    asides = np.degrees(np.arctan2(np.sin(rakes), np.cos(rakes) * math.cos(dip)))
    plunges = np.degrees(np.arcsin(np.cos(rakes) * math.sin(dip)))
    return list(map(_at, plane.dip_direction + asides, plunges))


def _sliding_zone(face: Plane, friction: float) -> list[Point]:
    """Lines that are steeper than the friction angle, and come out of the face."""
    asides = [aside for aside in range(-90, 91) if _apparent_dip(face, aside) > friction]
    inner = [_at(face.dip_direction + aside, _apparent_dip(face, aside)) for aside in asides]
    return inner + [_at(face.dip_direction + aside, friction) for aside in reversed(asides)]


def _toppling_zone(face: Plane, friction: float) -> list[Point]:
    trends = face.dip_direction + np.linspace(-LATERAL_LIMIT, LATERAL_LIMIT, 11)
    inner = [_at(trend, max(face.dip - friction, 0)) for trend in trends]
    return inner + [_at(trend, 0) for trend in trends[::-1]]


def _path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _zone(points: list[Point], style: str) -> str:
    return f'<path d="{_path(points)}Z" {style}/>' if points else ""


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="#2f8fe8"/>'


def _ring(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="none" stroke="currentColor" stroke-width="1.5"/>'


def _square(x: float, y: float) -> str:
    return f'<path d="M{x - 3.5:.1f} {y - 3.5:.1f}h7v7h-7Z"/>'


def _swatch(y: float, style: str) -> str:
    return f'<path d="M20 {y - 6}h24v12h-24Z" {style}/>'
