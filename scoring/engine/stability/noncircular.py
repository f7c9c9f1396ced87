"""Where to look for the critical polyline. It needs no seed: it starts from circles, and from wedges on each boundary.

The starts race. Each round improves them all a little, keeps the best, and gives those more vertices.

Where a seam lies under cohesive soil, the lowest slips are on the edge of those that have a solution, often in a narrow
band. So slips whose moments do not balance race too, under a penalty that grows until they do.
"""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.progress import check_time
from scoring.engine.stability import lines, search
from scoring.engine.stability.compiled import general
from scoring.engine.stability.compiled.equilibrium import BALANCED
from scoring.engine.stability.compiled.polylines import MOVES
from scoring.engine.stability.lines import Line
from scoring.engine.stability.section import Section
from scoring.engine.stability.workspace import Workspace

Floats = NDArray[np.float64]

FIRST_PENALTY, FULL_PENALTY = 3.0, 50.0  # as in `general.penalised`
MOST_GUIDE_POINTS = 12
SCARP = math.tan(math.radians(60))  # the gradient at which a slip that is cut short rises to the ground
AS_GOOD = 1.002  # ranks within this ratio of each other
CONTENDER = 1.25  # a slip cut short races if its factor is under this many times the whole slip's


class Round(NamedTuple):
    starts: int
    vertices: int
    sweeps: int
    penalty: float
    least_gain: float = 0.0  # as in `general.improve`
    cuts: tuple[float, ...] = ()  # the leader is also tried cut short, at these shares of its width


class Effort(NamedTuple):
    stations: int = 30
    # A wedge falls from its exit to a boundary, follows it, and rises to its entry, at these angles.
    wedges: tuple[tuple[float, float], ...] = ((30, 45), (20, 58), (8, 68))
    wedges_each: int = 3  # starts of each shape from each boundary
    circles: int = 4
    # A mild penalty lets slips cross to a far edge of those with a solution, and a stern one finds the nearest.
    heats: tuple[tuple[Round, ...], ...] = (
        (
            Round(16, 4, 6, FIRST_PENALTY),
            Round(8, 7, 9, 10, 3e-3, cuts=(0.35, 0.55, 0.75)),
            Round(4, 10, 15, 25, 1e-3),
            Round(2, 13, 15, FULL_PENALTY, 1e-3),
        ),
        (Round(6, 6, 6, 15), Round(2, 10, 15, 40, 1e-3, cuts=(0.45, 0.65))),
    )
    final: Round = Round(1, 18, 24, FULL_PENALTY, 1e-4)


class Found(NamedTuple):
    trial: Floats  # as `compiled.polylines` describes it
    rank: float  # these four are its `general.Standing`
    factor: float = math.inf
    interslice: float = math.nan
    unbalanced: float = 0.0
    vertices: Line = ()

    @property
    def final_rank(self) -> float:
        """By which the answer is chosen. Only a slip whose moments balance can be the answer."""
        if self.unbalanced > BALANCED:
            return math.inf
        return general.penalised(self.factor, self.interslice, self.unbalanced, FULL_PENALTY)


USUAL = Effort()
NO_SWEEPS = Round(0, 0, 0, FIRST_PENALTY)


def critical(section: Section, space: Workspace, circles: Floats, effort: Effort = USUAL) -> Found | None:
    """The worst polyline to the left. `circles` are the circular search's rows, the worst first."""
    starts = _from_circles(space, circles, effort.circles) + _wedges(section, space, effort)
    winners = [race(space, starts, rounds) for rounds in effort.heats]
    return race(space, [one for one in winners if one], (effort.final,))


def race(space: Workspace, field: list[Found], rounds: tuple[Round, ...]) -> Found | None:
    """The lowest slip whose moments balance. Its λ is left in the workspace."""
    best = _soundest(field)
    for each in rounds:
        if not (leaders := _leaders(field, each.starts)):
            break
        # Leaders that do not balance may never do so, and must not crowd out the best that does.
        if AS_GOOD * best.final_rank < _soundest(leaders).final_rank:
            leaders.append(best)
        shorter = (_cut_short(space, leaders[0], share) for share in each.cuts)
        leaders += [one for one in shorter if one.factor < CONTENDER * leaders[0].rank]
        field = [_improved(space, _recut(space, one, each.vertices), each) for one in leaders]
        best = _soundest([best, *field])
    if best.final_rank == math.inf:
        return None
    return best._replace(vertices=tuple(map(tuple, _hull(space, best).tolist())))


