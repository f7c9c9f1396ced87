"""The conditions in which a section is checked. Models import this, so it must stay free of numpy."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum, auto
from typing import NamedTuple

from scoring.engine.stability import lines
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.section import Layer, Section


class LoadCase(StrEnum):
    """Stored scores and rules hold these names. A storm is not taken to coincide with an earthquake."""

    NORMAL = auto()
    STORM = auto()  # with the slope's own storm values, and nothing assumed
    ASSUMED_STORM = auto()  # for a slope that has no storm water of its own
    SEISMIC = auto()


class Way(NamedTuple):
    """A mechanism in a load case."""

    mechanism: Mechanism
    case: LoadCase


Required = Mapping[Way, float]  # the factor that each way must reach


NORMAL_SLIP = Way(Mechanism.SLIP, LoadCase.NORMAL)
# A storm's factor is never above those of these milder cases, whatever its weight or the scatter of the search.
MILDER = {LoadCase.STORM: (LoadCase.NORMAL,), LoadCase.ASSUMED_STORM: (LoadCase.NORMAL, LoadCase.STORM)}


class StormValue(NamedTuple):
    """A value of a layer or a slope, and the one that takes its place in a storm if it is worse."""

    usual: str
    stormy: str
    rises: bool


IN_STORM = (
    StormValue("ru", "storm_ru", rises=True),
    StormValue("unit_weight", "saturated_unit_weight", rises=True),
    StormValue("cohesion", "saturated_cohesion", rises=False),
    StormValue("friction_angle", "saturated_friction_angle", rises=False),
)


class AssumedRain(NamedTuple):
    """What a storm is taken to do to ru."""

    rise: float
    most: float

    def ru(self, usual: float) -> float:
        return max(usual, min(usual + self.rise, self.most))


def cases_of(section: Section, rain: AssumedRain | None) -> dict[LoadCase, Section]:
    """The section in each load case that applies, holding only what the solver reads. Only the seismic has a kh."""
    normal = replace(section, layers=tuple(map(_as_usual, section.layers)), storm_water_table=None, kh=0.0)
    cases = {LoadCase.NORMAL: normal}
    if section.storm_inputs:
        layers = tuple(map(_in_storm, section.layers))
        cases[LoadCase.STORM] = replace(normal, layers=layers, water_table=_highest_water(section))
    if rain and not section.has_storm_water:
        stormy = cases.get(LoadCase.STORM, normal)
        layers = tuple(replace(layer, ru=rain.ru(layer.ru)) for layer in stormy.layers)
        cases[LoadCase.ASSUMED_STORM] = replace(stormy, layers=layers)
    if section.kh:
        cases[LoadCase.SEISMIC] = replace(normal, kh=section.kh)
    return cases


def _as_usual(layer: Layer) -> Layer:
    return Layer(
        layer.unit_weight, layer.cohesion, layer.friction_angle, layer.ru, layer.top, hoek_brown=layer.hoek_brown
    )


def _in_storm(layer: Layer) -> Layer:
    values = {
        value.usual: (max if value.rises else min)(getattr(layer, value.usual), stormy)
        for value in IN_STORM
        if (stormy := getattr(layer, value.stormy)) is not None
    }
    return replace(_as_usual(layer), **values)


def _highest_water(section: Section) -> lines.Line | None:
    usual, stormy = section.water_table, section.storm_water_table
    return lines.envelope(usual, stormy, max) if usual and stormy else usual or stormy
