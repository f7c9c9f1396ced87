"""The factor of safety of a row of slices, by each method's equations.

With k = 1/F, each slice's balance of forces gives the change in the thrust E across it:

    ΔE·(cos α + k·sin α·tan φ) + ΔX·(sin α − k·cos α·tan φ) = T − k·R

T is its loads resolved down the base, R is the strength that they alone would give, and X is the shear between
slices. Bishop and Janbu take X as 0, and balance moments or forces. Spencer, and Morgenstern and Price, take
X = λ·f(x)·E, and find the k and λ that balance both.
"""

import math

import numpy as np

from scoring.engine.stability.compiled.arcs import Arc
from scoring.engine.stability.compiled.options import Floats, Records, internal, merged
from scoring.engine.stability.compiled.slicer import hoek_brown_tangent
from scoring.engine.stability.compiled.soil import COSINE, NO_STRENGTH, STRENGTH, TILT, balance
from scoring.engine.stability.workspace import Equations

SINE, FRICTION, DRIVE, X, Y, SHAPE, SHEAR = range(3, 10)  # further rows of `terms`; SHAPE is f, and SHEAR is ΔX
BISHOP, JANBU, JANBU_CORRECTED, SPENCER, MORGENSTERN_PRICE = map(int, Equations)
LEAST_DENOMINATOR = 0.2  # below this a slice's normal force runs away, and the factor means nothing
STEEPEST_THRUST = 6.0  # the greatest λ, either way
# The range of λ that is trusted. Below it the toe hangs on the soil behind it, and the factor can be far too low.
LEAST_THRUST, MOST_THRUST = -0.2, 2.75
# A moment left over counts as none below this share of the force along the base times the slip's width.
BALANCED = 1e-3
# Where a given slip's λ is sought from, in turn, if the first guess fails.
OTHER_STARTS = (0.0, 0.3, 0.7, 1.5, -0.3, 3.0, -0.8)


@internal
def _simplified(count: int, slices: Records, terms: Floats, radius: float, guess: float) -> float:
    """Bishop's factor about the centre of a circle, or Janbu's if the radius is 0."""
    drive = held = 0.0
    for index in range(count):
        row = slices[index]
        sine, cosine, load = row["sine"], row["cosine"], row["weight"] + row["vertical"]
        share, turning = (1.0, 1 / radius) if radius else (1 / cosine, 0.0)
        effective = load + row["passive_vertical"] / guess - row["pore_pressure"] * row["width"]
        terms[STRENGTH, index] = (row["cohesion"] * row["width"] + effective * row["friction"]) * share
        terms[COSINE, index], terms[TILT, index], terms[SHEAR, index] = cosine, sine * row["friction"], 0.0
        drive += (load * sine + row["horizontal"] * cosine) * share - row["moment"] * turning
        held -= (row["passive_vertical"] * sine + row["passive_horizontal"] * cosine) * share
        held += row["passive_moment"] * turning
    terms[STRENGTH, count], terms[COSINE, count], terms[TILT, count] = held, 1.0, 0.0
    return balance(terms, count + 1, drive, guess)


@internal
def _resolve(count: int, slices: Records, terms: Floats, arc: Arc, half_sine: bool, k: float) -> float:
    """Write each slice's terms, with passive supports' friction as it is at `k`. Returns the loads' own moment."""
    moment = edge = 0.0
    for index in range(count):
        row = slices[index]
        sine, cosine, load = row["sine"], row["cosine"], row["weight"] + row["vertical"]
        down, left = row["passive_vertical"], row["passive_horizontal"]
        normal = (load + k * down) * cosine - (row["horizontal"] + k * left) * sine
        strength = row["cohesion"] * row["length"] + (normal - row["pore_pressure"] * row["length"]) * row["friction"]
        terms[STRENGTH, index] = strength - down * sine - left * cosine
        terms[DRIVE, index] = load * sine + row["horizontal"] * cosine
        terms[SINE, index], terms[COSINE, index], terms[FRICTION, index] = sine, cosine, row["friction"]
        terms[X, index], terms[Y, index] = row["x"] - arc[3], row["y"] - arc[4]
        moment += row["moment"] + k * row["passive_moment"]
        edge += row["width"]
        terms[SHAPE, index] = math.sin(math.pi * edge / (arc[5] - arc[3])) if half_sine else 1.0
    return moment


