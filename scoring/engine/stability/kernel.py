"""Bishop's simplified method and the descent to a critical circle, compiled.

All compiled code is in this one file because numba's cache notices changes only to a function's own file.
The soil always slides to the left here; `bishop` mirrors a section to check the other way.

A trial slip is an exit and an entry, both as distances along the ground, and a bulge from 0 (the
chord) to 1 (as deep as the firm base and a vertical entry allow). Sums over slices are integrals by
Gauss's rule, along each stretch of the arc that lies in one cell.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from scoring.engine.stability.cells import GAUSS_POINTS, Model
from scoring.engine.stability.section import WATER_UNIT_WEIGHT

Floats = NDArray[np.float64]
Arc = tuple[float, float, float, float, float, float, float]  # centre x, y, radius; exit x, y; end x, y
Trial = tuple[float, float, float, float]  # factor, exit, entry, bulge

# Every fast-math licence but those that assume away infinity and NaN, which mark circles that cannot slip.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}
exported = njit(cache=True, nogil=True, **OPTIONS)
# These allocate nothing, so they need no reference counting; their callers' caches hold them.
INTERNAL_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "_nrt": False}
internal = njit(**OPTIONS, **INTERNAL_OPTIONS)

NODES, WEIGHTS = np.polynomial.legendre.leggauss(GAUSS_POINTS)
NO_STRENGTH = 1e-4  # a factor this low is as bad as any, so the search stops
NARROWEST = 1e-6  # metres; across less, rounding outweighs the soil
# At the edge of a load, cohesionless soil fails on a slip of no size. That says nothing about the slope.
SHORTEST_LOADED = 1.0
FACE_TOLERANCE = 3e-5
FLATTEST = 2e-3  # the bulge that stands for a plane


@internal
def _span_below(intercept: float, gradient: float, x: float, y: float, radius: float) -> tuple[float, float]:
    """The x range over which a circle's lower half is below a line. It is empty if it ends before it starts."""
    above = intercept + gradient * x - y
    steepness = 1 + gradient * gradient
    squared = radius * radius * steepness - above * above
    if squared <= 0:
        return (-math.inf, math.inf) if above > 0 else (math.inf, math.inf)
    root = math.sqrt(squared)
    left, right = (-above * gradient - root) / steepness, (-above * gradient + root) / steepness
    return (
        x + left if above + gradient * left < 0 else -math.inf,
        x + right if above + gradient * right < 0 else math.inf,
    )


@internal
def _half_tangent(sine: float) -> float:
    return sine / (1 + math.sqrt(max(1 - sine * sine, 0.0)))


@internal
def _add_stretch(model: Model, cell: np.void, arc: Arc, start: float, end: float, count: int) -> float:
    """Store one stretch's slices from `count` on, and return its driving moment over the radius.

    The variable of integration is tan(α/2): smooth at a vertical entry, and free of trigonometry.
    """
    centre_x, centre_y, radius = arc[:3]
    first, last = _half_tangent((start - centre_x) / radius), _half_tangent((end - centre_x) / radius)
    middle, half = (first + last) / 2, (last - first) / 2
    drive = 0.0
    for point in range(GAUSS_POINTS):
        t = middle + half * NODES[point]
        scale = 1 / (1 + t * t)
        sine, cosine = 2 * t * scale, (1 - t * t) * scale
        x, y = centre_x + radius * sine, centre_y - radius * cosine
        width = 2 * radius * cosine * scale * half * WEIGHTS[point]
        top = cell["top"] + cell["top_gradient"] * x
        own = cell["unit_weight"] * (top - y)
        weight = own + cell["weight"] + cell["weight_x"] * x
        moment = own * (top + y) / 2 + cell["moment"] + (cell["moment_x"] + cell["moment_xx"] * x) * x
        water = WATER_UNIT_WEIGHT * (cell["water"] + cell["water_gradient"] * x - y)
        load = weight + cell["surcharge"]
        effective = max(load - max(cell["ru"] * weight, water), 0.0)
        slot = np.uint64(count + point)
        model.strength[slot] = (cell["cohesion"] + effective * cell["friction"]) * width
        model.cosine[slot] = cosine
        model.tilt[slot] = sine * cell["friction"]
        drive += (load * sine + model.kh * (weight * centre_y - moment) / radius) * width
    return drive


