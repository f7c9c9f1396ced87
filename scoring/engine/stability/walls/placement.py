"""Refuses a wall that cannot stand where a section puts it."""

from itertools import combinations, pairwise

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line
from scoring.engine.stability.section import Section
from scoring.engine.stability.walls.checks import heel_of
from scoring.engine.stability.walls.layers import retained_side
from scoring.engine.stability.walls.outlines import Outline, outline_of

NEAR = 0.01  # metres


def check_walls(section: Section) -> None:
    outlines = [outline_of(wall.outline) for wall in section.walls]
    for number, (wall, outline) in enumerate(zip(section.walls, outlines, strict=True), 1):
        (left, _), (right, _) = outline.lower[0], outline.lower[-1]
        if not section.ground[0][0] + NEAR < left < right < section.ground[-1][0] - NEAR:
            raise EngineError(gettext_noop("The ground must run past both sides of wall %(number)s."), number=number)
        if not (side := retained_side(section, wall)):
            message = gettext_noop("Wall %(number)s retains nothing: the ground is level across it.")
            raise EngineError(message, number=number)
        heel_of(outline_of([(side * x, y) for x, y in wall.outline]))
        if _rises_above(outline.lower, section.ground):
            message = gettext_noop("Wall %(number)s must rest on the ground or in it, with no air beneath.")
            raise EngineError(message, number=number)
        if _is_cut(section, outline):
            message = gettext_noop("The given slip cuts through wall %(number)s. It must pass beneath.")
            raise EngineError(message, number=number)
    for one, other in combinations(outlines, 2):
        if _rises_above(one.upper, other.lower) and _rises_above(other.upper, one.lower):
            raise EngineError(gettext_noop("Two walls overlap."))


def _rises_above(line: Line, other: Line) -> bool:
    """Anywhere that both of them run."""
    places = (
        left + share * (right - left) for left, right in pairwise(lines.breaks([line, other])) for share in (0.01, 0.99)
    )
    return any(lines.covers(other, x) and lines.level(line, x) > lines.level(other, x) + NEAR for x in places)


def _is_cut(section: Section, outline: Outline) -> bool:
    if circle := section.circle:
        # A wall's edges cross a circle that is a little smaller only if the slip does more than touch a corner.
        ring = (*outline.lower, *outline.upper[::-1], outline.lower[0])
        return bool(lines.arc_crossings(ring, circle.x, circle.y, circle.radius - NEAR))
    slip = section.polyline
    return bool(slip and _rises_above(slip, outline.lower) and _rises_above(outline.upper, slip))