@merged
def _imbalance(count: int, terms: Floats, half_sine: bool, k: float, tilt: float) -> tuple[float, ...]:
    """The force and moment left over at `k` and λ = `tilt`, each with its two derivatives.

    The last figure counts the slices whose denominator is not positive.
    """
    force = force_k = force_tilt = moment = moment_k = moment_tilt = blocked = before = 0.0
    for index in range(count):
        sine, cosine, friction = terms[SINE, index], terms[COSINE, index], terms[FRICTION, index]
        shape, across = terms[SHAPE, index], sine - k * friction * cosine
        inverse = 1 / (cosine + k * friction * sine + tilt * shape * across)
        # This is the part of ΔX that comes of f changing under the thrust so far.
        shear = shear_k = shear_tilt = 0.0
        if half_sine:
            change, before = shape - before, shape
            shear, shear_k = tilt * change * force, tilt * change * force_k
            shear_tilt = change * (force + tilt * force_tilt)
        thrust = (terms[DRIVE, index] - k * terms[STRENGTH, index] - shear * across) * inverse
        shear += tilt * shape * thrust
        thrust_k = (friction * (shear * cosine - thrust * sine) - terms[STRENGTH, index] - shear_k * across) * inverse
        thrust_tilt = -(shear_tilt + shape * thrust) * across * inverse
        x, y = terms[X, index], terms[Y, index]
        force, force_k, force_tilt = force + thrust, force_k + thrust_k, force_tilt + thrust_tilt
        moment += x * shear - y * thrust
        moment_k += x * (shear_k + tilt * shape * thrust_k) - y * thrust_k
        moment_tilt += x * (shear_tilt + shape * (thrust + tilt * thrust_tilt)) - y * thrust_tilt
        blocked += inverse <= 0
        terms[SHEAR, index] = shear
    return force, force_k, force_tilt, moment, moment_k, moment_tilt, blocked


@internal
def _towards_rising_root(moment: float, slope: float, curvature: float) -> tuple[float, bool]:
    """The step in λ to where a parabola rises through 0, and whether it does. If not, the step to its lowest point."""
    squared = slope * slope - 2 * curvature * moment
    if squared < 0:
        return -slope / curvature, False
    if slope > 0:
        return -2 * moment / (slope + math.sqrt(squared)), True
    return ((math.sqrt(squared) - slope) / curvature, True) if curvature else (STEEPEST_THRUST, False)