@internal
def _add_anchors(model: Model, arc: Arc, count: int, slack_too: np.bool_) -> tuple[float, int]:
    """Store the anchors' resistance as further slices. Returns the drive that active ones remove, and the new count.

    A slip so steep that it would shorten a bar leaves it slack. With `slack_too`, stressed bars pull even then.
    """
    centre_x, centre_y, radius, exit_x, _, end_x, _ = arc
    held = 0.0
    for index in range(len(model.anchors)):
        anchor = model.anchors[index]
        x, y, dx, dy = anchor["x"] - centre_x, anchor["y"] - centre_y, anchor["dx"], anchor["dy"]
        inside = radius * radius - x * x - y * y
        lever = x * dy - y * dx
        pulls = lever > 0 or (slack_too and anchor["active"] and dx > 0)
        if inside <= 0 or not pulls or not exit_x - 1e-9 <= anchor["x"] <= end_x:
            continue
        foot = -(x * dx + y * dy)
        along = foot + math.sqrt(foot * foot + inside)
        through_crack = anchor["x"] + along * dx > end_x
        if through_crack:
            along = (end_x - anchor["x"]) / dx
        if along >= anchor["length"]:
            continue
        force = anchor["force"] * min((anchor["length"] - along) / anchor["bond_length"], 1.0)
        if anchor["active"]:
            held += force * lever / radius
        else:
            model.strength[count], model.cosine[count], model.tilt[count] = force * lever / radius, 1.0, 0.0
            count += 1
        if anchor["active"] and dy < 0 and not through_crack:
            # The pull presses on the slip where the bar crosses it, which adds friction there.
            x, y = x + along * dx, y + along * dy
            friction = _friction_at(model, centre_x + x, centre_y + y)
            model.strength[count] = -force * dy * friction
            model.cosine[count], model.tilt[count] = max(-y / radius, 1e-9), x / radius * friction
            count += 1
    return held, count


@internal
def _friction_at(model: Model, x: float, y: float) -> float:
    for index in range(len(model.cells)):
        cell = model.cells[index]
        if cell["left"] <= x <= cell["right"] and y >= cell["bottom"] + cell["bottom_gradient"] * x:
            return cell["friction"]
    return 0.0


@internal
def _balance(model: Model, count: int, drive: float, guess: float) -> float:
    """Solve drive = Σ strength / (F·cos α + sin α·tan φ) for F.

    Above the F at which a denominator vanishes the sum only falls, so there is one root. Newton's method
    runs on the sum's reciprocal, which is nearly straight. With no positive root the factor is 0.
    """
    if not drive > 0:
        return math.inf
    low, factor = 0.0, min(max(guess, 0.01), 1e6)
    for _ in range(100):
        total = slope = 0.0
        blocked = 0
        for index in range(count):
            inverse = 1 / (factor * model.cosine[index] + model.tilt[index])
            share = model.strength[index] * inverse
            total += share
            slope += share * inverse * model.cosine[index]
            blocked += inverse < 0
        if blocked:
            for index in range(count):
                low = max(low, -model.tilt[index] / model.cosine[index])
            factor = 1.5 * low
            continue
        if total <= 0:
            return 0.0
        excess = total / drive - 1
        step = total * excess / slope
        if abs(excess) < 2e-3 and abs(step) < 2e-3 * factor:
            return factor + step
        if excess < 0 and factor - low < 1e-6 * (1 + low):
            return low
        factor = max(factor + step, low + 0.1 * (factor - low))
    return math.inf


