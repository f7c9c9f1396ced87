"""Wedge sliding in a jointed section: from every toe, on every pair of sets whose line comes out of the face there.

The wedge is as high as that line runs within the ground, and is filled out to the steepest face and a level top.
"""

import math
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scoring.engine.errors import EngineError
from scoring.engine.stability import probe
from scoring.engine.stability.method import Analysis, Mechanism
from scoring.engine.stability.rock.faces import Face, faces_of, water_in
from scoring.engine.stability.rock.kinematics import line_daylights
from scoring.engine.stability.rock.orientation import Vector, direction, intersection
from scoring.engine.stability.rock.wedge import (
    Joint,
    Load,
    Resolved,
    Shape,
    WedgeBolt,
    WedgeProblem,
    resolve,
    wedge_shape,
)
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, JointSet, Section

NAME = "wedge"
WATER_STEPS = 20  # from dry to full


class WorstWedge(NamedTuple):
    fos: float
    numbers: tuple[int, int]  # of its joint sets
    problem: WedgeProblem
    shape: Shape
    pressures: Vector  # of the water on each joint

    @property
    def resolved(self) -> Resolved:
        return resolve(self.problem, self.shape, self.pressures[None])


def applies(section: Section) -> bool:
    return len(section.joints) > 1


def solve(section: Section, seismic: bool = False) -> Analysis:
    """The factor is infinite if no wedge is free."""
    worst = worst_wedge(section, seismic)
    fos, parts = (worst.fos, worst.numbers) if worst else (math.inf, ())
    return Analysis(NAME, fos, mechanism=Mechanism.WEDGE, parts=parts)


def worst_wedge(section: Section, seismic: bool) -> WorstWedge | None:
    found = (
        _worst_from(face, (one, other), (first, second), section.kh if seismic else 0.0)
        for face in faces_of(section)
        for (first, one), (second, other) in combinations(enumerate(section.joints, 1), 2)
    )
    return min(filter(None, found), key=lambda each: (each.fos, each.numbers), default=None)


def _worst_from(face: Face, sets: tuple[JointSet, JointSet], numbers: tuple[int, int], kh: float) -> WorstWedge | None:
    section, (toe_x, toe_y), line = face.section, face.toe, intersection(*sets)
    if line is None or not line_daylights(face.plane, line):
        return None
    gradient = float(-line[2] / (line @ direction(face.plane.dip_direction, 0)))
    if (run := face.run_of(gradient)) < 1e-3:
        return None
    middle = probe.soil_at(section, np.array([toe_x + run / 2]), np.array([toe_y + gradient * run / 2]))
    unit_weight, height = float(middle.overburden[0] / max(middle.depth[0], 1e-12)), gradient * run
    joints = tuple(Joint(each.dip, each.dip_direction, each.cohesion, each.friction_angle) for each in sets)
    dry = WedgeProblem(joints, face.plane, height, unit_weight, kh=kh)
    try:
        shape = wedge_shape(dry)
    except EngineError:
        # One set strikes along the face, so the wedge has no end. That is a slab, which the planar method checks.
        return None

    behind = min(face.crest[0] - toe_x, run * 0.999)
    load = probe.surcharge_between(section, np.array(toe_x + behind), np.array(toe_x + run)) / (run - behind)
    # Only bolts that cross both sets hold a wedge. Its face is a triangle, as wide at the crest as the wedge.
    bolts = min(sets, key=lambda each: each.bolt_force)
    force = bolts.bolt_force * min(height / section.height, 1) * shape.width / 2
    into_face = face.plane.dip_direction + 180
    # A row of anchors holds it over the face's width at that level.
    anchors = (
        WedgeBolt(bolt.force * shape.width * (y - toe_y) / height, into_face, bolt.plunge, bolt.active)
        for (x, y), bolt in face.anchors_across(gradient)
        if x <= face.crest[0] and y - toe_y <= height
    )
    dry = replace(
        dry,
        forces=(Load(float(load) * 3 * shape.volume / height, 0.0, 90.0),),
        bolts=(WedgeBolt(force, into_face, bolts.bolt_plunge, bolts.bolts_active), *anchors),
    )
    # Water on one joint can press the wedge harder onto the other, so it may be worst while the joints are filling.
    one, other = (np.arange(math.ceil(water_in(each, section) * WATER_STEPS - 1e-9) + 1) / WATER_STEPS for each in sets)
    fillings = np.stack(np.meshgrid(one, other), axis=-1).reshape(-1, 2)
    pressures = WATER_UNIT_WEIGHT * shape.filled_head * fillings
    factors = resolve(dry, shape, pressures).fos
    return WorstWedge(float(factors.min()), numbers, dry, shape, pressures[factors.argmin()])
