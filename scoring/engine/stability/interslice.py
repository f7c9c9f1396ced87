"""The methods that hold on a slip of any shape: Spencer's, Morgenstern and Price's, and Janbu's."""

import math
from dataclasses import dataclass, replace

from scoring.engine.stability import bishop, solver
from scoring.engine.stability.compiled.equilibrium import MOST_THRUST
from scoring.engine.stability.method import Analysis, Caveat
from scoring.engine.stability.section import Section
from scoring.engine.stability.workspace import Equations

AGREES_WITH_BISHOP = 1.03  # on a circle, the methods that balance moments are seldom further above him than this


@dataclass(frozen=True)
class SliceMethod:
    equations: Equations

    def applies(self, section: Section) -> bool:
        if section.method or self.equations != Equations.SPENCER:
            return section.method == self.equations.name.lower()
        return bool(section.polyline or section.searches_polylines or len(section.layers) > 1)

    def solve(self, section: Section, seismic: bool = False) -> Analysis:
        """A search passes over slips on which its equations have no solution, as is common on a steep face.

        If Bishop's critical circle is one of them, and is clearly worse than the rest, his answer stands.
        """
        found = solver.solve(section, seismic, self.equations)
        # Where no method is named, Bishop's answer is weighed anyway.
        if section.polyline or (not section.method and math.isfinite(found.fos)):
            return found
        simplified = bishop.solve(section, seismic)
        if not simplified.slip or found.fos <= AGREES_WITH_BISHOP * simplified.fos:
            return found
        there = solver.on_slip(section, simplified.slip, seismic, self.equations)
        if found.fos <= AGREES_WITH_BISHOP * there.fos < math.inf and abs(there.interslice or 0) <= MOST_THRUST:
            return found
        return replace(simplified, warnings=simplified.warnings | {Caveat.UNSOLVED})


SPENCER = SliceMethod(Equations.SPENCER)
MORGENSTERN_PRICE = SliceMethod(Equations.MORGENSTERN_PRICE)
JANBU = SliceMethod(Equations.JANBU)
JANBU_CORRECTED = SliceMethod(Equations.JANBU_CORRECTED)