@internal
def _bishop(model: Model, arc: Arc, guess: float) -> float:
    """The factor of safety on one arc; infinite if the arc leaves the soil or nothing drives it."""
    x, y, radius, exit_x, exit_y, end_x, end_y = arc
    tiny = (end_x - exit_x) ** 2 + (end_y - exit_y) ** 2 < SHORTEST_LOADED**2
    count: Any = np.int64(0)  # numba would compile a plain 0 as a type of its own
    drive = covered = 0.0
    for index in range(len(model.cells)):
        cell = model.cells[index]
        if cell["left"] >= end_x:
            break
        if cell["right"] <= max(exit_x, cell["left"]):
            continue
        if tiny and cell["surcharge"] > 0:
            return math.inf
        start, end = _span_below(cell["top"], cell["top_gradient"], x, y, radius)
        start, end = max(start, cell["left"], exit_x), min(end, cell["right"], end_x)
        if end <= start:
            continue
        dips, returns = _span_below(cell["bottom"], cell["bottom_gradient"], x, y, radius)
        for side in range(2):
            first, last = (max(start, returns), end) if side else (start, min(end, dips))
            if last > first:
                drive += _add_stretch(model, cell, arc, first, last, count)
                count += GAUSS_POINTS
                covered += last - first
    if covered < (end_x - exit_x) * (1 - 1e-5):
        return math.inf
    water = model.crack_water
    drive += WATER_UNIT_WEIGHT * water * water / 2 * (y - end_y - water / 3) / radius
    if not len(model.anchors):
        return _balance(model, count, drive, guess)
    held, slices = _add_anchors(model, arc, count, np.bool_(False))
    factor = _balance(model, slices, drive - held, guess)
    # On a steep slip a stressed bar adds both drive and friction. It counts there only if that is a gain.
    held_by_all, slices = _add_anchors(model, arc, count, np.bool_(True))
    return factor if held_by_all == held else max(factor, _balance(model, slices, drive - held_by_all, guess))


@internal
def _on_ground(ground: Floats, distance: float) -> tuple[float, float]:
    distance = min(max(distance, 0.0), ground[-1, 0])
    after = 1
    while ground[after, 0] < distance:
        after += 1
    back = (ground[after, 0] - distance) / (ground[after, 0] - ground[after - 1, 0])
    return (
        ground[after, 1] - back * (ground[after, 1] - ground[after - 1, 1]),
        ground[after, 2] - back * (ground[after, 2] - ground[after - 1, 2]),
    )


@internal
def _arc(model: Model, floor: float, exit: float, entry: float, bulge: float) -> Arc:
    """The arc of a trial slip that stays above `floor`. Its radius is 0 if there is none."""
    x0, y0 = _on_ground(model.ground, exit)
    x1, y1 = _on_ground(model.ground, entry)
    y1 -= model.crack_depth
    dx, dy = x1 - x0, y1 - y0
    if dx < NARROWEST or min(y0, y1) < floor:
        return 0.0, 0.0, 0.0, x0, y0, x1, y1
    chord = math.sqrt(dx * dx + dy * dy)
    # Each is the tangent of a quarter of the angle that the arc subtends.
    upright = dx / (chord + abs(dy))
    touching = (y0 + y1 - 2 * floor + 2 * math.sqrt((y0 - floor) * (y1 - floor))) / (chord + dx)
    # Folding makes both limits smooth turning points, so the descent needs no bounds.
    folded = 2 * bulge / (1 + bulge * bulge)
    t = min(upright, touching) * max(folded * folded, FLATTEST)
    if t < 1e-7:
        return 0.0, 0.0, 0.0, x0, y0, x1, y1
    offset = (1 - t * t) / (4 * t)
    return (
        (x0 + x1) / 2 - dy * offset,
        (y0 + y1) / 2 + dx * offset,
        chord * (1 + t * t) / (4 * t),
        x0,
        y0,
        x1,
        y1,
    )


