"""Where to look for the critical circle of any section: a survey of slips, then descents from the best."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.engine.progress import check_time
from scoring.engine.stability import lines
from scoring.engine.stability.cells import FAR_BELOW
from scoring.engine.stability.section import Section

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Run = Callable[..., Floats]  # `run`, with its solver and model filled in

FOUND_COLUMNS = 11
FACTOR, EXIT, ENTRY, BULGE, ARC = range(5)  # the columns of a row that is found; the arc takes seven
FLOOR, EXIT_STEP, ENTRY_STEP = 0, 4, 5  # a start has these columns too, around the same EXIT, ENTRY and BULGE
BULGES = (0.03, 0.25, 0.4, 0.55, 1.0)
# Stations spread out from each corner, at these multiples of the size of the feature there.
SPREAD = (0.1, 0.3, 0.6, 1.0, 1.5, 2.2, 3.2, 5, 8, 13, 25, 50, 100)
CLOSER_LOOKS = (16, 8)  # how many of the best slips then have their neighbours surveyed, each time
AROUND = np.array(list(product((-1, 0, 1), repeat=2)))
ROUGHLY = 3e-4  # the first descents stop when their factors agree this closely
MOST_FLOORS = 12
MOST_BENDS = 24
THIN_LAYER = 0.08  # of the height
CLOSE_LOOK = np.array(list(product((-2, -1, 0, 1, 2), (-2, -1, 0, 1, 2), (*np.linspace(0.15, 0.7, 10), 1))))


class Effort(NamedTuple):
    neighbours: int  # beyond this many stations apart, the first survey takes every other one
    partners: int  # and beyond this many, fewer still
    lowest: int  # how many surveyed slips are looked through for valleys
    descents: int
    contender: float  # a start this many times the best surveyed factor may yet descend below it
    close_descents: int
    polished: int


# A thin layer makes valleys narrower than the survey's mesh, and deeper than they first look.
THOROUGH = Effort(neighbours=24, partners=24, lowest=3000, descents=14, contender=2.0, close_descents=6, polished=3)
QUICK = Effort(neighbours=0, partners=10, lowest=300, descents=6, contender=1.25, close_descents=0, polished=2)


def run(search_from: Callable[..., None], model: tuple, starts: Floats, within: float = 0.0) -> Floats:
    check_time()
    found = np.empty((len(starts), FOUND_COLUMNS))
    search_from(model, np.ascontiguousarray(starts, dtype=float), within, found)
    return found


def critical(section: Section, cells: NDArray[np.void], ground: Floats, run: Run) -> Floats:
    """The worst slip to the left, then the worst in other valleys. A factor is infinite where there is none."""
    stations, pins = stations_of(section, cells, ground)
    pinned = stations.searchsorted(pins)
    # A weak layer's critical circle touches the strong one below, so each level is a floor in turn.
    shapes = [(section.base_level, bulge) for bulge in BULGES] + [(y, 1.0) for y in _floors(section)]
    effort = THOROUGH if section.anchors or section.piles or _has_thin_layer(section, cells) else QUICK
    survey = Survey(stations, np.array(shapes), run, effort)
    exits, entries = _pairs(section, ground, stations, pinned, effort)
    survey.check(survey.places(exits[:, None], entries[:, None], np.arange(len(shapes))).ravel())
    for count in CLOSER_LOOKS:
        survey.check_around(survey.leaders(count))

    chosen = survey.starts(survey.contenders(survey.leaders(effort.descents)))
    # The factor has a kink at a pin, so slips that leave exactly there and just before it are searched apart.
    from_pins = survey.starts(survey.best_from(pinned))
    from_pins[:, EXIT_STEP] = 0
    before_pins = survey.starts(survey.best_from(pinned - 1))
    skin = _worst_skin(section, ground[:, 0].tolist(), pins.tolist(), run)
    return _descend(run, np.concatenate([chosen, from_pins, before_pins, skin]), effort)


def _has_thin_layer(section: Section, cells: NDArray[np.void]) -> bool:
    layers, widths = cells["layer"].astype(int), cells["right"] - cells["left"]
    middles = cells["left"] + widths / 2
    thicknesses = cells["top"] - cells["bottom"] + (cells["top_gradient"] - cells["bottom_gradient"]) * middles
    return bool((np.bincount(layers, (thicknesses - THIN_LAYER * section.height) * widths) < 0).any())


def _distinct(places: Places) -> Places:
    return np.array(sorted(set(places.tolist())), np.intp)  # several times quicker than np.unique, for so few


class Survey:
    """The factors of slips between stations, by exit, entry and shape. A slip is known by its place in that grid."""

    def __init__(self, stations: Floats, shapes: Floats, run: Run, effort: Effort) -> None:
        # A margin of one station each way gives every slip its eight neighbours.
        self.stations = np.concatenate([stations[:1], stations, stations[-1:]])
        self.steps = np.concatenate([[0], self.stations[2:] - self.stations[:-2], [0]]) / 4
        self.shapes, self.run, self.effort = shapes, run, effort
        self.grid = np.full((len(self.stations), len(self.stations), len(shapes)), np.inf)
        self.factors = self.grid.reshape(-1)
        self.unchecked = np.zeros(self.grid.shape, bool)
        self.unchecked[1:-1, 1:-1] = True
        self.around = (AROUND @ [len(self.stations), 1]) * len(shapes)
        self.checked = np.empty(0, np.intp)  # the lowest first

    def places(self, exits: Places, entries: Places, shapes: Places) -> Places:
        return ((exits + 1) * len(self.stations) + entries + 1) * len(self.shapes) + shapes

    def starts(self, places: Places) -> Floats:
        exits, entries, shapes = np.unravel_index(places, self.grid.shape)
        starts = np.empty((len(places), 6))
        starts[:, FLOOR], starts[:, BULGE] = self.shapes[shapes].T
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

    def leaders(self, count: int) -> Places:
        """The lowest valleys, and each shape's own: sand has many equal shallow slips, which would crowd it out."""
        places = self.checked[: self.effort.lowest]
        is_valley = self.factors[places] <= self.factors[places[:, None] + self.around].min(1)
        each_shape = self.checked[(self.checked % len(self.shapes) == np.arange(len(self.shapes))[:, None]).argmax(1)]
        return _distinct(np.concatenate([places[is_valley][:count], each_shape]))

    def best_from(self, exits: Places) -> Places:
        rows = self.grid[exits + 1].reshape(len(exits), self.grid[0].size)
        return self.contenders((exits + 1) * rows.shape[1] + rows.argmin(1))

    def contenders(self, places: Places) -> Places:
        return places[
            self.factors[places] <= self.effort.contender * self.factors[self.checked[:1]].min(initial=np.inf)
        ]


