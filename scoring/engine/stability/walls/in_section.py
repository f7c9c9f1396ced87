"""A section's walls as three methods of analysis: sliding, overturning and bearing."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from scoring.engine.stability import lines, probe
from scoring.engine.stability.lines import Line, Point
from scoring.engine.stability.method import Analysis, Mechanism
from scoring.engine.stability.section import Section
from scoring.engine.stability.walls.checks import Push, WallResult, check_wall, heel_of, weight_of
from scoring.engine.stability.walls.layers import built_in, over_walls, retained_side
from scoring.engine.stability.walls.outlines import Outline, outline_of
from scoring.engine.stability.walls.trial_wedges import CLEAR, thrusts_on

STRIPS = (np.arange(12) + 0.5) / 12  # the middles of equal strips, as shares of an edge
HEAD_TOLERANCE = 0.2  # metres from a wall, within which an anchor's head bears on it
# A bar gives only the pull that the wall needs of it, so each of these shares is tried.
PULLS = (1.0, 0.75, 0.5, 0.25, 0.0)


class Trial(NamedTuple):
    result: WallResult
    pushes: dict[str, list[Push]]  # by their cause


class CheckedWall(NamedTuple):
    factors: dict[Mechanism, float]
    thrust: float  # horizontal, of soil and water together
    trials: dict[Mechanism, Trial]  # the loading that gave each factor
    heel: Point
    plane_angle: float  # of the worst wedge, in radians

    @property
    def base(self) -> WallResult:
        """As it stands when its base presses hardest."""
        return self.trials[Mechanism.BEARING].result

    @property
    def pressure(self) -> float:
        return _peak(self.base)


@dataclass(frozen=True)
class WallMethod:
    mechanism: Mechanism

    def applies(self, section: Section) -> bool:
        return bool(section.walls)

    def solve(self, section: Section, seismic: bool = False) -> Analysis:
        checked = enumerate(check_walls(section, seismic), 1)
        fos, number = min((wall.factors[self.mechanism], number) for number, wall in checked)
        return Analysis(self.mechanism.value, fos, mechanism=self.mechanism, parts=(number,))


METHODS = tuple(map(WallMethod, (Mechanism.SLIDING, Mechanism.OVERTURNING, Mechanism.BEARING)))


@lru_cache(maxsize=64)
def check_walls(section: Section, seismic: bool = False) -> tuple[CheckedWall, ...]:
    found, whole = [], over_walls(section)
    for index, wall in enumerate(section.walls):
        facing_left = whole.moved((0.0, 0.0), retained_side(section, wall) or 1)
        toe = outline_of(facing_left.walls[index].outline).lower[0]
        found.append(_check(facing_left.moved(toe), index, section.kh if seismic else 0.0))
    return tuple(found)


def _check(section: Section, index: int, kh: float) -> CheckedWall:
    wall = section.walls[index]
    outline = outline_of(wall.outline)
    heel = heel_of(outline)
    # Any other wall is one more load on the ground behind this one.
    ground = built_in(replace(section, walls=section.walls[:index] + section.walls[index + 1 :]))
    thrusts, angle = thrusts_on(ground, outline.lower[1:], wall.wall_friction, kh)
    soil, surcharge = _carried(ground, outline.upper, kh)
    weights = {"wall": [weight_of(*outline, wall.unit_weight, kh)], "soil": soil}
    uplift, bars = _uplift(ground, heel), _anchors(section, outline, heel, angle)

    def trial(pull: float, **loads: list[Push]) -> Trial:
        pulled = [bar._replace(outward=pull * bar.outward, downward=pull * bar.downward) for bar in bars]
        pushes, leans_back = weights | loads | {"anchors": pulled}, len(outline.lower) > 2
        return Trial(
            check_wall([*chain(*pushes.values())], heel, wall.base_friction, wall.base_adhesion, leans_back), pushes
        )

    def pressure(each: Trial) -> float:
        return _peak(each.result)

    pulls = PULLS if bars else (0.0,)
    unloaded = [trial(pull, thrust=thrusts, uplift=uplift) for pull in pulls]
    # A surcharge may be taken away, water may drain, and a thrust may not arise. Each counts only where it harms.
    loaded = (
        min((trial(pull, thrust=thrust, uplift=water, surcharge=load) for pull in pulls), key=pressure)
        for thrust, water, load in product((thrusts, []), (uplift, []), (surcharge, []))
    )
    trials = {
        Mechanism.SLIDING: max(unloaded, key=lambda each: each.result.sliding),
        Mechanism.OVERTURNING: max(unloaded, key=lambda each: each.result.overturning),
        Mechanism.BEARING: max(loaded, key=pressure),
    }
    factors = {
        Mechanism.SLIDING: trials[Mechanism.SLIDING].result.sliding,
        Mechanism.OVERTURNING: trials[Mechanism.OVERTURNING].result.overturning,
        Mechanism.BEARING: wall.bearing_capacity / pressure(trials[Mechanism.BEARING]),
    }
    return CheckedWall(factors, sum(push.outward for push in thrusts), trials, heel, angle)


def _peak(result: WallResult) -> float:
    return max(result.toe_pressure, result.heel_pressure)


def _carried(section: Section, upper: Line, kh: float) -> tuple[list[Push], list[Push]]:
    """The soil that rests on the wall behind its top, and the surcharge there. Soil on the toe may be dug away."""
    soil: list[Push] = []
    surcharge: list[Push] = []
    top = max(range(len(upper)), key=lambda index: (upper[index][1], -index))
    for (x0, y0), (x1, y1) in pairwise(upper[top:]):
        width, xs, ys = (x1 - x0) / len(STRIPS), x0 + (x1 - x0) * STRIPS, y0 + (y1 - y0) * STRIPS
        above = probe.soil_at(section, xs, ys)
        weights, loads = above.overburden * width, probe.surcharge_between(section, xs - width / 2, xs + width / 2)
        soil += map(Push, (kh * weights).tolist(), weights.tolist(), xs.tolist(), (ys + above.depth / 2).tolist())
        surcharge += [Push(0.0, load, x, 0.0) for load, x in zip(loads.tolist(), xs.tolist(), strict=True)]
    return soil, surcharge


def _uplift(section: Section, heel: Point) -> list[Push]:
    xs, ys = heel[0] * STRIPS, heel[1] * STRIPS
    pressures = probe.soil_at(section, xs, ys - CLEAR).pore_pressure / len(STRIPS)
    return list(map(Push, (pressures * heel[1]).tolist(), (-pressures * heel[0]).tolist(), xs.tolist(), ys.tolist()))


def _anchors(section: Section, outline: Outline, heel: Point, angle: float) -> list[Push]:
    """Bars whose heads bear on the wall. Only their bond behind the worst plane holds."""
    pushes, faces = [], (outline.lower[0], *outline.upper)
    for bar in section.anchors:
        head_side, tip_side = (
            (x - heel[0]) * math.sin(angle) - (y - heel[1]) * math.cos(angle) for x, y in (bar.head, bar.tip)
        )
        if lines.nearest(faces, bar.head)[0] > HEAD_TOLERANCE or not head_side < 0 < tip_side:
            continue
        pull = bar.pull(share_beyond=tip_side / (tip_side - head_side)) / math.dist(bar.head, bar.tip)
        pushes.append(Push(pull * (bar.head[0] - bar.tip[0]), pull * (bar.head[1] - bar.tip[1]), *bar.head, holds=True))
    return pushes
