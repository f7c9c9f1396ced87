"""The strength that one layer must have for a known slip to have a chosen factor."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.analysis import critical_slip
from scoring.engine.stability.method import Analysis
from scoring.engine.stability.section import Section
from scoring.engine.stability.slices import slices_of

# The answer is sought between neighbours among these, since a method may have no solution at either extreme.
COHESIONS = (0, 2, 8, 30, 100, 400, 2000, 10_000)
ANGLES = (0, 2, 8, 16, 26, 38, 52, 70)
CURVE_POINTS = 9
CLOSE_ENOUGH = 0.005  # as a share of the chosen factor


class Strength(NamedTuple):
    cohesion: float
    friction_angle: float
    method: str


@dataclass(frozen=True)
class BackAnalysis:
    """An answer is None where no strength gives the factor. It is rounded down, to 0.01."""

    section: Section
    layer: int  # counted from 1
    fos: float
    seismic: bool = False

    def __post_init__(self) -> None:
        section = self.section
        if not section.has_given_slip:
            raise EngineError(gettext_noop("Back analysis needs the known slip. Give it as a circle or a polyline."))
        if self.seismic and not section.kh:
            raise EngineError(gettext_noop("%(where)s is missing."), where="kh")
        if not 1 <= self.layer <= len(section.layers) or not self._is_crossed():
            raise EngineError(gettext_noop("The slip does not pass through layer %(number)s."), number=self.layer)
        if section.layers[self.layer - 1].hoek_brown:
            message = gettext_noop(
                "Layer %(number)s has a Hoek–Brown strength, so it takes no cohesion or friction angle."
            )
            raise EngineError(message, number=self.layer)

    def cohesion_for(self, friction_angle: float) -> Strength | None:
        cohesion = self._solve(lambda trial: self._with(trial, friction_angle), COHESIONS)
        return None if cohesion is None else self._strength(cohesion, friction_angle)

    def friction_for(self, cohesion: float) -> Strength | None:
        angle = self._solve(lambda trial: self._with(cohesion, trial), ANGLES)
        return None if angle is None else self._strength(cohesion, angle)

    @cached_property
    def curve(self) -> list[Strength]:
        """From cohesion alone to friction alone."""
        last = self.friction_for(0.0)
        angles = np.linspace(0, last.friction_angle if last else ANGLES[-1], CURVE_POINTS)[:-1].round(1).tolist()
        return [found for found in (*map(self.cohesion_for, angles), last) if found]

    def _is_crossed(self) -> bool:
        if (slip := critical_slip(self.section, self.seismic).slip) is None:
            raise EngineError(gettext_noop("The given slip has no factor with the present strengths. Check both."))
        # A wall brings copies of the layers beneath it, under other numbers. So the layer is marked by its cohesion.
        marked = self._changed(cohesion=math.pi, friction_angle=0.0, hoek_brown=None)
        return any(row.cohesion == math.pi for row in slices_of(marked, slip))

    def _changed(self, **strength: float | None) -> Section:
        layers = list(self.section.layers)
        layers[self.layer - 1] = replace(layers[self.layer - 1], **strength)  # type: ignore[arg-type]
        return replace(self.section, layers=tuple(layers))

    def _with(self, cohesion: float, friction_angle: float) -> Analysis:
        changed = self._changed(cohesion=float(cohesion), friction_angle=float(friction_angle))
        return critical_slip(changed, self.seismic)

    def _strength(self, cohesion: float, friction_angle: float) -> Strength:
        return Strength(cohesion, friction_angle, self._with(cohesion, friction_angle).method)

    def _solve(self, analyse: Callable[[float], Analysis], trials: tuple[int, ...]) -> float | None:
        def excess(trial: float) -> float:
            # A slip with no solution counts as falling short. The root is then checked, as it may be only a jump.
            fos = analyse(trial).fos
            return (fos if math.isfinite(fos) else 0.0) - self.fos

        enough = next((place for place, trial in enumerate(trials) if excess(trial) >= 0), 0)
        root = brentq(excess, trials[enough - 1], trials[enough], xtol=1e-4) if enough else trials[0]
        return math.floor(root * 100) / 100 if abs(excess(root)) <= CLOSE_ENOUGH * self.fos else None