def _worst_skin(section: Section, corners: list[float], pins: list[float], run: Run) -> Floats:
    """The start for the worst slip within one segment of the ground, or one soil's outcrop on it, however short."""
    floor, segments = section.base_level, list(pairwise(corners))
    parts = set(pairwise(sorted({*corners, *pins}))).difference(segments)
    spans = segments + [(0.95 * start + 0.05 * end, 0.05 * start + 0.95 * end) for start, end in sorted(parts)]
    starts = np.array(
        [(floor, start, end, bulge, (end - start) / 10, (start - end) / 10) for start, end in spans for bulge in BULGES]
    )
    return starts[[run(starts)[:, FACTOR].argmin()]]


def _descend(run: Run, starts: Floats, effort: Effort) -> Floats:
    found = run(starts, ROUGHLY)
    if effort.close_descents:
        best = found[:, FACTOR].argmin()
        close = starts[best : best + 1].repeat(len(CLOSE_LOOK), 0)
        close[:, EXIT_STEP] = close[:, ENTRY_STEP]
        close[:, EXIT : BULGE + 1] = CLOSE_LOOK * [*close[0, EXIT_STEP:], 1] + [*found[best, EXIT:BULGE], 0]
        close = close[run(close)[:, FACTOR].argsort()[: effort.close_descents]] * [1, 1, 1, 1, 0.4, 0.4]
        starts, found = np.concatenate([starts, close]), np.concatenate([found, run(close, ROUGHLY)])
    others = found[found[:, FACTOR].argsort()]
    # A simplex can stall on a ridge. Starting the best afresh, stepping the other way, frees it.
    for _ in range(4):
        leaders = found[:, FACTOR].argsort()[: effort.polished]
        starts, before = starts[leaders] * [1, 1, 1, 1, -0.6, -0.6], found[leaders, FACTOR]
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
    stride = 2 ** np.log2(np.maximum(2 * apart / effort.partners, 1 + (apart > effort.neighbours))).astype(int)
    is_pinned = np.zeros(exits.shape, bool)
    is_pinned[pinned] = True
    kept = (exits.T % stride == 0) & ((exits % stride == 0) | is_pinned)
    exits, entries = (kept & can_slide(section, ground, stations)).nonzero()
    return exits, entries


def can_slide(section: Section, ground: Floats, stations: Floats) -> NDArray[np.bool_]:
    """By exit and entry. Only a load can push soil along ground that never rises."""
    rises = [0.0, *(max(b[1] - a[1], 0.0) for a, b in pairwise(section.ground))]
    risen = stations if section.surcharges else np.interp(stations, ground[:, 0], list(accumulate(rises)))
    return risen > risen[:, None]


def _floors(section: Section) -> list[float]:
    """The levels of layers' tops, those that run longest first."""
    lengths: dict[float, float] = {}
    for layer in section.layers:
        for (x0, y0), (x1, y1) in pairwise(layer.top or ()):
            if section.base_level < (y := min(y0, y1)) < section.highest:
                lengths[y] = lengths.get(y, 0.0) + x1 - x0
    return sorted(lengths, key=lambda y: -lengths[y])[:MOST_FLOORS]


def given_circle(section: Section, run: Run, depth: float) -> Floats:
    """The slips to the left along the section's own circle that end in a crack of this depth, the worst first."""
    assert section.circle
    x, y, radius = section.circle.x, section.circle.y, section.circle.radius
    crossings = lines.arc_crossings(section.ground, x, y, radius)
    ends = lines.arc_crossings(tuple((a, b - depth) for a, b in section.ground), x, y, radius)
    starts = [[0.0] * 6]
    for exit, end in ((a, b) for a in crossings for b in ends if b[0] > a[0]):
        if depth and any(end[0] < other[0] for other in ends):
            continue
        chord = math.dist(exit, end)
        upright = (end[0] - exit[0]) / (chord + abs(end[1] - exit[1]))
        # This undoes the folding of the bulge in `trial_arc`.
        folded = math.sqrt(min(math.tan(math.asin(min(chord / (2 * radius), 1)) / 2) / upright, 1))
        along = [lines.nearest(section.ground, point)[1] for point in (exit, (end[0], end[1] + depth))]
        starts.append([FAR_BELOW, *along, math.tan(math.asin(folded) / 2), 0, 0])
    found = run(np.array(starts))
    return found[np.argsort(found[:, FACTOR])]