@internal
def _newton(
    state: np.void, terms: Floats, own_moment: float, k: float, tilt: float, any_root: bool
) -> tuple[float, float, float]:
    """The k and λ that balance forces and moments, from a guess at each, and the share of moment left unbalanced.

    With the forces balanced, the moment left over is a trough in λ, so it has two roots or none. At the first the
    slices mostly pull on each other, and only `any_root` takes it: on a circle the factor is much the same at either.
    Otherwise this makes for the second from either side, or else for the λ that comes nearest. k is 0 if it fails.
    """
    count, half_sine, tolerance = int(state["count"]), state["equations"] == MORGENSTERN_PRICE, state["tolerance"]
    good_k = good_tilt = last_slope = curvature = 0.0
    for _ in range(60 if state["given"] else 12):
        # Each call is compiled for its own case, and Spencer's then takes several slices at a time.
        force, force_k, force_tilt, moment, moment_k, moment_tilt, blocked = (
            _imbalance(count, terms, True, k, tilt) if half_sine else _imbalance(count, terms, False, k, tilt)
        )
        if blocked:
            k, tilt = (k + good_k) / 2, (tilt + good_tilt) / 2
            continue
        moment, drive, span = moment - own_moment, abs(force_k * k), terms[X, count - 1]
        # On a plane in cohesionless soil each slice balances by itself, whatever λ is.
        if abs(force) < 1e-9 * drive and abs(moment) < 1e-9 * drive * span:
            return k, tilt, 0.0
        moment, slope = moment - moment_k * force / force_k, moment_tilt - moment_k * force_tilt / force_k
        step_tilt, is_root = -moment / slope, True
        if not any_root:
            # A change of slope shows the curvature only if it comes of λ, and not of k.
            if good_k and abs(tilt - good_tilt) > abs(k - good_k) / k + 1e-9:
                curvature = max((slope - last_slope) / (tilt - good_tilt), 0.0)
            step_tilt, is_root = _towards_rising_root(moment, slope, curvature)
            if not LEAST_THRUST <= tilt + step_tilt <= MOST_THRUST:
                step_tilt, is_root = min(max(tilt + step_tilt, LEAST_THRUST), MOST_THRUST) - tilt, False
        step_k = -(force + force_tilt * step_tilt) / force_k
        if abs(step_k) < tolerance * k and abs(step_tilt) < 3 * tolerance:
            return k + step_k, tilt + step_tilt, 0.0 if is_root else abs(moment) / (drive * span)
        good_k, good_tilt, last_slope = k, tilt, slope
        share = 1 / max(1.0, abs(step_k) / (0.6 * k), abs(step_tilt) / (0.3 + 0.3 * abs(tilt)))
        k, tilt = k + share * step_k, tilt + share * step_tilt
        if not abs(tilt) < STEEPEST_THRUST:
            break
    return 0.0, 0.0, 0.0


@internal
def _rigorous(state: np.void, slices: Records, terms: Floats, arc: Arc, guess: float) -> float:
    """Spencer's factor, or Morgenstern and Price's. It starts from the last slip's λ, and leaves its own.

    A polyline in a search gets a factor even if its moments cannot quite be balanced, and leaves by how much.
    """
    count, half_sine = int(state["count"]), state["equations"] == MORGENSTERN_PRICE
    own_moment = _resolve(count, slices, terms, arc, half_sine, 1 / guess)
    k, tilt, starts = 1 / guess, state["interslice"], len(OTHER_STARTS)
    for attempt in range(2 + 2 * starts if state["given"] else 2):
        if attempt:
            # The ordinary method of slices gives a fresh guess, and the thrust is about as steep as the slip.
            drive = strength = 0.0
            for index in range(count):
                drive, strength = drive + terms[DRIVE, index], strength + terms[STRENGTH, index]
            k = min(max(drive / max(strength, 1e-9), 0.01), 20.0)
            tilt = OTHER_STARTS[(attempt - 2) % starts] if attempt > 1 else 0.8 * (arc[6] - arc[4]) / (arc[5] - arc[3])
        if abs(tilt) < STEEPEST_THRUST:
            is_last_resort = attempt >= 2 + starts
            k, tilt, unbalanced = _newton(state, terms, own_moment, k, tilt, arc[2] > 0 or is_last_resort)
            is_trusted = is_last_resort or LEAST_THRUST - 1e-9 <= tilt <= MOST_THRUST + 1e-9
            if k > 0 and is_trusted and (unbalanced <= BALANCED or not state["given"]):
                state["interslice"], state["unbalanced"] = tilt, unbalanced
                return 1 / k
    return math.inf


@internal
def _follow_envelopes(count: int, cells: Records, slices: Records, terms: Floats, k: float) -> None:
    """Give each base in a rock mass the tangent strength at the normal stress that the last solution left on it."""
    friction = 0.0
    for index in range(count):
        row = slices[index]
        cell = cells[int(row["cell"])]
        if cell["sigma_ci"] and row["width"]:
            tangent = k * row["sine"] / row["cosine"]
            load = (row["weight"] + row["vertical"] - terms[SHEAR, index]) / row["width"] - row["pore_pressure"]
            stress = (load - row["cohesion"] * tangent) / (1 + row["friction"] * tangent)
            row["cohesion"], friction = hoek_brown_tangent(cell, stress)
        if cell["sigma_ci"] and row["friction"]:
            row["friction"] = friction  # a force at a point takes that of the slice before it


