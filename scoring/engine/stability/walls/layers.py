"""A section with its walls made part of the ground, which is how the search for a slip sees them."""

from dataclasses import replace

from scoring.engine.stability import lines
from scoring.engine.stability.lines import Line
from scoring.engine.stability.section import Layer, Section, Wall
from scoring.engine.stability.walls.outlines import outline_of

# So strong that no critical slip cuts a wall, in kPa.
WALL_COHESION = 1e5


def over_walls(section: Section) -> Section:
    """The ground line raised to run over each wall, wherever a wall stands proud of it."""
    ground = section.ground
    for wall in section.walls:
        ground = lines.simplified(lines.envelope(ground, outline_of(wall.outline).upper, max))
    return replace(section, ground=ground)


def built_in(section: Section) -> Section:
    """Each wall as a layer of its own weight, after the section's layers, with those carried on beneath it."""
    if not section.walls:
        return section
    layers = section.layers
    for wall in sorted(section.walls, key=lambda wall: -min(y for _, y in wall.outline)):
        upper, lower = outline_of(wall.outline)
        beneath = [replace(layer, top=top) for layer in section.layers if (top := _beneath(layer, lower))]
        layers = (*layers, Layer(wall.unit_weight, WALL_COHESION, 0.0, top=upper), *beneath)
    return replace(over_walls(section), layers=layers, walls=())


def retained_side(section: Section, wall: Wall) -> int:
    """1 if the ground is higher on the wall's right, -1 if on its left, and 0 if it retains nothing."""
    left, right = min(wall.outline)[0], max(wall.outline)[0]
    rise = lines.level(section.ground, right + 1e-3) - lines.level(section.ground, left - 1e-3)
    return 0 if abs(rise) < 0.01 else 1 if rise > 0 else -1


def _beneath(layer: Layer, underside: Line) -> Line | None:
    if not layer.top:
        return underside
    left, right = max(layer.top[0][0], underside[0][0]), min(layer.top[-1][0], underside[-1][0])
    if left >= right:
        return None
    return tuple((x, y) for x, y in lines.envelope(underside, layer.top, min) if left <= x <= right)
