"""How likely each mechanism's factor of safety is to be below 1, given the scatter of its parameters.

This is the Taylor series method: each parameter in turn moves one standard deviation each way, with a
fresh search each time. The parameters are independent, and the factor is taken as lognormal.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from scoring.engine.progress import Progress, unwatched
from scoring.engine.stability.analysis import JOINT_AND_WALL_METHODS, SLIP_METHODS, by_mechanism
from scoring.engine.stability.checks import failed_first
from scoring.engine.stability.method import Analysis, Mechanism, Method, Slip
from scoring.engine.stability.parser import RANGES
from scoring.engine.stability.section import Section

# Standard deviation over mean, where none is given. Starting values for an engineer to confirm.
DEFAULT_VARIATION = {"unit_weight": 0.05, "cohesion": 0.30, "friction_angle": 0.10, "ru": 0.20}
VARIATIONS = {
    "layers": DEFAULT_VARIATION | {"sigma_ci": 0.30},
    "joints": {"cohesion": 0.30, "friction_angle": 0.10, "water": 0.20},
    "walls": {"base_friction": 0.15, "base_adhesion": 0.30, "bearing_capacity": 0.30},
}
LIMITS = RANGES | {"water": (0.0, 1.0)}
LARGE_SECTION = 150  # ground points times layers
INDEX_LIMIT = 9.0  # keeps the index finite where there is no scatter or no strength


@dataclass(frozen=True)
class Scatter:
    layer: int  # or the joint set or the wall, counted from 1
    parameter: str
    sd: float
    defaulted: bool
    effect: float  # the change in the factor for one standard deviation more
    part_of: str = "layers"  # or joints, or walls


@dataclass(frozen=True)
class Reliability:
    """`index` and `probability` are NaN if any search failed."""

    mechanism: Mechanism
    fos: float
    fos_sd: float
    index: float
    probability: float
    scatter: tuple[Scatter, ...]

    @property
    def defaulted(self) -> tuple[str, ...]:
        """The parameters whose scatter was assumed, in any layer."""
        return tuple(dict.fromkeys(each.parameter for each in self.scatter if each.defaulted))


class Variable(NamedTuple):
    part_of: str
    position: int
    name: str
    mean: float
    sd: float
    defaulted: bool

    def set_in(self, section: Section, value: float) -> Section:
        parts = list(getattr(section, self.part_of))
        part = parts[self.position]
        if self.name == "sigma_ci":
            parts[self.position] = replace(part, hoek_brown=replace(part.hoek_brown, sigma_ci=value))
        else:
            parts[self.position] = replace(part, **{self.name: value})
        return replace(section, **{self.part_of: tuple(parts)})  # type: ignore[arg-type]


def reliability(section: Section) -> Reliability:
    """That of the least reliable mechanism."""
    return reliabilities(section)[0]


def reliabilities(section: Section, with_slips: bool = True, progress: Progress = unwatched) -> list[Reliability]:
    """Of each mechanism in normal conditions, the least reliable first."""
    methods = SLIP_METHODS + JOINT_AND_WALL_METHODS if with_slips else JOINT_AND_WALL_METHODS
    at_mean = by_mechanism(section, methods=methods)
    section, variables = _spared_searches(section, at_mean.get(Mechanism.SLIP)), list(_variables(section))
    scatter: dict[Mechanism, list[Scatter]] = {mechanism: [] for mechanism in at_mean}
    for done, each in enumerate(variables):
        progress(done, len(variables))
        for mechanism, effect in _effects(section, each, at_mean, methods).items():
            if effect or (mechanism, each.part_of) == (Mechanism.SLIP, "layers"):
                scatter[mechanism].append(
                    Scatter(each.position + 1, each.name, each.sd, each.defaulted, effect, each.part_of)
                )
    found = (_reliability(analysis, tuple(scatter[mechanism])) for mechanism, analysis in at_mean.items())
    return sorted(found, key=lambda each: failed_first(each.index))


def _variables(section: Section) -> Iterator[Variable]:
    for part_of, variations in VARIATIONS.items():
        for position, part in enumerate(getattr(section, part_of)):
            for name, variation in variations.items():
                mean = getattr(part.hoek_brown, name, 0.0) if name == "sigma_ci" else getattr(part, name)
                given = getattr(part, f"{name}_sd", None)
                if sd := variation * mean if given is None else given:
                    yield Variable(part_of, position, name, mean, sd, given is None)


def _spared_searches(section: Section, critical: Analysis | None) -> Section:
    """To first order the critical slip stays put, which spares a large section a hundred slow searches."""
    is_large = len(section.ground) * len(section.layers) > LARGE_SECTION
    if is_large and not section.has_given_slip and critical and critical.slip:
        return _fixed_on(section, critical.slip, critical.method)
    return section


def _fixed_on(section: Section, slip: Slip, method: str) -> Section:
    crack = section.tension_crack if slip.crack_depth else None
    polyline = slip.polyline
    if polyline and crack:
        # A given polyline ends on the ground, and is cut short at the crack again.
        top = slip.entry[0] + slip.sign * 1e-6, slip.entry[1] + crack.depth
        polyline = (*slip.points(), top)[:: slip.sign]
    return replace(section, circle=slip.circle, polyline=polyline, tension_crack=crack, method=method, search=None)


def _effects(
    section: Section, variable: Variable, at_mean: dict[Mechanism, Analysis], methods: tuple[Method, ...]
) -> dict[Mechanism, float]:
    least, most = LIMITS.get(variable.name, (0.0, math.inf))
    ends = max(variable.mean - variable.sd, least), min(variable.mean + variable.sd, most)
    at_ends = {value: by_mechanism(variable.set_in(section, value), methods=methods) for value in ends}
    effects = {}
    for mechanism, analysis in at_mean.items():
        # At one end nothing may be left to drive the mechanism. The mean then stands in for that end.
        (low, lower), (high, higher) = (
            (value, at_ends[value][mechanism].fos) if mechanism in at_ends[value] else (variable.mean, analysis.fos)
            for value in ends
        )
        effects[mechanism] = (higher - lower) * variable.sd / (high - low) if high > low else 0.0
    return effects


def _reliability(at_mean: Analysis, scatter: tuple[Scatter, ...]) -> Reliability:
    fos_sd = math.hypot(*(each.effect for each in scatter))
    index = _lognormal_index(at_mean.fos, fos_sd)
    return Reliability(at_mean.mechanism, at_mean.fos, fos_sd, index, NormalDist().cdf(-index), scatter)


def _lognormal_index(fos: float, fos_sd: float) -> float:
    if math.isnan(fos + fos_sd):
        return math.nan
    if fos <= 0:
        return -INDEX_LIMIT
    variance = max(math.log1p((fos_sd / fos) ** 2), 1e-18)
    return min(max((math.log(fos) - variance / 2) / math.sqrt(variance), -INDEX_LIMIT), INDEX_LIMIT)
