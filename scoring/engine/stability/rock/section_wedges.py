"""Wedge sliding in a jointed section: from every toe, on every pair of sets whose line comes out of the face there.

The wedge is as high as that line runs within the ground, and is filled out to the steepest face and a level top.
"""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from scoring.engine.errors import EngineError
from scoring.engine.stability import probe
from scoring.engine.stability.method import Analysis, Mechanism
from scoring.engine.stability.rock.faces import Face, faces_of, water_in
from scoring.engine.stability.rock.kinematics import line_daylights
from scoring.engine.stability.rock.orientation import direction, intersection
from scoring.engine.stability.rock.wedge import Joint, Load, WedgeBolt, WedgeProblem, resolve, wedge_shape
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, JointSet, Section

NAME = "wedge"
WATER_STEPS = 20  # from dry to full


def applies(section: Section) -> bool:
    return len(section.joints) > 1


def solve(section: Section, seismic: bool = False) -> Analysis:
    """The factor is infinite if no wedge is free."""
    found = (
        (_factor(face, (one, other), section.kh if seismic else 0.0), (first, second))
        for face in faces_of(section)
        for (first, one), (second, other) in combinations(enumerate(section.joints, 1), 2)
    )
    fos, parts = min(found, default=(math.inf, ()))
    return Analysis(NAME, fos, mechanism=Mechanism.WEDGE, parts=parts)


def _factor(face: Face, sets: tuple[JointSet, JointSet], kh: float) -> float:
    section, (toe_x, toe_y), line = face.section, face.toe, intersection(*sets)
    if line is None or not line_daylights(face.plane, line):
        return math.inf
    gradient = float(-line[2] / (line @ direction(face.plane.dip_direction, 0)))
    if (run := face.run_of(gradient)) < 1e-3:
        return math.inf
    middle = probe.soil_at(section, np.array([toe_x + run / 2]), np.array([toe_y + gradient * run / 2]))
    unit_weight, height = float(middle.overburden[0] / max(middle.depth[0], 1e-12)), gradient * run
    joints = tuple(Joint(each.dip, each.dip_direction, each.cohesion, each.friction_angle) for each in sets)
    dry = WedgeProblem(joints, face.plane, height, unit_weight, kh=kh)
    try:
        shape = wedge_shape(dry)
    except EngineError:
        # One set strikes along the face, so the wedge has no end. That is a slab, which the planar method checks.
        return math.inf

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
    factors, _touches = resolve(dry, shape, WATER_UNIT_WEIGHT * shape.filled_head * fillings)
    return float(factors.min())
