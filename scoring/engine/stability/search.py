"""Where to look for the critical circle of any section: a survey of slips, then descents from the best."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.progress import check_time
from scoring.engine.stability import lines
from scoring.engine.stability.cells import FAR_BELOW, Straight
from scoring.engine.stability.compiled.soil import NO_STRENGTH, SHORTEST_LOADED
from scoring.engine.stability.section import Section

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Span = tuple[float, float]  # an exit and an entry, as distances along the ground
Run = Callable[..., Floats]  # `run`, with its solver and model filled in

FOUND_COLUMNS, START_COLUMNS = 11, 8
FACTOR, EXIT, ENTRY, BULGE, ARC = range(5)  # the columns of a row that is found; the arc takes seven
# A start has these columns too, beside the same EXIT, ENTRY and BULGE. `_start` makes a whole one.
EXIT_STEP, ENTRY_STEP = 4, 5
STEPS = slice(EXIT_STEP, ENTRY_STEP + 1)
BULGES = (0.03, 0.3, 0.5, 1.0)
# Stations spread out from each corner, at these multiples of the size of the feature there.
SPREAD = (0.1, 0.3, 0.6, 1.0, 1.5, 2.2, 3.2, 5, 8, 13, 25, 50, 100)
SIZE_RATIO = 1.6  # slips whose lengths differ by less than about this are of one size
AROUND = np.array(list(product((-1, 0, 1), repeat=2)))
ROUGHLY = 1e-3  # the first descents stop when their factors agree this closely
MOST_FLOORS = 12
MOST_BENDS = 24
THIN_LAYER = 0.08  # of the height
POLISHED = 2  # how many of the best descents are started afresh


class Effort(NamedTuple):
    bulges: tuple[float, ...]  # that are surveyed
    partners: int  # the first survey takes every other station, and fewer still beyond this many apart
    near: int  # but from a pin, and from just before it, every station up to this many further on
    looks: tuple[int, ...]  # how many of the lowest valleys then have their neighbours surveyed, each time
    worth_a_look: float  # up to this many times the best surveyed factor
    descents: int
    contender: float  # a start this many times the best surveyed factor may yet descend below it


# A thin layer makes valleys narrower than the survey's mesh, and deeper than they first look.
THOROUGH = Effort(BULGES, partners=16, near=4, looks=(16, 8), worth_a_look=2.0, descents=6, contender=1.6)
QUICK = Effort(BULGES[1:], partners=10, near=0, looks=(6,), worth_a_look=1.5, descents=3, contender=1.35)


def run(search_from: Callable[..., None], model: tuple, starts: Floats, within: float = 0.0) -> Floats:
    check_time()
    found = np.empty((len(starts), FOUND_COLUMNS))
    search_from(model, np.ascontiguousarray(starts, dtype=float), within, found)
    return found


def critical(section: Section, cells: NDArray[np.void], ground: Floats, run: Run) -> Floats:
    """The worst slip to the left, then the worst in other valleys. A factor is infinite where there is none."""
    stations, pins = stations_of(section, cells, ground)
    pinned = stations.searchsorted(pins)
    effort = THOROUGH if section.anchors or section.piles or _has_thin_layer(section, cells) else QUICK
    base = section.base_level
    shapes = [_start(base, bulge=bulge) for bulge in effort.bulges]
    # A weak layer's critical circle touches the strong one below, so each boundary is a floor in turn.
    shapes += [_start(base, floor=floor) for floor in _floors(section)]
    survey = Survey(stations, np.array(shapes), run)
    exits, entries = _pairs(section, ground, stations, pinned, effort)
    survey.check(survey.places(exits[:, None], entries[:, None], np.arange(len(shapes))).ravel())
    for count in effort.looks:
        survey.check_around(survey.leaders(count, effort.worth_a_look))

    chosen = survey.starts(survey.leaders(effort.descents, effort.contender))
    # The factor has a kink at a pin, so slips that leave exactly there and just before it are searched apart.
    from_pins = survey.starts(survey.best_from(pinned, effort.contender))
    from_pins[:, EXIT_STEP] = 0
    before_pins = survey.starts(survey.best_from(pinned - 1, effort.contender))
    skins = _worst_of(section, _skins(ground[:, 0].tolist(), pins.tolist()), run)
    edges = _worst_of(section, _load_edges(section, ground), run)
    return _descend(run, np.concatenate([chosen, from_pins, before_pins, skins, edges]))


def _start(
    base: float,
    exit: float = 0.0,
    entry: float = 0.0,
    bulge: float = 1.0,
    step: float = 0.0,
    floor: Straight = (FAR_BELOW, 0.0),
) -> tuple[float, ...]:
    """Its arc stays above the firm `base` and the `floor`. Its first steps bring its ends together."""
    return base, exit, entry, bulge, step, -step, *floor


def _has_thin_layer(section: Section, cells: NDArray[np.void]) -> bool:
    layers, widths = cells["layer"].astype(int), cells["right"] - cells["left"]
    middles = cells["left"] + widths / 2
    thicknesses = cells["top"] - cells["bottom"] + (cells["top_gradient"] - cells["bottom_gradient"]) * middles
    return bool((np.bincount(layers, (thicknesses - THIN_LAYER * section.height) * widths) < 0).any())


def _distinct(places: Places) -> Places:
    return np.array(sorted(set(places.tolist())), np.intp)  # several times quicker than np.unique, for so few


class Survey:
    """The factors of slips between stations, by exit, entry and shape. A slip is known by its place in that grid."""

    def __init__(self, stations: Floats, shapes: Floats, run: Run) -> None:
        # A margin of one station each way gives every slip its eight neighbours.
        self.stations = np.concatenate([stations[:1], stations, stations[-1:]])
        self.steps = np.concatenate([[0], self.stations[2:] - self.stations[:-2], [0]]) / 4
        self.shapes, self.run = shapes, run
        self.grid = np.full((len(self.stations), len(self.stations), len(shapes)), np.inf)
        self.factors = self.grid.reshape(-1)
        self.unchecked = np.zeros(self.grid.shape, bool)
        self.unchecked[1:-1, 1:-1] = True
        self.around = (AROUND @ [len(self.stations), 1]) * len(shapes)
        self.lengths = (self.stations - self.stations[:, None]).ravel()  # by exit and entry
        self.checked = np.empty(0, np.intp)  # the lowest first

    def places(self, exits: Places, entries: Places, shapes: Places) -> Places:
        return ((exits + 1) * len(self.stations) + entries + 1) * len(self.shapes) + shapes

    def starts(self, places: Places) -> Floats:
        exits, entries, shapes = np.unravel_index(places, self.grid.shape)
        starts = self.shapes.take(shapes, 0)
        starts[:, EXIT], starts[:, ENTRY] = self.stations[exits], self.stations[entries]
        starts[:, EXIT_STEP], starts[:, ENTRY_STEP] = self.steps[exits], self.steps[entries]
        return starts

    def check(self, places: Places) -> None:
        self.factors[places] = self.run(self.starts(places))[:, FACTOR]
        self.unchecked.reshape(-1)[places] = False
        checked = np.concatenate([self.checked, places])
        self.checked = checked[self.factors[checked].argsort()]

    def check_around(self, places: Places) -> None:
        near = _distinct((places[:, None] + self.around).ravel())
        self.check(near[self.unchecked.reshape(-1)[near]])

    def leaders(self, count: int, margin: float) -> Places:
        """The lowest valleys, and the best of each shape and size, up to `margin` times the best factor.

        A slip whose neighbours are not yet surveyed passes for a valley. So one broad valley can fill the first
        list, as can the many equal shallow slips in sand, and would hide a larger or deeper slip.
        """
        places = self.checked[: np.count_nonzero(self._is_within(self.checked, margin))]
        pairs, shapes = np.divmod(places, len(self.shapes))
        sizes = (np.log(self.lengths.max() / self.lengths[pairs]) / math.log(SIZE_RATIO)).astype(np.intp)
        # Arcs that touch no floor count as one shape, as they run into each other.
        kinds = sizes * len(self.shapes) + np.where(self.shapes[shapes, BULGE] == 1, shapes, 0)
        lowest = self._valleys(places[: 20 * count])[:count]
        others = self._valleys(np.concatenate([_first_of_each(places, kinds), _first_of_each(places, shapes)]))
        return _distinct(np.concatenate([lowest, others]))

    def best_from(self, exits: Places, margin: float) -> Places:
        rows = self.grid[exits + 1].reshape(len(exits), self.grid[0].size)
        places = (exits + 1) * rows.shape[1] + rows.argmin(1)
        return places[self._is_within(places, margin)]

    def _valleys(self, places: Places) -> Places:
        return places[self.factors[places] <= self.factors[self.around[:, None] + places].min(0)]

    def _is_within(self, places: Places, margin: float) -> NDArray[np.bool_]:
        best = self.factors[self.checked[0]] if len(self.checked) else math.inf
        return self.factors[places] < margin * best + NO_STRENGTH


def _first_of_each(places: Places, kinds: Places) -> Places:
    firsts = np.full(kinds.max(initial=0) + 1, -1)
    firsts[kinds[::-1]] = places[::-1]  # the last to be written stays
    return firsts[firsts >= 0]


def _skins(corners: list[float], pins: list[float]) -> list[Span]:
    """Each segment of the ground, and each soil's outcrop on it, however short."""
    segments = list(pairwise(corners))
    parts = set(pairwise(sorted({*corners, *pins}))).difference(segments)
    return segments + [(0.95 * start + 0.05 * end, 0.05 * start + 0.95 * end) for start, end in sorted(parts)]


