"""The table of slices of a section on a slip, from which a factor can be worked out again by hand."""

import math

import numpy as np

from scoring.engine.stability import solver
from scoring.engine.stability.method import Analysis, Slice, Slip
from scoring.engine.stability.section import Section
from scoring.engine.stability.views import View
from scoring.engine.stability.walls.layers import built_in
from scoring.engine.stability.workspace import Equations, Workspace, build_workspace

PIECES = 40


def slices_of(
    section: Section, slip: Slip, seismic: bool = False, method: str = "janbu", pieces: int = PIECES
) -> list[Slice]:
    """From the entry down to the exit: at least `pieces` slices, cut at every bend and change of soil, water or load.

    A wall counts as a further layer.
    `method` matters only in a Hoek–Brown layer, whose strength depends on the normal stress that the method finds.
    A method that is not the general solver's takes Janbu's.
    """
    return solved_slices(section, slip, seismic, Analysis(method, 1.0), pieces)[1]


def solved_slices(
    section: Section, slip: Slip, seismic: bool, near: Analysis, pieces: int = PIECES
) -> tuple[Analysis, list[Slice]]:
    """The same slices, and what they give by the method of `near`. Its factor and λ are the first guess."""
    view = View.of(built_in(section), slip.sign)
    space = build_workspace(view.section, Equations.__members__.get(near.method.upper(), Equations.JANBU), seismic)
    if near.interslice is not None:
        space.set(interslice=near.interslice)
    found = solver.judge(view, space, slip, near.fos, pieces=pieces, nodes=1)
    return found, [_slice(view, space, row) for row in space.last_slices[::-1]]


def _slice(view: View, space: Workspace, row: np.void) -> Slice:
    x, y = view.outward(float(row["x"]), float(row["y"]))
    same = "width cohesion pore_pressure weight vertical horizontal moment"
    passive = "passive_vertical passive_horizontal passive_moment"
    return Slice(
        x=x,
        y=y,
        base_angle=math.degrees(math.atan2(row["sine"], row["cosine"])),
        base_length=float(row["length"]),
        layer=int(space.cells[int(row["cell"])]["layer"]),
        friction_angle=math.degrees(math.atan(row["friction"])),
        **{name: float(row[name]) for name in f"{same} {passive}".split()},
    )
