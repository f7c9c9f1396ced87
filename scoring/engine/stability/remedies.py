"""What would fix a slope: four measures, each sized so that it alone meets the required factor."""

import math
from collections.abc import Callable
from functools import cache, cached_property

from scipy.optimize import brentq

from scoring.engine.stability import works
from scoring.engine.stability.section import Section
from scoring.engine.stability.solver import solve

FLATTEST_ANGLE = 1.0
LOWEST_HEIGHT = 0.1
ANCHOR_ROWS = (3, 10)  # more rows are tried if slips between the fewer ones fall short


class Remedies:
    """Each measure is worked out when first read, and is None if it cannot do the job alone.

    If none is `needed`, they ask for no change.
    """

    def __init__(self, section: Section, required: float, seismic_required: float | None = None) -> None:
        self.section = section
        self.cases = [(False, required)]
        if seismic_required and section.kh:
            self.cases.append((True, seismic_required))
        self._margin = cache(self._work_out_margin)

    def _work_out_margin(self, section: Section) -> float:
        """Negative if the section falls short, as it does when a search fails."""
        ratios = [solve(section, seismic).fos / factor for seismic, factor in self.cases]
        return 1 - 1 / min(ratio if ratio > 0.1 else 0.1 for ratio in ratios)

    @property
    def needed(self) -> bool:
        return self._margin(self.section) < 0

    @cached_property
    def ru(self) -> float | None:
        wettest = 1.0 if self.section.water_table else max(layer.ru for layer in self.section.layers)
        return _just_enough(lambda ru: self._margin(works.drained(self.section, ru)), 0.0, wettest, 3)

    @cached_property
    def angle(self) -> float | None:
        """Of the steepest face, in degrees."""
        present = self.section.steepest_angle
        flattest = min(FLATTEST_ANGLE, present)
        return _just_enough(lambda angle: self._margin(works.cut_back(self.section, angle)), flattest, present, 1)

    @cached_property
    def height(self) -> float | None:
        present = self.section.height
        lowest = min(LOWEST_HEIGHT, present)
        return _just_enough(lambda height: self._margin(works.unloaded(self.section, height)), lowest, present, 2)

    @property
    def anchor_force(self) -> float | None:
        """In kN per metre run, all rows together."""
        return self._anchoring[0]

    @property
    def anchor_rows(self) -> int:
        return self._anchoring[1]

    @cached_property
    def _anchoring(self) -> tuple[float | None, int]:
        if not self.needed:
            return 0.0, 0
        # Twice what the soil would push with if it were a liquid. More would not be built.
        most = math.ceil(max(layer.unit_weight for layer in self.section.layers) * self.section.height**2)
        for rows in ANCHOR_ROWS:

            def margin(force: float, rows: int = rows) -> float:
                return self._margin(works.anchored(self.section, force, rows))

            if (force := _just_enough(margin, most, 0.0, 4 - len(str(most)))) is not None:
                return force, rows
        return None, 0


def remedies(section: Section, required: float, seismic_required: float | None = None) -> Remedies:
    """What would fix the section. `seismic_required` must be met too, if the section has a kh."""
    return Remedies(section, required, seismic_required)


def _just_enough(margin: Callable[[float], float], utmost: float, present: float, digits: int) -> float | None:
    """The value nearest `present`, to so many decimals, that is checked to leave no shortfall."""
    if margin(present) >= 0:
        return float(present)
    if margin(utmost) < 0:
        return None
    step = math.copysign(10.0**-digits, utmost - present)
    value = round(math.ceil(brentq(margin, utmost, present, xtol=abs(step) / 2) / step) * step, digits)
    while (utmost - value) / step > 0:
        if margin(value) >= 0:
            return float(value)
        value, step = round(value + step, digits), 2 * step
    return float(utmost)
