"""Every mechanism of a section in every load case, beside the factor that it must reach."""

import math
from dataclasses import replace
from typing import NamedTuple

from scoring.engine.progress import Progress, unwatched
from scoring.engine.stability.analysis import JOINT_AND_WALL_METHODS, SLIP_METHODS
from scoring.engine.stability.load_cases import MILDER, AssumedRain, LoadCase, Required, Way, cases_of
from scoring.engine.stability.method import Analysis, Mechanism
from scoring.engine.stability.section import Section
from scoring.engine.stability.solutions import Solutions


class Check(NamedTuple):
    case: LoadCase
    section: Section  # as it was solved: with the storm's water and strengths, and with a kh only if it was shaken
    analysis: Analysis
    required: float

    @property
    def way(self) -> Way:
        return Way(self.analysis.mechanism, self.case)

    @property
    def seismic(self) -> bool:
        return self.case == LoadCase.SEISMIC

    @property
    def falls_short(self) -> bool:
        """A failed search does."""
        return not self.analysis.fos >= self.required


def checks_of(
    section: Section,
    required: Required,
    rain: AssumedRain | None = None,
    solutions: Solutions | None = None,
    with_slips: bool = True,
    progress: Progress = unwatched,
) -> list[Check]:
    """With no `rain`, no storm is assumed. Rock whose mass has no known strength is checked without slips."""
    solutions, checks = solutions or Solutions(), dict[Way, Check]()
    cases = cases_of(section, rain)
    for done, (case, loaded) in enumerate(cases.items()):
        progress(done, len(cases))
        found = solutions.solve(replace(loaded, joints=(), face_direction=None), SLIP_METHODS) if with_slips else []
        if loaded.joints or loaded.walls:
            found += solutions.solve(loaded, JOINT_AND_WALL_METHODS)
        candidates = [(loaded, analysis) for analysis in found]
        candidates += [(each.section, each.analysis) for each in checks.values() if each.case in MILDER.get(case, ())]
        for solved, analysis in candidates:
            way = Way(analysis.mechanism, case)
            if way not in checks or failed_first(analysis.fos) < failed_first(checks[way].analysis.fos):
                checks[way] = Check(case, solved, analysis, required[way])
    return list(checks.values())


def slips_among(checks: list[Check]) -> dict[LoadCase, Check]:
    return {check.case: check for check in checks if check.analysis.mechanism == Mechanism.SLIP}


def failed_first(fos: float) -> float:
    """Orders factors so that no other result hides a failed search."""
    return -math.inf if math.isnan(fos) else fos
