"""Where to look for the critical polyline. It needs no seed: it starts from circles, and from wedges on each boundary.

The starts race. Each round improves them all a little, keeps the best, and gives those more vertices.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.progress import check_time
from scoring.engine.stability import lines, search
from scoring.engine.stability.compiled import general
from scoring.engine.stability.compiled.polylines import MOVES
from scoring.engine.stability.lines import Line
from scoring.engine.stability.section import Section
from scoring.engine.stability.workspace import Workspace

Floats = NDArray[np.float64]


class Round(NamedTuple):
    starts: int
    vertices: int
    sweeps: int


class Effort(NamedTuple):
    stations: int = 30
    # A wedge falls from its exit to a boundary, follows it, and rises to its entry, at these angles.
    wedges: tuple[tuple[float, float], ...] = ((30, 45), (30, 62), (8, 55), (8, 68))
    wedges_each: int = 4  # starts from each boundary
    circles: int = 4
    rounds: tuple[Round, ...] = (Round(14, 4, 6), Round(6, 8, 8), Round(2, 12, 10), Round(1, 16, 14))


class Found(NamedTuple):
    factor: float  # as `general.improve` ranks it
    trial: Floats  # as `compiled.polylines` describes it
    vertices: Line = ()


# As λ nears 0 the equations have a solution on few slips, and one search can be stranded among those that have none.
EDGE_OF_SOLUTIONS = 0.12
SECOND_TRY = Effort(
    stations=70,
    wedges=(*Effort().wedges, (2, 38), (18, 50)),
    wedges_each=8,
    circles=10,
    rounds=(Round(24, 5, 8), Round(8, 9, 10), Round(2, 14, 12), Round(1, 20, 20)),
)
MOST_GUIDE_POINTS = 12


def critical(section: Section, space: Workspace, circles: Floats) -> Found | None:
    """The worst polyline to the left. `circles` are the circular search's rows, the worst first."""
    found = searched(section, space, circles, Effort())
    if found and not space.state[0]["interslice"] < EDGE_OF_SOLUTIONS:  # it is NaN in a method that has no λ
        return found
    tries = filter(None, (found, searched(section, space, circles, SECOND_TRY)))
    return race(space, list(tries), ())


def searched(section: Section, space: Workspace, circles: Floats, effort: Effort) -> Found | None:
    starts = _from_circles(space, circles, effort.circles) + _wedges(section, space, effort)
    return race(space, starts, effort.rounds)


def race(space: Workspace, field: list[Found], rounds: tuple[Round, ...]) -> Found | None:
    for each in rounds:
        leaders = _leaders(field, each.starts)
        field = [improved(space, _recut(space, one.trial, each.vertices), each.sweeps) for one in leaders]
        field = [new if new.factor <= old.factor else old for new, old in zip(field, leaders, strict=True)]
    if not (field := _leaders(field, 1)):
        return None
    best = improved(space, field[0].trial, 0)
    return field[0]._replace(vertices=tuple(map(tuple, _last_hull(space, best.trial).tolist())))


def improved(space: Workspace, trial: Floats, sweeps: int) -> Found:
    trials = np.array([trial])
    return Found(float(judge_all(space, trials, sweeps)[0]), trials[0])


def judge_all(space: Workspace, trials: Floats, sweeps: int = 0) -> Floats:
    factors, count = np.empty(len(trials)), trials.shape[1]
    check_time()
    general.improve(space, trials, sweeps, factors, np.empty((2, count, 2)), np.empty((MOVES + 1, count)))
    return factors


def _leaders(field: list[Found], count: int) -> list[Found]:
    """The best few that differ. Two that have come to the same place would only crowd out another."""
    kept: list[Found] = []
    for one in sorted(field, key=lambda each: each.factor):
        ends = one.trial[0, 0], one.trial[-1, 0]
        near = 0.03 * (ends[1] - ends[0])
        is_twin = any(
            one.factor < 1.02 * other.factor and math.dist(ends, (other.trial[0, 0], other.trial[-1, 0])) < near
            for other in kept
        )
        if math.isfinite(one.factor) and not is_twin and len(kept) < count:
            kept.append(one)
    return kept


def _last_hull(space: Workspace, trial: Floats) -> Floats:
    """The vertices of the trial that was judged last."""
    end = np.interp(trial[-1, 0], space.ground[:, 0], space.ground[:, 1])
    return space.vertices[: np.argmax(space.vertices[: len(trial), 0] >= end - 1e-7) + 1]


def _recut(space: Workspace, trial: Floats, count: int) -> Floats:
    """The same slip with vertices where it bends or changes soil, and then in its longest parts, up to `count`."""
    if not math.isfinite(improved(space, trial, 0).factor):
        return trial
    hull, slices = _last_hull(space, trial), space.last_slices
    points = list(lines.simplified(map(tuple, hull.tolist())))
    places, span = [x for x, _ in points], hull[-1, 0] - hull[0, 0]
    layers = space.cells["layer"][slices["cell"].astype(int)]
    for x in (hull[0, 0] + np.cumsum(slices["width"])[:-1][layers[1:] != layers[:-1]]).tolist():
        if len(places) < count + 2 and min(abs(x - other) for other in places) > 0.004 * span:
            places.append(x)
    places.sort()
    vertices = list(zip(places, np.interp(places, hull[:, 0], hull[:, 1]).tolist(), strict=True))
    while len(vertices) < count:
        lengths = list(map(math.dist, vertices, vertices[1:]))
        after = lengths.index(max(lengths)) + 1
        (x0, y0), (x1, y1) = vertices[after - 1 : after + 1]
        vertices.insert(after, ((x0 + x1) / 2, (y0 + y1) / 2))
    recut = np.array(vertices)
    recut[0, 0], recut[-1, 0] = trial[0, 0], trial[-1, 0]
    return recut


