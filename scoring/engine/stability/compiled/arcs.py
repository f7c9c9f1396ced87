"""The geometry of trial circles.

A trial is an exit and an entry, both as distances along the ground, and a bulge from 0 (the chord) to 1
(as deep as the floor and a vertical entry allow).
"""

import math

from scoring.engine.stability.compiled.options import Floats, internal

Arc = tuple[float, float, float, float, float, float, float]  # centre x, y, radius; exit x, y; end x, y
Trial = tuple[float, float, float, float]  # factor, exit, entry, bulge
Floor = tuple[float, float, float]  # the firm base's level; a layer's top, as its level at x = 0 and its gradient

NARROWEST = 1e-6  # metres; across less, rounding outweighs the soil
FLATTEST = 2e-3  # the bulge that stands for a plane


@internal
def span_below(intercept: float, gradient: float, x: float, y: float, radius: float) -> tuple[float, float]:
    """The x range over which a circle's lower half is below a line. It is empty if it ends before it starts."""
    above = intercept + gradient * x - y
    steepness = 1 + gradient * gradient
    squared = radius * radius * steepness - above * above
    if squared <= 0:
        return (-math.inf, math.inf) if above > 0 else (math.inf, math.inf)
    root = math.sqrt(squared)
    left, right = (-above * gradient - root) / steepness, (-above * gradient + root) / steepness
    return (
        x + left if above + gradient * left < 0 else -math.inf,
        x + right if above + gradient * right < 0 else math.inf,
    )


@internal
def half_tangent(sine: float) -> float:
    return sine / (1 + math.sqrt(max(1 - sine * sine, 0.0)))


@internal
def point_on_arc(arc: Arc, t: float) -> tuple[float, float, float, float, float]:
    """x, y, sin α, cos α and dx/dt where tan(α/2) is `t`, which is smooth at a vertical entry."""
    scale = 1 / (1 + t * t)
    sine, cosine = 2 * t * scale, (1 - t * t) * scale
    return arc[0] + arc[2] * sine, arc[1] - arc[2] * cosine, sine, cosine, 2 * arc[2] * cosine * scale


@internal
def on_ground(ground: Floats, distance: float) -> tuple[float, float]:
    distance = min(max(distance, 0.0), ground[-1, 0])
    after = 1
    while ground[after, 0] < distance:
        after += 1
    back = (ground[after, 0] - distance) / (ground[after, 0] - ground[after - 1, 0])
    return (
        ground[after, 1] - back * (ground[after, 1] - ground[after - 1, 1]),
        ground[after, 2] - back * (ground[after, 2] - ground[after - 1, 2]),
    )


@internal
def _touching(first: float, last: float, chord: float, run: float) -> float:
    """For the arc that touches a line. Its ends are `first` and `last` above the line, and `run` apart along it."""
    return (first + last + 2 * math.sqrt(first * last)) / (chord + run) if min(first, last) >= 0 else 0.0


@internal
def trial_arc(ground: Floats, crack_depth: float, floor: Floor, exit: float, entry: float, bulge: float) -> Arc:
    """The arc of a trial slip that stays above both lines of `floor`. Its radius is 0 if there is none."""
    x0, y0 = on_ground(ground, exit)
    x1, y1 = on_ground(ground, entry)
    y1 -= crack_depth
    dx, dy = x1 - x0, y1 - y0
    base, level, gradient = floor
    if dx < NARROWEST:
        return 0.0, 0.0, 0.0, x0, y0, x1, y1
    chord = math.sqrt(dx * dx + dy * dy)
    # Each is the tangent of a quarter of the angle that the arc subtends.
    upright = dx / (chord + abs(dy))
    touching = _touching(y0 - base, y1 - base, chord, dx)
    if level > base or gradient:
        cosine = 1 / math.sqrt(1 + gradient * gradient)
        first, last = (y0 - level - gradient * x0) * cosine, (y1 - level - gradient * x1) * cosine
        touching = min(touching, _touching(first, last, chord, abs(dx + gradient * dy) * cosine))
    # Folding makes both limits smooth turning points, so the descent needs no bounds.
    folded = 2 * bulge / (1 + bulge * bulge)
    t = min(upright, touching) * max(folded * folded, FLATTEST)
    if t < 1e-7:
        return 0.0, 0.0, 0.0, x0, y0, x1, y1
    offset = (1 - t * t) / (4 * t)
    return (
        (x0 + x1) / 2 - dy * offset,
        (y0 + y1) / 2 + dx * offset,
        chord * (1 + t * t) / (4 * t),
        x0,
        y0,
        x1,
        y1,
    )