def _load_edges(section: Section, ground: Floats) -> list[Span]:
    """The edge of a load can push out the shortest slip that counts."""
    edges = [np.interp(load.start, ground[:, 1], ground[:, 0]) for load in section.surcharges]
    return [(edge - 0.7 * SHORTEST_LOADED, edge + 0.35 * SHORTEST_LOADED) for edge in edges]


def _worst_of(section: Section, spans: list[Span], run: Run) -> Floats:
    """The start for the worst slip across any of these spans, if there are any."""
    if not spans:
        return np.empty((0, START_COLUMNS))
    base = section.base_level
    starts = np.array([_start(base, start, end, bulge, (end - start) / 10) for start, end in spans for bulge in BULGES])
    return starts[[run(starts)[:, FACTOR].argmin()]]


def _descend(run: Run, starts: Floats) -> Floats:
    found = run(starts, ROUGHLY)
    others = found[found[:, FACTOR].argsort()]
    # A simplex can stall on a ridge. Starting the best afresh, stepping the other way, frees it.
    for _ in range(4):
        leaders = found[:, FACTOR].argsort()[:POLISHED]
        starts, before = starts[leaders], found[leaders, FACTOR]
        starts[:, STEPS] *= -0.6
        starts[:, EXIT : BULGE + 1] = found[leaders, EXIT : BULGE + 1]
        found = run(starts, 2e-5)
        if not (found[:, FACTOR] < before * (1 - ROUGHLY)).any():
            break
    return np.concatenate([found[[found[:, FACTOR].argmin()]], others])