def _from_circles(space: Workspace, circles: Floats, count: int) -> list[Found]:
    starts = []
    for row in circles[np.isfinite(circles[:, search.FACTOR])]:
        x, y, radius, exit_x, _, end_x, _ = row[search.ARC :]
        first, last = np.arcsin(np.clip([(exit_x - x) / radius, (end_x - x) / radius], -1, 1))
        angles = np.linspace(first, last, 6)
        trial = np.column_stack([x + radius * np.sin(angles), y - radius * np.cos(angles)])
        trial[0, 0], trial[-1, 0] = row[search.EXIT], row[search.ENTRY]
        starts.append(Found(row[search.FACTOR], trial))
    found = []
    for _, trial, _ in _leaders(starts, count):
        # A circle may begin or end more steeply than a polyline is allowed to, so it is also tried drawn out.
        trials, length = np.array([trial] * 4), trial[-1, 0] - trial[0, 0]
        trials[:, 0, 0] -= np.array([0, 0, 0, 0.1]) * length
        trials[:, -1, 0] += np.array([0, 0.05, 0.15, 0.15]) * length
        factors = judge_all(space, trials)
        found.append(Found(factors.min(), trials[factors.argmin()]))
    return found


def _wedges(section: Section, space: Workspace, effort: Effort) -> list[Found]:
    """The best few wedges on each boundary. A thin seam is found because its own boundaries are tried."""
    along, xs, ys = space.ground.T
    stations = _stations(section, space, effort.stations)
    exits, entries = search.can_slide(section, space.ground, stations).nonzero()
    x, y = np.interp(stations, along, xs), np.interp(stations, along, ys)
    base, *_ = guides = _boundaries(section)
    starts = []
    for guide in guides:
        guide_x, guide_y = np.array(lines.thinned(guide, MOST_GUIDE_POINTS)).T
        trials = np.zeros((len(exits), len(effort.wedges), len(guide_x) + 2, 2))
        for shape, (fall, rise) in enumerate(np.tan(np.radians(effort.wedges))):
            foot = y - space.state[0]["crack_depth"]
            first = np.interp(y + fall * x, np.maximum.accumulate(guide_y + fall * guide_x), guide_x)[exits]
            last = np.interp(rise * x - foot, np.maximum.accumulate(rise * guide_x - guide_y), guide_x)[entries]
            knees = np.clip(guide_x, first[:, None], last[:, None])
            levels = np.interp(knees, guide_x, guide_y)
            # Two sides that meet above the boundary make a V, and they are tried on the firm base alone.
            meet = first > last
            if guide is base:
                tip = (y[exits] + fall * x[exits] - foot[entries] + rise * x[entries]) / (fall + rise)
                knees[meet], levels[meet] = tip[meet, None], (y[exits] - fall * (tip - x[exits]))[meet, None]
            trials[:, shape, 1:-1, 0], trials[:, shape, 1:-1, 1] = knees, levels
            trials[:, shape, 0, 0] = stations[exits]
            trials[:, shape, -1, 0] = stations[np.where(meet & (guide is not base), exits, entries)]
        factors = judge_all(space, trials.reshape(-1, *trials.shape[2:])).reshape(trials.shape[:2])
        shapes, least = factors.argmin(1), factors.min(1)
        valleys = _valleys(least, exits, entries)[: effort.wedges_each]
        starts += [Found(least[pair], trials[pair, shapes[pair]]) for pair in valleys]
    return starts


def _boundaries(section: Section) -> list[Line]:
    """The firm base, then the bottom of each layer, which runs from one seam into another where they cross."""
    found: list[Line] = [tuple((section.ground[end][0], section.base_level) for end in (0, -1))]
    for layer in reversed(section.layers):
        if layer.top:
            found.append(lines.simplified(lines.envelope(found[-1], layer.top, max)))
    return list(dict.fromkeys(found))


def _valleys(factors: Floats, exits: search.Places, entries: search.Places) -> search.Places:
    """The wedges that are lower than those between neighbouring stations, the lowest first."""
    grid = np.full((entries.max() + 3,) * 2, np.inf)
    grid[exits + 1, entries + 1] = factors
    across, down = search.AROUND.T[:, :, None] + 1
    [lowest] = np.nonzero(np.isfinite(factors) & (factors <= grid[exits + across, entries + down].min(0)))
    return lowest[factors[lowest].argsort()]


def _stations(section: Section, space: Workspace, count: int) -> Floats:
    """The circular search's stations, thinned, but with every place where a slip is likely to leave the ground."""
    stations, pins = search.stations_of(section, space.cells, space.ground)
    return np.union1d(stations[:: math.ceil(len(stations) / count)], pins[:: math.ceil(len(pins) / count) or 1])
