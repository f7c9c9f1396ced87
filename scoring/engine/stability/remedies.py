"""What would fix a slope: four measures, each sized so that it alone meets the required factor."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from scipy.optimize import brentq

from scoring.engine.stability import works
from scoring.engine.stability.section import Section
from scoring.engine.stability.solver import solve

FLATTEST_ANGLE = 1.0
LOWEST_HEIGHT = 0.1
ANCHOR_ROWS = (3, 10)  # more rows are tried if slips between the fewer ones fall short


@dataclass(frozen=True)
class Remedies:
    """A measure that cannot do it alone is None. If none is `needed`, these are the slope's own values."""

    ru: float | None
    angle: float | None  # of the steepest face, in degrees
    height: float | None
    anchor_force: float | None  # kN per metre run, all rows together
    anchor_rows: int = 0
    needed: bool = True


def remedies(section: Section, required: float, seismic_required: float | None = None) -> Remedies:
    """Size each measure. `seismic_required` must be met too, if the section has a kh."""
    cases = [(False, required)]
    if seismic_required and section.kh:
        cases.append((True, seismic_required))

    def margin(changed: Section) -> float:
        """Negative if the section falls short, as it does when a search fails."""
        ratios = [solve(changed, seismic).fos / factor for seismic, factor in cases]
        return 1 - 1 / min(ratio if ratio > 0.1 else 0.1 for ratio in ratios)

    wettest = max(layer.ru for layer in section.layers)
    if margin(section) >= 0:
        return Remedies(wettest, section.steepest_angle, section.height, 0.0, needed=False)

    # Twice what the soil would push with if it were a liquid.
    strongest = math.ceil(max(layer.unit_weight for layer in section.layers) * section.height**2)
    for rows in ANCHOR_ROWS:
        digits = 4 - len(str(strongest))
        force = _just_enough(lambda value, n=rows: margin(works.anchored(section, value, n)), strongest, 0, digits)  # type: ignore[misc]
        if force is not None:
            break
    return Remedies(
        ru=_just_enough(lambda ru: margin(works.drained(section, ru)), 0, 1 if section.water_table else wettest, 3),
        angle=_just_enough(
            lambda angle: margin(works.cut_back(section, angle)), FLATTEST_ANGLE, section.steepest_angle, 1
        ),
        height=_just_enough(lambda height: margin(works.unloaded(section, height)), LOWEST_HEIGHT, section.height, 2),
        anchor_force=force,
        anchor_rows=0 if force is None else rows,
    )


def _just_enough(margin: Callable[[float], float], utmost: float, present: float, digits: int) -> float | None:
    """The value nearest `present`, to so many decimals, that is checked to leave no shortfall."""
    margin = cache(margin)
    if margin(utmost) < 0:
        return None
    if margin(present) >= 0:
        return float(present)
    step = math.copysign(10.0**-digits, utmost - present)
    value = round(math.ceil(brentq(margin, utmost, present, xtol=abs(step) / 2) / step) * step, digits)
    while (utmost - value) / step > 0:
        if margin(value) >= 0:
            return float(value)
        value, step = round(value + step, digits), 2 * step
    return float(utmost)
