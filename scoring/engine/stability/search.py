"""Where to look for the critical circle of any section: a survey of slips, then descents from the best."""

import math
from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from scoring.engine.stability import lines
from scoring.engine.stability.cells import FAR_BELOW
from scoring.engine.stability.section import Section

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Run = Callable[..., Floats]  # `run`, with its solver and model filled in

FOUND_COLUMNS = 11
FACTOR, EXIT, ENTRY, BULGE, ARC = range(5)  # the columns of a row that is found; the arc takes seven
BULGES = (0.03, 0.25, 0.4, 0.55, 1.0)
# Stations spread out from each corner, at these multiples of the size of the feature there.
SPREAD = (0.1, 0.3, 0.6, 1.0, 1.5, 2.2, 3.2, 5, 8, 13, 25, 50, 100)
PARTNERS = 24  # beyond this many stations apart, pairs are thinned out
MOST_FLOORS = 12
MOST_BENDS = 24
DESCENTS = 12
CONTENDER = 1.5  # a start this many times the best surveyed factor may yet descend below it
POLISHED = 3
CLOSE_LOOK = np.array(list(product((-2, -1, 0, 1, 2), (-2, -1, 0, 1, 2), (*np.linspace(0.15, 0.7, 10), 1))))
CLOSE_DESCENTS = 6


def run(search_from: Callable[..., None], model: tuple, starts: Floats, within: float = 0.0) -> Floats:
    found = np.empty((len(starts), FOUND_COLUMNS))
    search_from(model, np.ascontiguousarray(starts, dtype=float), within, found)
    return found


def critical(section: Section, cells: NDArray[np.void], ground: Floats, run: Run) -> Floats:
    """The worst slip to the left, then the worst in other valleys. A factor is infinite where there is none."""
    stations, pins = stations_of(section, cells, ground)
    exits, entries = _pairs(stations, pins)
    # A weak layer's critical circle touches the strong one below, so each level is a floor in turn.
    shapes = [(section.base_level, bulge) for bulge in BULGES] + [(y, 1.0) for y in _floors(section)]
    starts = np.zeros((len(exits), len(shapes), 6))
    starts[:, :, [0, BULGE]] = shapes
    starts[:, :, EXIT], starts[:, :, ENTRY] = stations[exits, None], stations[entries, None]
    factors = run(starts.reshape(-1, 6))[:, FACTOR].reshape(starts.shape[:2])

    steps = np.gradient(stations) / 2
    starts[:, :, 4], starts[:, :, 5] = steps[exits, None], steps[entries, None]
    pairs, shapes_found = valleys(factors, exits, entries, len(stations))
    # Each shape's own best goes too: cohesionless soil has many equal shallow slips, which would crowd it out.
    kept = np.union1d(np.arange(len(pairs))[:DESCENTS], np.unique(shapes_found, return_index=True)[1])
    chosen = list(starts[pairs[kept], shapes_found[kept]])
    # The factor has a kink at a pin, so slips that leave exactly there and just before it are searched apart.
    for pin in np.searchsorted(stations, pins):
        for station, exit_step in ((pin, 0), (pin - 1, 1)):
            rows = np.flatnonzero(exits == station)
            if len(rows) and factors[rows].min() <= CONTENDER * factors.min():
                pair, shape = np.unravel_index(factors[rows].argmin(), (len(rows), len(shapes)))
                chosen.append(starts[rows[pair], shape] * [1, 1, 1, 1, exit_step, 1])
    chosen.append(_worst_skin(section, ground[:, 0], run))
    return _descend(run, np.array(chosen))


def _worst_skin(section: Section, along: Floats, run: Run) -> Floats:
    """The start for the worst slip within one segment of the ground, however short."""
    starts = np.array(
        [
            (section.base_level, exit, entry, bulge, 0.1 * (entry - exit), -0.1 * (entry - exit))
            for exit, entry in pairwise(along)
            for bulge in BULGES
        ]
    )
    return starts[run(starts)[:, FACTOR].argmin()]


def _descend(run: Run, starts: Floats) -> Floats:
    found = run(starts, 3e-4)
    # Thin layers make valleys narrower than the survey's mesh, so look again, closely, around the best.
    best = found[:, FACTOR].argmin()
    close = np.tile(starts[best], (len(CLOSE_LOOK), 1))
    close[:, 4] = close[:, 5]
    close[:, EXIT : BULGE + 1] = CLOSE_LOOK * [*close[0, 4:], 1] + [*found[best, EXIT:BULGE], 0]
    close = close[np.argsort(run(close)[:, FACTOR])[:CLOSE_DESCENTS]] * [1, 1, 1, 1, 0.4, 0.4]
    starts, found = np.vstack([starts, close]), np.vstack([found, run(close, 3e-4)])
    others = found[np.argsort(found[:, FACTOR])]
    # A simplex can stall on a ridge. Starting the best afresh, stepping the other way, frees it.
    for _ in range(3):
        leaders = np.argsort(found[:, FACTOR])[:POLISHED]
        starts = starts[leaders] * [1, 1, 1, 1, -0.6, -0.6]
        starts[:, EXIT : BULGE + 1] = found[leaders, EXIT : BULGE + 1]
        found = run(starts, 2e-5)
    return np.vstack([found[found[:, FACTOR].argmin()], others])


