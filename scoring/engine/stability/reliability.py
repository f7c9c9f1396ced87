"""How likely the factor of safety is to be below 1, given the scatter of the soil's parameters.

This is the Taylor series method: each parameter in turn moves one standard deviation each way, with a
fresh search each time. The parameters are independent, and the factor is taken as lognormal.
It is that of a slip through the ground: joints and walls have no scatter.
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from scoring.engine.stability.analysis import critical_slip
from scoring.engine.stability.method import Slip
from scoring.engine.stability.parser import RANGES
from scoring.engine.stability.section import Section

# Standard deviation over mean, where none is given. Starting values for an engineer to confirm.
DEFAULT_VARIATION = {"unit_weight": 0.05, "cohesion": 0.30, "friction_angle": 0.10, "ru": 0.20}
LARGE_SECTION = 150  # ground points times layers
INDEX_LIMIT = 9.0  # keeps the index finite where there is no scatter or no strength


@dataclass(frozen=True)
class Scatter:
    layer: int  # counted from 1
    parameter: str
    sd: float
    defaulted: bool
    effect: float  # the change in the factor for one standard deviation more


@dataclass(frozen=True)
class Reliability:
    """`index` and `probability` are NaN if any search failed."""

    fos: float
    fos_sd: float
    index: float
    probability: float
    scatter: tuple[Scatter, ...]

    @property
    def defaulted(self) -> tuple[str, ...]:
        """The parameters whose scatter was assumed, in any layer."""
        return tuple(dict.fromkeys(each.parameter for each in self.scatter if each.defaulted))


def reliability(section: Section, seismic: bool = False) -> Reliability:
    found = critical_slip(section, seismic)
    # To first order the critical slip stays put, which spares a large section a hundred slow searches.
    is_large = len(section.ground) * len(section.layers) > LARGE_SECTION
    if is_large and not section.has_given_slip and (slip := found.slip):
        section = _fixed_on(section, slip, found.method)
    scatter = []
    for position, layer in enumerate(section.layers):
        for name, variation in DEFAULT_VARIATION.items():
            given = getattr(layer, f"{name}_sd")
            if sd := variation * getattr(layer, name) if given is None else given:
                effect = _effect(section, position, name, sd, seismic)
                scatter.append(Scatter(position + 1, name, sd, given is None, effect))
    fos, fos_sd = found.fos, math.hypot(*(each.effect for each in scatter))
    index = _lognormal_index(fos, fos_sd)
    return Reliability(fos, fos_sd, index, NormalDist().cdf(-index), tuple(scatter))


def _fixed_on(section: Section, slip: Slip, method: str) -> Section:
    crack = section.tension_crack if slip.crack_depth else None
    polyline = slip.polyline
    if polyline and crack:
        # A given polyline ends on the ground, and is cut short at the crack again.
        top = slip.entry[0] + slip.sign * 1e-6, slip.entry[1] + crack.depth
        polyline = (*slip.points(), top)[:: slip.sign]
    return replace(section, circle=slip.circle, polyline=polyline, tension_crack=crack, method=method, search=None)


def _effect(section: Section, position: int, name: str, sd: float, seismic: bool) -> float:
    def fos_at(value: float) -> float:
        layers = list(section.layers)
        layers[position] = replace(layers[position], **{name: value})  # type: ignore[arg-type]
        return critical_slip(replace(section, layers=tuple(layers)), seismic).fos

    mean = getattr(section.layers[position], name)
    low, high = max(mean - sd, RANGES[name][0]), min(mean + sd, RANGES[name][1])
    return (fos_at(high) - fos_at(low)) * sd / (high - low) if high > low else 0.0


def _lognormal_index(fos: float, fos_sd: float) -> float:
    if math.isnan(fos + fos_sd):
        return math.nan
    if fos <= 0:
        return -INDEX_LIMIT
    variance = max(math.log1p((fos_sd / fos) ** 2), 1e-18)
    return min(max((math.log(fos) - variance / 2) / math.sqrt(variance), -INDEX_LIMIT), INDEX_LIMIT)
