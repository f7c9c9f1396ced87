"""Runs the general solver on a section: on its given slip, or in a search of circles and then of polylines."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from scoring.engine.stability import noncircular, search
from scoring.engine.stability.compiled import general
from scoring.engine.stability.method import Analysis, Slip
from scoring.engine.stability.section import Layer, Section, TensionCrack
from scoring.engine.stability.views import View, caveats, cracks, polyline_slips, views
from scoring.engine.stability.workspace import FINEST, Equations, Workspace, build_workspace

SEARCH_TOLERANCE, FINAL_TOLERANCE = 2e-3, 1e-6


def solve(section: Section, seismic: bool, equations: Equations) -> Analysis:
    if section.polyline:
        found = [on_slip(section, slip, seismic, equations) for slip in polyline_slips(section)]
    else:
        found = [each for view in views(section) for each in _search(view, seismic, equations)]
    solved = (each for each in found if math.isfinite(each.fos))
    worst = min(solved, key=lambda each: each.fos, default=Analysis(equations.name.lower(), math.nan))
    return replace(worst, warnings=caveats(section, worst.slip))


def on_slip(section: Section, slip: Slip, seismic: bool, equations: Equations) -> Analysis:
    """The factor is infinite if the equations have no solution on this slip."""
    view = View.of(section, slip.sign)
    return judge(view, build_workspace(view.section, equations, seismic), slip)


def judge(
    view: View, space: Workspace, slip: Slip, guess: float = 1.0, pieces: int = FINEST, nodes: int = 2
) -> Analysis:
    """Solve one slip finely, and leave its slices in the workspace."""
    crack = view.section.tension_crack
    space.set(crack_depth=slip.crack_depth, crack_water=crack.water_depth if crack and slip.crack_depth else 0.0)
    space.set(given=True, pieces=pieces, nodes=nodes, tolerance=FINAL_TOLERANCE)
    centre = (*view.inward(slip.circle.x, slip.circle.y), slip.circle.radius) if slip.circle else (0.0, 0.0, 0.0)
    if not slip.circle:
        vertices = [view.inward(*point) for point in slip.points()]
        space.vertices[: len(vertices)] = vertices
    arc = tuple(map(float, (*centre, *view.inward(*slip.exit), *view.inward(*slip.entry))))
    fos, [state] = general.judge(space, arc, float(guess)), space.state
    equations = Equations(int(state["equations"]))
    return Analysis(
        equations.name.lower(),
        fos,
        slip,
        interslice=float(state["interslice"]) if equations >= Equations.SPENCER else None,
        correction=float(state["correction"]) if equations == Equations.JANBU_CORRECTED else None,
    )


def warm_up() -> None:
    """Compile the general solver, or load it from the cache."""
    ground, soil = ((-9.0, 0.0), (0.0, 0.0), (1.0, 1.0), (9.0, 1.0)), Layer(20.0, 5.0, 20.0)
    solve(Section(ground, (soil,), search="noncircular"), False, Equations.SPENCER)


def _search(view: View, seismic: bool, equations: Equations) -> Iterator[Analysis]:
    section = view.section
    space = build_workspace(section, equations, seismic)
    run = partial(search.run, general.search_from, space)
    for crack in cracks(section):
        prepare_search(space, crack, is_circle=True)
        if section.circle:
            space.set(given=True, pieces=FINEST, tolerance=FINAL_TOLERANCE)
            circles = search.given_circle(section, run, crack.depth)
        else:
            circles = search.critical(section, space.cells, space.ground, run)
        if math.isfinite(factor := circles[0, search.FACTOR]):
            arc = circles[0, search.ARC :].tolist()
            general.judge(space, tuple(arc), float(factor))  # for its λ
            yield confirmed(view, space, view.circular_slip(arc, crack.depth), factor)
            if section.circle:
                return  # a given circle ends in the crack if it can
        if section.searches_polylines and equations != Equations.BISHOP:
            prepare_search(space, crack, is_circle=False)
            if found := noncircular.critical(section, space, circles):
                yield confirmed(view, space, view.bent_slip(found.vertices, crack.depth), found.factor)


def confirmed(view: View, space: Workspace, slip: Slip, factor: float) -> Analysis:
    """The search's slip with finer slices. At the very edge of where there is a solution they can lose it,
    and then the search's own factor stands."""
    interslice = float(space.state[0]["interslice"])
    found = judge(view, space, slip, factor)
    if found.fos <= 1.02 * factor:
        return found
    return replace(found, fos=float(factor), interslice=None if math.isnan(interslice) else interslice)


def prepare_search(space: Workspace, crack: TensionCrack, is_circle: bool) -> None:
    # Two slices are exact for a straight base in one soil, unless its strength or the thrust's inclination curves.
    curves = space.state[0]["equations"] == Equations.MORGENSTERN_PRICE or space.cells["sigma_ci"].any()
    space.set(crack_depth=crack.depth, crack_water=crack.water_depth, interslice=math.nan, given=False)
    space.set(pieces=12 if curves else 4 if is_circle else 0, nodes=2, tolerance=SEARCH_TOLERANCE)