def stations_of(section: Section, cells: NDArray[np.void], ground: Floats) -> tuple[Floats, Floats]:
    """Distances along the ground at which to try a slip's ends, and those of them at which to pin an exit."""
    along, x, _ = ground.T
    bends, toes = _main_bends(ground)
    # A slip that leaves just above an anchor's head, or just above a stronger soil, escapes it.
    heads = [lines.nearest(section.ground, anchor.head)[1] for anchor in section.anchors]
    escapes = np.array(heads + _outcrops(section, cells, ground)) + 1e-6 * section.height
    edges = [edge for load in section.surcharges for edge in (load.start, load.end)]
    loads = np.interp(edges + [pile.x for pile in section.piles], x, along)
    pins = np.unique(np.concatenate([toes, escapes]))
    corners = np.unique(np.concatenate([along[[0, -1]], bends, loads]))
    return _stations(np.union1d(corners, pins), section.height), pins


def _main_bends(ground: Floats) -> tuple[Floats, Floats]:
    """Distances to the bends that shape the ground most, and to those of them that are toes."""
    while True:
        _, dx, dy = np.diff(ground, axis=0).T
        areas = dx[:-1] * dy[1:] - dy[:-1] * dx[1:]
        if len(areas) <= MOST_BENDS:
            return ground[1:-1, 0], ground[1:-1, 0][areas > 0]
        ground = np.delete(ground, np.abs(areas).argmin() + 1, axis=0)


def _outcrops(section: Section, cells: NDArray[np.void], ground: Floats) -> list[float]:
    """Where a layer's top, or the water table, meets the ground."""
    cells = cells[cells["bottom"] > FAR_BELOW]
    x = np.stack([cells["left"], cells["right"]])
    points = np.column_stack([x.ravel(), (cells["bottom"] + cells["bottom_gradient"] * x).ravel()])
    start, span = ground[:-1], np.diff(ground, axis=0)
    offsets = points[:, None, :] - start[:, 1:]
    share = (offsets * span[:, 1:]).sum(2) / span[:, 0] ** 2
    touching = np.abs(offsets - share[:, :, None] * span[:, 1:]).sum(2) < 1e-7 * section.height
    between_corners = touching & (share > 1e-6) & (share < 1 - 1e-6)
    return np.unique((start[:, 0] + share * span[:, 0])[between_corners].round(9)).tolist()


def _stations(corners: Floats, height: float) -> Floats:
    spans = np.diff(corners)
    sizes = np.minimum(np.append(spans, height), np.append(height, spans)).clip(0.15 * height, height)
    found = list(corners)
    for (start, end), (first, last) in zip(pairwise(corners), pairwise(sizes), strict=True):
        if end - start > 0.02 * height:
            reach = 0.42 * (end - start)
            found.append((start + end) / 2)
            found += [start + first * step for step in SPREAD if first * step < reach]
            found += [end - last * step for step in SPREAD if last * step < reach]
    return np.sort(found)


def _pairs(stations: Floats, pins: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    exits, entries = np.triu_indices(len(stations), 1)
    stride = 2 ** np.log2(np.maximum(2 * (entries - exits) / PARTNERS, 1)).astype(int)
    kept = (entries % stride == 0) & ((exits % stride == 0) | np.isin(stations, pins)[exits])
    return exits[kept], entries[kept]


def _floors(section: Section) -> list[float]:
    """The levels of layers' tops, those that run longest first."""
    lengths: dict[float, float] = {}
    for layer in section.layers:
        for (x0, y0), (x1, y1) in pairwise(layer.top or ()):
            if section.base_level < (y := min(y0, y1)) < section.highest:
                lengths[y] = lengths.get(y, 0.0) + x1 - x0
    return sorted(lengths, key=lambda y: -lengths[y])[:MOST_FLOORS]


def valleys(factors: Floats, exits: Places, entries: Places, count: int) -> tuple[Places, Places]:
    """The pairs and shapes of the surveyed slips that are lower than their neighbours of that shape, lowest first."""
    grid = np.full((count + 2, count + 2, factors.shape[1]), np.inf)
    grid[exits + 1, entries + 1] = factors
    lowest = np.isfinite(factors)
    for across, down in ((0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)):
        lowest &= factors <= grid[exits + across, entries + down]
    pairs, shapes = np.nonzero(lowest)
    order = np.argsort(factors[lowest], kind="stable")
    return pairs[order], shapes[order]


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
