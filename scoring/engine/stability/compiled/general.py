"""The entries to the general solver: one slip, a search of circles and a search of polylines."""

import math

from scoring.engine.stability.compiled import polylines
from scoring.engine.stability.compiled.arcs import Arc, Floor, Trial, trial_arc
from scoring.engine.stability.compiled.descent import descent_by
from scoring.engine.stability.compiled.equilibrium import factor_of
from scoring.engine.stability.compiled.options import Floats, exported, inlined, internal
from scoring.engine.stability.compiled.slicer import cut
from scoring.engine.stability.compiled.soil import NO_STRENGTH
from scoring.engine.stability.compiled.supports import add_forces
from scoring.engine.stability.workspace import Workspace

FIRST_STEP = 0.03  # of the slip's length
SHORTEST_STEP = 3e-4
Standing = tuple[float, float, float, float]  # a polyline's rank, factor, λ, and share of moment left unbalanced


def penalised(factor: float, interslice: float, unbalanced: float, penalty: float) -> float:
    """A polyline's rank in a search.

    Left free, a search bends a slip until λ is negative and the factor is several times too low, or until no λ
    balances its moments. A bar at either edge would stall it, so the rank rises smoothly beyond them.
    """
    negative = interslice if interslice < 0 else 0.0
    return factor * (1 + penalty * negative * negative + (2.5 * penalty * unbalanced) ** 2)


_penalised = internal(penalised)


@internal
def _judge(space: Workspace, arc: Arc, guess: float) -> float:
    state = space.state[0]
    factor = slack = math.inf
    # On a steep slip a stressed bar adds both drive and friction, and counts only if that is a gain.
    # So such a slip is solved without those bars, then with them, and then again without if that was better.
    for turn in range(3):
        if not cut(state, space.cells, space.vertices, space.slices, space.terms[0], arc):
            break
        any_steep = add_forces(
            state, space.slices, space.vertices, arc, space.bars, space.piles, space.steps, turn == 1
        )
        factor = factor_of(state, space.cells, space.vertices, space.slices, space.terms, arc, guess)
        if not any_steep or (turn == 1 and (slack <= factor < math.inf)):
            break
        slack = factor
    return factor


@inlined
def _arc(space: Workspace, floor: Floor, exit: float, entry: float, bulge: float) -> Arc:
    return trial_arc(space.ground, space.state[0]["crack_depth"], floor, exit, entry, bulge)


@internal
def _try(space: Workspace, floor: Floor, exit: float, entry: float, bulge: float, guess: float) -> Trial:
    arc = _arc(space, floor, exit, entry, bulge)
    return _judge(space, arc, guess) if arc[2] > 0 else math.inf, exit, entry, bulge


_, _search_from = descent_by(_try, _arc)


@inlined
def _rank(space: Workspace, arc: Arc, guess: float, penalty: float) -> Standing:
    factor = _judge(space, arc, guess) if arc[2] == 0 else math.inf
    interslice, unbalanced = space.state[0]["interslice"], space.state[0]["unbalanced"]
    return _penalised(factor, interslice, unbalanced, penalty), factor, interslice, unbalanced


@exported
def judge(space: Workspace, arc: Arc, guess: float) -> float:
    """The factor of one slip, whose slices stay in the workspace."""
    return _judge(space, arc, guess)


@exported
def search_from(space: Workspace, starts: Floats, within: float, found: Floats) -> None:
    _search_from(space, starts, within, found)


@exported
def improve(
    space: Workspace,
    trials: Floats,
    sweeps: int,
    least_gain: float,
    penalty: float,
    found: Floats,
    scratch: Floats,
    steps: Floats,
) -> None:
    """Judge each trial polyline, then sweep so many times through its moves, keeping those that lower its rank.

    A row of `found` receives its standing. The sweeps end once three of them gain less than the share `least_gain`.
    Each move has its own step, which doubles when the move succeeds, and halves and turns back when it fails.
    `scratch` has room for two trials, and `steps` has a row for each move and one more.
    """
    state, last, guess = space.state[0], trials.shape[1] - 1, 1.0
    crack_depth, floor, gradients = state["crack_depth"], state["floor"], steps[polylines.MOVES]
    moved, earlier = scratch[0], scratch[1]
    for row in range(len(trials)):
        best = trials[row]
        ends = polylines.admit(space.ground, crack_depth, floor, best, space.vertices)
        rank, factor, interslice, _ = standing = _rank(space, ends, guess, penalty)
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = standing
        if factor == math.inf:
            continue
        guess, earlier_rank, length = factor, math.inf, polylines.length_of(space.vertices, ends)
        polylines.lay_on(space.vertices, ends, best)
        for sweep in range(sweeps if factor > NO_STRENGTH else 0):
            if sweep % 3 == 0:
                if earlier_rank - rank < least_gain * rank:
                    break
                earlier_rank = rank
                polylines.copy(best, earlier)
            for vertex in range(last + 1):
                gradients[vertex] = polylines.boundary_gradient(space.cells, best[vertex, 0], best[vertex, 1])
            for kind in range(polylines.MOVES):
                for vertex in range(3) if kind == polylines.ONWARD else range(1, last) if kind else range(last + 1):
                    step = steps[kind, vertex] if sweep else FIRST_STEP * length
                    # A move that has come to rest is tried again now and then, as others may have freed it.
                    if abs(step) < SHORTEST_STEP * length:
                        if (sweep + vertex + kind) % 4:
                            continue
                        step *= 16
                    polylines.move(best, earlier, ends, gradients, vertex, kind, step, moved)
                    arc = polylines.admit(space.ground, crack_depth, floor, moved, space.vertices)
                    state["interslice"] = interslice
                    # A vertex that slides along a straight part changes nothing, not even the length.
                    new_length = polylines.length_of(space.vertices, arc)
                    tried = standing
                    if abs(new_length - length) > 1e-11 * length:
                        tried = _rank(space, arc, factor, penalty)
                    is_lower = tried[0] < rank * (1 - 1e-6)
                    steps[kind, vertex] = step * (2.0 if is_lower else -0.5)
                    if is_lower:
                        rank, factor, interslice, _ = standing = tried
                        ends, length = arc, new_length
                        polylines.lay_on(space.vertices, ends, moved)
                        polylines.copy(moved, best)
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = standing
