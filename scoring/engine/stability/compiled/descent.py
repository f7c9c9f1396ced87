"""The descent to a critical circle, for whichever solver judges the circles."""

import math
from collections.abc import Callable

from scoring.engine.stability.compiled.arcs import Arc, Floor, Trial
from scoring.engine.stability.compiled.options import Floats, inlined, internal
from scoring.engine.stability.compiled.soil import NO_STRENGTH


@internal
def _between(a: Trial, b: Trial, share: float) -> Trial:
    return 0.0, a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]), a[3] + share * (b[3] - a[3])


@internal
def ordered(a: Trial, b: Trial) -> tuple[Trial, Trial]:
    return (b, a) if b[0] < a[0] else (a, b)


@internal
def record(trial: Trial, arc: Arc, found: Floats) -> None:
    found[0], found[1], found[2], found[3] = trial
    found[4], found[5], found[6], found[7], found[8], found[9], found[10] = arc


@internal
def _is_recorded(arc: Arc, found: Floats) -> bool:
    return arc == (found[4], found[5], found[6], found[7], found[8], found[9], found[10])


def descent_by(attempt: Callable[..., Trial], arc_of: Callable[..., Arc]) -> tuple[Callable[..., Trial], Callable]:
    """Builds the functions around a solver's own. numba cannot cache code that takes them as arguments."""

    @inlined
    def attempt_between(model: tuple, floor: Floor, a: Trial, b: Trial, share: float, guess: float) -> Trial:
        _, exit, entry, bulge = _between(a, b, share)
        return attempt(model, floor, exit, entry, bulge, guess)

    @internal
    def descend(model: tuple, floor: Floor, start: Trial, exit_step: float, step: float, within: float) -> Trial:
        """Nelder and Mead's descent, until the simplex's factors agree `within` that fraction.

        With no `exit_step` the exit is pinned, and the simplex is a triangle that leaves `good` out.
        """
        factor, exit, entry, bulge = best = start
        poor = attempt(model, floor, exit, entry + step, bulge, factor)
        worst = attempt(model, floor, exit, entry, bulge + 0.12, factor)
        good = attempt(model, floor, exit + exit_step, entry, bulge, factor) if exit_step else best
        for _ in range(200):
            poor, worst = ordered(poor, worst)
            if exit_step:
                best, good = ordered(best, good)
                good, worst = ordered(good, worst)
            best, poor = ordered(best, poor)
            if exit_step:
                good, poor = ordered(good, poor)
            else:
                poor, worst = ordered(poor, worst)
            factor = best[0]
            if factor < NO_STRENGTH or not worst[0] - factor > within * factor:
                break
            centre = _between(best, poor, 0.5)
            if exit_step:
                centre = _between(centre, good, 1 / 3)
            new = attempt_between(model, floor, centre, worst, -1.0, factor)
            if new[0] < factor:
                new = ordered(new, attempt_between(model, floor, centre, worst, -2.0, factor))[0]
            elif new[0] >= poor[0]:
                nearer = ordered(worst, new)[0]
                new = attempt_between(model, floor, centre, nearer, 0.5, factor)
                if new[0] >= nearer[0]:
                    new = attempt_between(model, floor, best, worst, 0.5, factor)
                    poor = attempt_between(model, floor, best, poor, 0.5, factor)
                    if exit_step:
                        good = attempt_between(model, floor, best, good, 0.5, factor)
            worst = new
        return best

    @inlined
    def search_from(model: tuple, starts: Floats, within: float, found: Floats) -> None:
        """Descend from each row of `starts`: firm base, exit, entry, bulge, two steps, and the rest of the floor.

        With `within` 0 each slip is only checked. A row of `found` receives the trial, then its arc.
        """
        guess = 1.0
        for row in range(len(starts)):
            floor = starts[row, 0], starts[row, 6], starts[row, 7]
            exit, entry, bulge = starts[row, 1], starts[row, 2], starts[row, 3]
            arc = arc_of(model, floor, exit, entry, bulge)
            # Floors that a slip cannot reach all give it the same arc, one after another.
            if row and not within and _is_recorded(arc, found[row - 1]):
                trial = found[row - 1, 0], exit, entry, bulge
            else:
                trial = attempt(model, floor, exit, entry, bulge, guess)
            if trial[0] < math.inf:
                guess = trial[0]
                if within:
                    trial = descend(model, floor, trial, starts[row, 4], starts[row, 5], within)
                    arc = arc_of(model, floor, trial[1], trial[2], trial[3])
            record(trial, arc, found[row])

    return descend, search_from
