"""Which blocks a face's joints leave free to move: the checks that are made on a stereonet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, NamedTuple

from scoring.engine.stability.rock.orientation import (
    PARALLEL,
    Vector,
    angle_between,
    intersection,
    normal_of,
    trend_and_plunge,
)
from scoring.engine.stability.section import Plane
from scoring.engine.stability.units import FrictionAngle, Range

LATERAL_LIMIT = 20.0  # degrees off the face's dip direction, within which a slab slides or topples

Pair = tuple[int, int]


class Freedom(NamedTuple):
    """Joints are counted from 1."""

    intersections: dict[Pair, tuple[float, float]]  # trend and plunge
    planar: list[int]
    wedge: list[Pair]
    toppling: list[int]


@dataclass(frozen=True)
class KinematicProblem:
    face: Plane
    joints: Annotated[tuple[Plane, ...], Range(1, 50)]
    friction_angle: FrictionAngle
    lateral_limit: Annotated[float, Range(0, 90)] = LATERAL_LIMIT


def freedom(
    face: Plane, joints: Sequence[Plane], friction_angles: Sequence[float], lateral_limit: float = LATERAL_LIMIT
) -> Freedom:
    """Markland's tests for sliding and Goodman's for toppling, of dry joints with friction alone."""
    found = Freedom({}, [], [], [])
    numbered = list(enumerate(zip(joints, friction_angles, strict=True), 1))
    for number, (joint, friction) in numbered:
        if slab_daylights(face, joint, lateral_limit) and joint.dip > friction:
            found.planar.append(number)
        dips_into_face = angle_between(joint.dip_direction, face.dip_direction + 180) <= lateral_limit
        # A vertical joint dips both ways.
        stands_along_face = joint.dip == 90 and angle_between(joint.dip_direction, face.dip_direction) <= lateral_limit
        if (dips_into_face or stands_along_face) and 90 - joint.dip + friction < face.dip:
            found.toppling.append(number)
    for (first, (one, one_friction)), (second, (other, other_friction)) in combinations(numbered, 2):
        if (line := intersection(one, other)) is not None:
            _trend, plunge = found.intersections[first, second] = trend_and_plunge(line)
            if line_daylights(face, line) and plunge > min(one_friction, other_friction):
                found.wedge.append((first, second))
    return found


def slab_daylights(face: Plane, joint: Plane, lateral_limit: float = LATERAL_LIMIT) -> bool:
    """Whether the joint dips out of the face, and less steeply, so that a slab on it has room to slide."""
    return 0 < joint.dip < face.dip and angle_between(joint.dip_direction, face.dip_direction) <= lateral_limit


def line_daylights(face: Plane, line: Vector) -> bool:
    """Whether a line that points downward comes out of the face."""
    return bool(line[2] < -PARALLEL and line @ normal_of(face) > PARALLEL)
