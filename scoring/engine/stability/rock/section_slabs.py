"""Planar sliding in a jointed section: from every toe, on every set that comes out of the face there."""

import math
from typing import NamedTuple

import numpy as np

from scoring.engine.stability import probe
from scoring.engine.stability.method import Analysis, Mechanism
from scoring.engine.stability.rock.faces import Face, faces_of, water_in
from scoring.engine.stability.rock.kinematics import slab_daylights
from scoring.engine.stability.rock.planar import Bolt, Slab, slab_fos
from scoring.engine.stability.section import WATER_UNIT_WEIGHT, JointSet, Section

NAME = "planar"
CRACKS = 60  # places at which a tension crack is tried


class WorstSlab(NamedTuple):
    fos: float
    number: int  # of its joint set
    toe_level: float
    slab: Slab
    bolts: tuple[Bolt, ...]


def applies(section: Section) -> bool:
    return bool(section.joints)


def solve(section: Section, seismic: bool = False) -> Analysis:
    """The factor is infinite if no slab is free."""
    worst = worst_slab(section, seismic)
    fos, parts = (worst.fos, (worst.number,)) if worst else (math.inf, ())
    return Analysis(NAME, fos, mechanism=Mechanism.PLANAR, parts=parts)


def worst_slab(section: Section, seismic: bool) -> WorstSlab | None:
    found = (
        _worst_from(face, joints, number, section.kh if seismic else 0.0)
        for face in faces_of(section)
        for number, joints in enumerate(section.joints, 1)
        if slab_daylights(face.plane, joints)
    )
    return min(filter(None, found), key=lambda each: (each.fos, each.number), default=None)


def _worst_from(face: Face, joints: JointSet, number: int, kh: float) -> WorstSlab | None:
    """With no crack, or with one anywhere behind the crest."""
    section, (toe_x, toe_y), dip = face.section, face.toe, math.radians(joints.dip)
    gradient = math.tan(dip)
    if (run := face.run_of(gradient)) < 1e-3:
        return None
    corners = [x - toe_x for x, _ in section.ground if 0 < x - toe_x < run]
    edges = np.unique([*np.linspace(0, run, CRACKS + 1), *corners])
    middles, ends = (edges[1:] + edges[:-1]) / 2, edges[1:]
    weight = np.cumsum(probe.soil_at(section, toe_x + middles, toe_y + gradient * middles).overburden * np.diff(edges))
    crack_depth = probe.soil_at(section, toe_x + ends, toe_y + gradient * ends).depth
    load = probe.surcharge_between(section, np.array(toe_x), toe_x + ends)
    length, water = ends / math.cos(dip), water_in(joints, section)

    uplift = WATER_UNIT_WEIGHT * water * crack_depth * length / 2
    # With no crack, the pressure peaks half way up the wetted part of the joint.
    uplift[-1] = max(uplift[-1], WATER_UNIT_WEIGHT * (water * run * gradient) ** 2 / (4 * math.sin(dip)))
    slabs = Slab(joints.dip, length, weight, load, uplift, WATER_UNIT_WEIGHT * (water * crack_depth) ** 2 / 2)
    # The bolts are spread evenly over the slope's height. Only those in the face below the crest are sure to count.
    bolted = min(face.crest[1] - toe_y, run * gradient) / section.height
    own = Bolt(joints.bolt_force * bolted, joints.bolt_plunge, joints.bolts_active)
    # An anchor counts only if its head is in front of every crack that is tried.
    nearest_crack = min(face.crest[0] - toe_x, run)
    bolts = (own, *(bolt for (x, _), bolt in face.anchors_across(gradient) if x - toe_x <= nearest_crack))
    factors = slab_fos(slabs, joints.cohesion, joints.friction_angle, kh, bolts)
    tried = np.flatnonzero(ends >= nearest_crack - 1e-9)
    worst = tried[factors[tried].argmin()]
    slab = Slab(*(float(amounts[worst]) for amounts in np.broadcast_arrays(*slabs)))
    return WorstSlab(float(factors[worst]), number, toe_y, slab, bolts)