def judge_all(space: Workspace, trials: Floats, each: Round = NO_SWEEPS) -> Floats:
    """A row for each trial, which is its `general.Standing`."""
    found, count = np.empty((len(trials), 4)), trials.shape[1]
    room = np.empty((2, count, 2)), np.empty((MOVES + 1, count))
    check_time()
    general.improve(space, trials, each.sweeps, float(each.least_gain), float(each.penalty), found, *room)
    return found


def _improved(space: Workspace, start: Found, each: Round = NO_SWEEPS) -> Found:
    space.set(interslice=start.interslice)
    trials = np.array([start.trial])
    [standing] = judge_all(space, trials, each).tolist()
    return Found(trials[0], *standing)


def _soundest(field: list[Found]) -> Found:
    return min(field, key=attrgetter("final_rank"), default=Found(np.empty((0, 2)), math.inf))


def _cut_short(space: Workspace, one: Found, share: float) -> Found:
    """The slip as far as this share of its width, and then up a scarp.

    A slip along a seam has a minimum at the seam's far end and others short of it, and moves do not cross between them.
    """
    hull, (along, xs, ys) = _hull(space, one), space.ground.T
    x = hull[0, 0] + share * (hull[-1, 0] - hull[0, 0])
    y = np.interp(x, *hull.T)
    entry = np.interp(SCARP * x - y, np.maximum.accumulate(SCARP * xs - ys), along)
    kept = [vertex for vertex in hull[1:] if vertex[0] < x]
    return _improved(space, one._replace(trial=np.array([one.trial[0], *kept, (x, y), (entry, 0)])))


def _leaders(field: list[Found], count: int) -> list[Found]:
    """The best few that differ. Two that have come to the same place would only crowd out another."""
    kept: list[Found] = []
    for one in sorted(field, key=attrgetter("rank")):
        if len(kept) == count or one.rank == math.inf:
            break
        ends = one.trial[0, 0], one.trial[-1, 0]
        near = 0.03 * (ends[1] - ends[0])
        is_twin = any(
            one.rank < 1.02 * other.rank and math.dist(ends, (other.trial[0, 0], other.trial[-1, 0])) < near
            for other in kept
        )
        if not is_twin:
            kept.append(one)
    return kept


def _hull(space: Workspace, one: Found) -> Floats:
    """The vertices of its slip, whose slices are left in the workspace."""
    _improved(space, one)
    end = np.interp(one.trial[-1, 0], space.ground[:, 0], space.ground[:, 1])
    return space.vertices[: np.argmax(space.vertices[: len(one.trial), 0] >= end - 1e-7) + 1]


def _recut(space: Workspace, one: Found, count: int) -> Found:
    """The same slip with vertices where it bends or changes soil, and then in its longest parts, up to `count`."""
    trial, hull, slices = one.trial, _hull(space, one), space.last_slices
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
        # Two halves are equally long, and rounding must not choose between them, or a mirror image would differ.
        longest = (1 - 1e-6) * max(lengths)
        after = next(index for index, length in enumerate(lengths, 1) if length >= longest)
        (x0, y0), (x1, y1) = vertices[after - 1 : after + 1]
        vertices.insert(after, ((x0 + x1) / 2, (y0 + y1) / 2))
    recut = np.array(vertices)
    recut[0, 0], recut[-1, 0] = trial[0, 0], trial[-1, 0]
    return one._replace(trial=recut)


def _from_circles(space: Workspace, circles: Floats, count: int) -> list[Found]:
    starts = []
    for row in circles[np.isfinite(circles[:, search.FACTOR])]:
        x, y, radius, exit_x, _, end_x, _ = row[search.ARC :]
        first, last = np.arcsin(np.clip([(exit_x - x) / radius, (end_x - x) / radius], -1, 1))
        angles = first + (last - first) / 5 * np.arange(6)
        trial = np.column_stack([x + radius * np.sin(angles), y - radius * np.cos(angles)])
        trial[0, 0], trial[-1, 0] = row[search.EXIT], row[search.ENTRY]
        starts.append(Found(trial, row[search.FACTOR]))
    return [_improved(space, one) for one in _leaders(starts, count)]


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
        rows = judge_all(space, trials.reshape(-1, *trials.shape[2:])).reshape(*trials.shape[:2], -1)
        for shape in range(len(effort.wedges)):
            valleys = _valleys(rows[:, shape, 0], exits, entries)[: effort.wedges_each]
            starts += [Found(trials[pair, shape], *rows[pair, shape].tolist()) for pair in valleys]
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
