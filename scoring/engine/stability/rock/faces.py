"""A jointed section as the planar and wedge methods see it: its toes, and the water in its joints."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoring.engine.stability import lines, probe
from scoring.engine.stability.lines import Point
from scoring.engine.stability.rock.kinematics import Freedom, freedom
from scoring.engine.stability.rock.planar import Bolt
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, JointSet, Plane, Section


class Face(NamedTuple):
    """The ground above one toe: the slope's own, or a bench's. `section` is turned so that it faces left."""

    section: Section
    toe: Point
    crest: Point  # the point of the ground that is steepest from the toe
    plane: Plane

    def run_of(self, gradient: float) -> float:
        """How far into the slope a line from the toe runs, before it leaves the ground."""
        return float(probe.reach(self.section.ground, self.toe, np.array([gradient]))[0])

    def anchors_across(self, gradient: float) -> Iterator[tuple[Point, Bolt]]:
        """The head and the pull of each of the section's anchors that is bonded beneath a plane from the toe."""
        for bar in self.section.anchors:
            above, below = (y - self.toe[1] - gradient * (x - self.toe[0]) for x, y in (bar.head, bar.tip))
            plunge = -_angle(bar.head, bar.tip)
            # Sliding would shorten a bar that is steeper than this, so only one that is stressed pulls.
            is_stretched = plunge + math.degrees(math.atan(gradient)) < 90
            if bar.head[0] < self.toe[0] or not above > 0 > below or not (is_stretched or bar.active):
                continue
            yield bar.head, Bolt(bar.pull(share_beyond=below / (below - above)), plunge, bar.active)


def faces_of(section: Section) -> Iterator[Face]:
    for side in (section, section.mirrored()):
        ground, before = lines.simplified(side.ground), 0.0
        for index, (toe, after) in enumerate(pairwise(ground)):
            if (angle := _angle(toe, after)) > max(before, 0):
                crest = max(ground[index + 1 :], key=lambda point, toe=toe: _angle(toe, point))  # type: ignore[misc]
                yield Face(side, toe, crest, Plane(_angle(toe, crest), section.face_direction or 0.0))
            before = angle


def _angle(start: Point, end: Point) -> float:
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def water_in(joints: JointSet, section: Section) -> float:
    """How full the joints are, from 0 to 1. They are never drier than the ground around them."""
    by_ru = max(layer.ru * layer.unit_weight for layer in section.layers) / WATER_UNIT_WEIGHT
    by_table = (max(y for _, y in section.water_table) - section.lowest) / section.height if section.water_table else 0
    return min(max(joints.water, by_ru, by_table), 1.0)


def steepest_face(section: Section) -> Plane:
    return Plane(section.steepest_angle, section.face_direction or 0.0)


def freedom_of(section: Section) -> Freedom:
    """The stereonet's checks, on the section's steepest face."""
    return freedom(steepest_face(section), section.joints, [joints.friction_angle for joints in section.joints])