@internal
def _is_admissible(state: np.void, slices: Records, terms: Floats, arc: Arc, k: float) -> bool:
    for index in range(int(state["count"])):
        row = slices[index]
        tilt = state["interslice"] * terms[SHAPE, index] if state["equations"] >= SPENCER else 0.0
        sine, cosine, friction = row["sine"], row["cosine"], k * row["friction"]
        denominator = cosine + friction * sine + tilt * (sine - friction * cosine)
        if row["width"] and denominator * denominator < LEAST_DENOMINATOR**2 * (1 + tilt * tilt):
            return False
    # An arc is steeper at its very ends than in any slice, and finer slices must not find a denominator of 0 there.
    for end in range(2 if arc[2] else 0):
        sine = (arc[5] if end else arc[3]) / arc[2] - arc[0] / arc[2]
        cosine, friction = math.sqrt(max(1 - sine * sine, 0.0)), k * slices[end * (int(state["count"]) - 1)]["friction"]
        tilt = state["interslice"] if state["equations"] == SPENCER else 0.0
        if cosine + friction * sine + tilt * (sine - friction * cosine) < LEAST_DENOMINATOR / 4:
            return False
    return True


@internal
def _janbus_correction(count: int, slices: Records, vertices: Floats, arc: Arc) -> float:
    run, rise = arc[5] - arc[3], arc[6] - arc[4]
    chord = math.sqrt(run * run + rise * rise)
    sag, vertex = arc[2] - math.sqrt(max(arc[2] ** 2 - chord * chord / 4, 0.0)), 0
    while not arc[2] and vertices[vertex, 0] < arc[5]:
        sag = max(sag, ((vertices[vertex, 0] - arc[3]) * rise - (vertices[vertex, 1] - arc[4]) * run) / chord)
        vertex += 1
    cohesion = friction = 0.0
    for index in range(count):
        cohesion, friction = cohesion + slices[index]["cohesion"], friction + slices[index]["friction"]
    share = sag / chord
    return 1 + (0.69 if not friction else 0.5 if cohesion else 0.31) * (share - 1.4 * share * share)


@internal
def factor_of(
    state: np.void, cells: Records, vertices: Floats, slices: Records, terms: Floats, arc: Arc, guess: float
) -> float:
    """The factor of the slices. It is infinite if nothing drives them, or the equations have no sound solution."""
    count, equations = int(state["count"]), state["equations"]
    has_rock = has_passive = False
    for index in range(count if state["settles"] else 0):
        row = slices[index]
        has_rock |= cells[int(row["cell"])]["sigma_ci"] > 0
        has_passive |= row["passive_vertical"] != 0 or row["passive_horizontal"] != 0
    guess = min(max(guess, 0.01), 100.0)
    # A rock mass's strength and a passive support's friction depend on the factor, so they settle by turns.
    for turn in range(60):
        if equations >= SPENCER:
            factor = _rigorous(state, slices, terms, arc, guess)
        else:
            factor = _simplified(count, slices, terms, arc[2] if equations == BISHOP else 0.0, guess)
        if not NO_STRENGTH < factor < math.inf:
            return factor
        if not (has_rock or has_passive) or (turn and abs(factor - guess) < 0.1 * state["tolerance"] * factor):
            break
        if has_rock:
            _follow_envelopes(count, cells, slices, terms, 1 / factor)
        guess = (guess + 3 * factor) / 4 if has_passive and turn else factor
    else:
        return math.inf
    if equations != BISHOP and not state["given"] and not _is_admissible(state, slices, terms, arc, 1 / factor):
        return math.inf
    state["correction"] = _janbus_correction(count, slices, vertices, arc) if equations == JANBU_CORRECTED else 1.0
    return factor * state["correction"]