def stations_of(section: Section, cells: NDArray[np.void], ground: Floats) -> tuple[Floats, Floats]:
    """Distances along the ground at which to try a slip's ends, and those of them at which to pin an exit."""
    along, height = ground[:, 0].tolist(), section.height
    distance_to = dict(zip(section.ground, along, strict=True))
    main = lines.thinned(section.ground, MOST_BENDS + 2)
    toes = [distance_to[b] for a, b, c in zip(main, main[1:], main[2:], strict=False) if lines.turn(a, b, c) > 0]
    # A slip that leaves just above an anchor's head, or just above a stronger soil, escapes it.
    heads = [lines.nearest(section.ground, anchor.head)[1] for anchor in section.anchors]
    pins = {*toes, *(each + 1e-6 * height for each in heads + _outcrops(cells, ground, height))}
    edges = [edge for load in section.surcharges for edge in (load.start, load.end)]
    loads = np.interp(edges + [pile.x for pile in section.piles], ground[:, 1], along).tolist()
    corners = sorted({*pins, *loads, *(distance_to[point] for point in main)})
    return _stations(corners, height), np.array(sorted(pins))


def _outcrops(cells: NDArray[np.void], ground: Floats, height: float) -> list[float]:
    """Where a layer's top, or the water table, meets the ground."""
    x = np.array([cells["left"], cells["right"]])
    y = (cells["bottom"] + cells["bottom_gradient"] * x).reshape(-1, 1)
    (along, xs, ys), (lengths, runs, rises) = ground[:-1].T, (ground[1:] - ground[:-1]).T
    dx, dy = x.reshape(-1, 1) - xs, y - ys
    share = (dx * runs + dy * rises) / lengths**2
    touches = (np.abs(dx * rises - dy * runs) < 1e-7 * height * lengths) & (np.abs(share - 0.5) < 0.5 - 1e-6)
    return sorted({round(each, 9) for each in (along + share * lengths)[touches].tolist()})