@internal
def _try(model: Model, floor: float, exit: float, entry: float, bulge: float, guess: float) -> Trial:
    arc = _arc(model, floor, exit, entry, bulge)
    return _bishop(model, arc, guess) if arc[2] > 0 else math.inf, exit, entry, bulge


@internal
def _between(a: Trial, b: Trial, share: float) -> Trial:
    return 0.0, a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]), a[3] + share * (b[3] - a[3])


@internal
def _ordered(a: Trial, b: Trial) -> tuple[Trial, Trial]:
    return (b, a) if b[0] < a[0] else (a, b)


@internal
def _try_between(model: Model, floor: float, a: Trial, b: Trial, share: float, guess: float) -> Trial:
    _, exit, entry, bulge = _between(a, b, share)
    return _try(model, floor, exit, entry, bulge, guess)


@internal
def _descend(model: Model, floor: float, start: Trial, exit_step: float, step: float, within: float) -> Trial:
    """Nelder and Mead's descent, until the simplex's factors agree `within` that fraction.

    With no `exit_step` the exit is pinned, and the simplex is a triangle that leaves `good` out.
    """
    factor, exit, entry, bulge = best = start
    poor = _try(model, floor, exit, entry + step, bulge, factor)
    worst = _try(model, floor, exit, entry, bulge + 0.12, factor)
    good = _try(model, floor, exit + exit_step, entry, bulge, factor) if exit_step else best
    for _ in range(200):
        poor, worst = _ordered(poor, worst)
        if exit_step:
            best, good = _ordered(best, good)
            good, worst = _ordered(good, worst)
        best, poor = _ordered(best, poor)
        if exit_step:
            good, poor = _ordered(good, poor)
        else:
            poor, worst = _ordered(poor, worst)
        factor = best[0]
        if factor < NO_STRENGTH or not worst[0] - factor > within * factor:
            break
        centre = _between(best, poor, 0.5)
        if exit_step:
            centre = _between(centre, good, 1 / 3)
        new = _try_between(model, floor, centre, worst, -1.0, factor)
        if new[0] < factor:
            new = _ordered(new, _try_between(model, floor, centre, worst, -2.0, factor))[0]
        elif new[0] >= poor[0]:
            nearer = _ordered(worst, new)[0]
            new = _try_between(model, floor, centre, nearer, 0.5, factor)
            if new[0] >= nearer[0]:
                new = _try_between(model, floor, best, worst, 0.5, factor)
                poor = _try_between(model, floor, best, poor, 0.5, factor)
                if exit_step:
                    good = _try_between(model, floor, best, good, 0.5, factor)
        worst = new
    return best


@internal
def _challenge(
    model: Model, floor: float, best: Trial, rival: Trial, margin: float, exit_step: float, step: float
) -> Trial:
    """Descend from `rival` too, if it starts within `margin` of the best so far."""
    if best[0] < NO_STRENGTH or not rival[0] < (1 + margin) * best[0]:
        return best
    return _ordered(best, _descend(model, floor, rival, exit_step, step, FACE_TOLERANCE))[0]


