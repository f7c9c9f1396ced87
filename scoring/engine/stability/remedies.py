"""What would fix a slope: six measures, each sized so that it alone meets every required factor."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.optimize.elementwise import find_root

from scoring.engine.progress import unwatched
from scoring.engine.stability import works
from scoring.engine.stability.analysis import simple_fos
from scoring.engine.stability.checks import Check, checks_of
from scoring.engine.stability.load_cases import Required
from scoring.engine.stability.method import OF_JOINTS, Mechanism
from scoring.engine.stability.section import Section

FLATTEST_ANGLE = 1.0
LOWEST_HEIGHT = 0.1
ANCHOR_ROWS = (3, 10)  # more rows are tried if slips between the fewer ones fall short
PILE_PLACES = (1 / 2, 1 / 3, 2 / 3, 1 / 6)  # tried in turn, as shares of the way from a slip's exit to its entry
# Far too much force can tip a wall backwards, so a support is first tried at these shares of the most.
SHARES_OF_MOST_FORCE = (1 / 16, 1 / 4, 1)
RU_DIGITS, ANGLE_DIGITS, HEIGHT_DIGITS = 3, 1, 2

# From trial values, and the rows of the slopes that they are for, to each one's factor ÷ required factor.
Trial = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Remedies:
    """Each measure is worked out when first read, and is None if it cannot do the job alone.

    If none is `needed`, they ask for no change. Every mechanism must pass in every load case but an assumed storm,
    which flags no slope.
    """

    section: Section
    required: Required
    with_slips: bool = True
    before_trial: Callable[[], None] = unwatched

    @cached_property
    def shortfalls(self) -> list[Check]:
        return [check for check in self._checks(self.section) if check.falls_short]

    @property
    def needed(self) -> bool:
        return bool(self.shortfalls)

    @cached_property
    def ru(self) -> float | None:
        wettest = 1.0 if self.section.joints else works.wettest_ru(self.section, of_water_table=1.0)
        return self._sized(works.drained, 0.0, wettest, RU_DIGITS)

    @cached_property
    def angle(self) -> float | None:
        """Of the steepest face, in degrees."""
        present = self.section.steepest_angle
        return self._sized(works.cut_back, min(FLATTEST_ANGLE, present), present, ANGLE_DIGITS)

    @cached_property
    def height(self) -> float | None:
        present = self.section.height
        return self._sized(works.unloaded, min(LOWEST_HEIGHT, present), present, HEIGHT_DIGITS)

    @property
    def anchor_force(self) -> float | None:
        """In kN per metre run, all rows together."""
        force, _rows = self._anchoring
        return force

    @property
    def anchor_rows(self) -> int:
        _force, rows = self._anchoring
        return rows

    @cached_property
    def _anchoring(self) -> tuple[float | None, int]:
        if not self.needed:
            return 0.0, 0
        for rows in ANCHOR_ROWS:
            if (force := self._force(partial(works.anchored, rows=rows))) is not None:
                return force, rows
        return None, 0

    @property
    def pile_force(self) -> float | None:
        """In kN per metre run, of one row."""
        force, _x = self._piling
        return force

    @property
    def pile_x(self) -> float | None:
        _force, x = self._piling
        return x

    @cached_property
    def _piling(self) -> tuple[float | None, float | None]:
        """Piles hold only the slips that cross them, so slips above and below the row must pass by themselves."""
        if not self.needed:
            return 0.0, None
        worst = min(self.shortfalls, key=lambda check: check.analysis.fos / check.required)
        if not (slip := worst.analysis.slip) or not self._falls_short_only_by(Mechanism.SLIP):
            return None, None
        (start, _), (end, _) = slip.exit, slip.entry
        for x in (round(start + share * (end - start), 1) for share in PILE_PLACES):
            if (force := self._force(partial(works.piled, x=x))) is not None:
                return force, x
        return None, None

    @cached_property
    def bolt_force(self) -> float | None:
        """In kN per metre run, besides the bolts that it has. Bolts hold slabs and wedges alone."""
        if not self.needed:
            return 0.0
        return self._force(works.bolted) if self._falls_short_only_by(*OF_JOINTS) else None

    def _falls_short_only_by(self, *mechanisms: Mechanism) -> bool:
        return all(check.analysis.mechanism in mechanisms for check in self.shortfalls)

    def _force(self, work: Callable[[Section, float], Section]) -> float | None:
        # Twice what the soil would push with if it were a liquid. More would not be built.
        most = max(layer.unit_weight for layer in self.section.layers) * self.section.height**2
        for utmost in (math.ceil(share * most) for share in SHARES_OF_MOST_FORCE):
            if (force := self._sized(work, utmost, 0.0, 4 - len(str(math.ceil(most))))) is not None:
                return force
        return None

    def _checks(self, section: Section) -> list[Check]:
        self.before_trial()
        return checks_of(section, self.required, with_slips=self.with_slips)

    def _ratio(self, section: Section) -> float:
        return float(np.min([check.analysis.fos / check.required for check in self._checks(section)], initial=np.inf))

    def _sized(
        self, work: Callable[[Section, float], Section], utmost: float, present: float, digits: int
    ) -> float | None:
        def trial(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
            return np.array([self._ratio(work(self.section, value)) for value in values.tolist()])

        [value] = _just_enough(trial, np.array([utmost], float), np.array([present]), digits).tolist()
        return None if math.isnan(value) else value


@dataclass
class SimpleRemedies:
    """The same for many six-parameter slopes that have no storm values, as arrays in which NaN cannot do the job."""

    parameters: dict[str, np.ndarray]  # the six, in the solver's order
    kh: np.ndarray
    firm_base_depth: np.ndarray
    required: np.ndarray
    seismic_required: np.ndarray

    def ru(self, least: np.ndarray) -> np.ndarray:
        return _just_enough(partial(self._ratios, "ru"), least, self.parameters["ru"], RU_DIGITS)

    def angle(self, flattest: float) -> np.ndarray:
        present = self.parameters["slope_angle"]
        return _just_enough(partial(self._ratios, "slope_angle"), np.minimum(flattest, present), present, ANGLE_DIGITS)

    def _ratios(self, name: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        table = np.column_stack([values if each == name else column[rows] for each, column in self.parameters.items()])
        kh, depth = self.kh[rows], self.firm_base_depth[rows]
        ratios = simple_fos(table, None, depth) / self.required[rows]
        shaken = kh > 0
        seismic = simple_fos(table[shaken], kh[shaken], depth[shaken]) / self.seismic_required[rows][shaken]
        ratios[shaken] = np.minimum(ratios[shaken], seismic)
        return ratios


def _just_enough(trial: Trial, utmost: np.ndarray, present: np.ndarray, digits: int) -> np.ndarray:
    """For each slope, the value nearest `present`, to so many decimals, that is checked to leave no shortfall."""

    def margin(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Nearly straight in the value, so that its root is soon found. A failed search falls short."""
        return 1 - 1 / np.fmax(trial(values, rows.astype(int)), 0.1)

    rows = np.arange(len(present))
    possible = rows[margin(utmost, rows) >= 0]
    rows = possible[margin(present[possible], possible) < 0]
    found = np.full(len(present), np.nan)
    found[possible] = present[possible]
    if not len(rows):
        return found

    found[rows] = utmost[rows]
    steps = np.copysign(10.0**-digits, utmost[rows] - present[rows])
    bracket = np.sort([utmost[rows], present[rows]], axis=0)
    roots = find_root(margin, bracket, args=(rows,), tolerances={"xatol": 10.0**-digits / 2}).x
    values = np.round(np.ceil(roots / steps) * steps, digits)
    # The search has some scatter, so the rounded root is checked, and moved on by growing steps until it passes.
    while (within := (utmost[rows] - values) / steps > 0).any():
        rows, values, steps = rows[within], values[within], steps[within]
        enough = margin(values, rows) >= 0
        found[rows[enough]] = values[enough]
        rows, values, steps = rows[~enough], np.round(values + steps, digits)[~enough], 2 * steps[~enough]
    return found