def _stations(corners: list[float], height: float) -> Floats:
    spans = [height, *(end - start for start, end in pairwise(corners)), height]
    sizes = [max(min(*either_side, height), 0.15 * height) for either_side in pairwise(spans)]
    found = list(corners)
    for (start, end), (first, last) in zip(pairwise(corners), pairwise(sizes), strict=True):
        if end - start > 0.02 * height:
            reach = 0.42 * (end - start)
            found.append((start + end) / 2)
            found += [start + first * step for step in SPREAD if first * step < reach]
            found += [end - last * step for step in SPREAD if last * step < reach]
    return np.sort(found)


def _pairs(section: Section, ground: Floats, stations: Floats, pinned: Places, effort: Effort) -> tuple[Places, Places]:
    """The exits and entries of the first survey. The further apart they are, the more are passed over."""
    exits = np.arange(len(stations))[:, None]
    apart = exits.T - exits
    stride = 2 ** np.log2(np.maximum(2 * apart / effort.partners, 2)).astype(int)
    is_pinned = np.zeros(exits.shape, bool)
    is_pinned[pinned] = True
    kept = (exits.T % stride == 0) & ((exits % stride == 0) | is_pinned)
    is_pinned[pinned - 1] = True
    kept |= is_pinned & (apart <= effort.near)
    exits, entries = (kept & can_slide(section, ground, stations)).nonzero()
    return exits, entries


def can_slide(section: Section, ground: Floats, stations: Floats) -> NDArray[np.bool_]:
    """By exit and entry. Only a load can push soil along ground that never rises."""
    rises = [0.0, *(max(b[1] - a[1], 0.0) for a, b in pairwise(section.ground))]
    risen = stations if section.surcharges else np.interp(stations, ground[:, 0], list(accumulate(rises)))
    return risen > risen[:, None]


def _floors(section: Section) -> list[Straight]:
    """The lines on which the longest parts of layers' tops lie, from the bottom up."""
    lengths: dict[Straight, float] = {}
    base, highest = section.base_level, section.highest
    for layer in section.layers:
        for (x0, y0), (x1, y1) in pairwise(layer.top or ()):
            if x1 > x0 and base < max(y0, y1) and min(y0, y1) < highest:
                gradient = (y1 - y0) / (x1 - x0)
                line = round(y0 - gradient * x0, 9), round(gradient, 11)
                lengths[line] = lengths.get(line, 0.0) + x1 - x0
    return sorted(sorted(lengths, key=lambda line: -lengths[line])[:MOST_FLOORS])


def given_circle(section: Section, run: Run, depth: float) -> Floats:
    """The slips to the left along the section's own circle that end in a crack of this depth, the worst first."""
    assert section.circle
    x, y, radius = section.circle.x, section.circle.y, section.circle.radius
    crossings = lines.arc_crossings(section.ground, x, y, radius)
    ends = lines.arc_crossings(tuple((a, b - depth) for a, b in section.ground), x, y, radius)
    starts = [_start(FAR_BELOW)]
    for exit, end in ((a, b) for a in crossings for b in ends if b[0] > a[0]):
        if depth and any(end[0] < other[0] for other in ends):
            continue
        chord = math.dist(exit, end)
        upright = (end[0] - exit[0]) / (chord + abs(end[1] - exit[1]))
        # This undoes the folding of the bulge in `trial_arc`.
        folded = math.sqrt(min(math.tan(math.asin(min(chord / (2 * radius), 1)) / 2) / upright, 1))
        along = [lines.nearest(section.ground, point)[1] for point in (exit, (end[0], end[1] + depth))]
        starts.append(_start(FAR_BELOW, along[0], along[1], math.tan(math.asin(folded) / 2)))
    found = run(np.array(starts))
    return found[np.argsort(found[:, FACTOR])]