@internal
def _search_one_face(model: Model, floor: float) -> Trial:
    """The critical slip of one soil and one face, from a start in each family that has its own minimum."""
    toe, crest, end = model.ground[1, 0], model.ground[2, 0], model.ground[3, 0]
    run, height, depth = model.ground[2, 1], model.ground[2, 2], -floor
    step = 0.2 * height

    # Toe circles, down to the skin of a cohesionless face.
    start = _try(model, floor, toe, crest + 0.4 * height, 0.55, 1.0)
    start = _ordered(start, _try(model, floor, toe, crest + 0.1 * height, 0.4, start[0]))[0]
    start = _ordered(start, _try(model, floor, toe, crest + 0.002 * height, 0.05, start[0]))[0]
    best = _descend(model, floor, start, 0.0, 0.5 * (start[2] - crest), FACE_TOLERANCE)
    factor, _, entry, bulge = best

    # Toe circles with a vertical entry, and those that a steep face's flatter entries hide.
    if run < 1.2 * height:
        upright = abs(bulge - 1) < 0.15
        behind = (entry - crest) * (1.3 if upright else 0.75)
        rival = _try(model, floor, toe, crest + behind, 0.45 if upright else 0.95, factor)
        best = _challenge(model, floor, best, rival, 0.03, 0.0, 0.15 * behind)

    # Circles that leave just beyond the toe.
    rival = _try(model, floor, toe - 0.15 * height, entry + 0.1 * height, bulge, factor)
    best = _challenge(model, floor, best, rival, 0.03, -step, step)

    # Circles down to the firm base. Shaking and high pore pressure make them very wide.
    reach = 0.3 * height + 0.9 * depth
    rival = _try(model, floor, toe - reach, crest + reach + step, 0.9, factor)
    rival = _ordered(rival, _try(model, floor, 0.4 * toe, 0.2 * crest + 0.8 * end, 0.9, factor))[0]
    best = _challenge(model, floor, best, rival, 0.3 if model.kh else 0.15, 0.3 * reach, -0.3 * reach)

    # A shallow firm base holds a toe circle up, and the worst slip may then leave on the face.
    if depth < 0.5 * height + 0.1 * run:
        face = crest - toe
        rival = _try(model, floor, toe + 0.08 * face, entry, 0.9, factor)
        rival = _ordered(rival, _try(model, floor, toe + 0.45 * face, crest + 2.5 * step, 0.9, factor))[0]
        best = _challenge(model, floor, best, rival, 0.15, 0.1 * face, step)
    return best


@internal
def _record(model: Model, floor: float, trial: Trial, found: Floats) -> None:
    found[0], found[1], found[2], found[3] = trial
    found[4], found[5], found[6], found[7], found[8], found[9], found[10] = _arc(
        model, floor, trial[1], trial[2], trial[3]
    )


@exported
def search_from(model: Model, starts: Floats, within: float, found: Floats) -> None:
    """Descend from each row of `starts`: floor, exit, entry, bulge, the exit's step and the entry's.

    With `within` 0 each slip is only checked. A row of `found` receives the trial, then its arc.
    """
    guess = 1.0
    for row in range(len(starts)):
        floor = starts[row, 0]
        trial = _try(model, floor, starts[row, 1], starts[row, 2], starts[row, 3], guess)
        if trial[0] < math.inf:
            guess = trial[0]
            if within:
                trial = _descend(model, floor, trial, starts[row, 4], starts[row, 5], within)
        _record(model, floor, trial, found[row])


@exported
def search_faces(blank: Model, faces: NDArray[np.void], found: Floats) -> None:
    """Search one-face slopes, each written in turn into a blank model of three cells."""
    cells, ground = blank.cells, blank.ground
    for row in range(len(faces)):
        face = faces[row]
        run, height = face["run"], face["height"]
        crest = face["before"] + math.sqrt(run * run + height * height)
        ground[0, 1], ground[1, 0] = -face["before"], face["before"]
        ground[2, 0], ground[2, 1], ground[2, 2] = crest, run, height
        ground[3, 0], ground[3, 1], ground[3, 2] = crest + face["after"], run + face["after"], height
        for index in range(3):
            cell = cells[index]
            cell["left"], cell["right"], cell["ru"] = ground[index, 1], ground[index + 1, 1], face["ru"]
            cell["unit_weight"], cell["cohesion"] = face["unit_weight"], face["cohesion"]
            cell["friction"] = face["friction"]
        cells[1]["top_gradient"], cells[2]["top"] = height / run, height
        model = Model(cells, ground, blank.anchors, blank.strength, blank.cosine, blank.tilt, face["kh"], 0.0, 0.0)
        _record(model, face["floor"], _search_one_face(model, face["floor"]), found[row])
