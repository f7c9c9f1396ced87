"""A slope's state as it would be in other conditions, for `judge` to weigh like any other."""

from dataclasses import replace

from scoring.engine.stability.parser import parse_section
from scoring.verdicts.state import SlopeState

# Ground that is full of water: the unit weight of water over that of soil.
SOAKED_RU = 0.5


def soaked(state: SlopeState) -> SlopeState:
    """The slope in a storm, which is not taken to coincide with an earthquake."""
    slope = state.slope._replace(ru=max(state.slope.ru or 0, SOAKED_RU), kh=None)
    if state.section is None:
        return state._replace(slope=slope)
    section = parse_section(state.section)
    layers = tuple(replace(layer, ru=max(layer.ru, SOAKED_RU)) for layer in section.layers)
    # The register is only as much wetter as the section, so it has not worsened beside it.
    saved = {**state.register_when_section_saved, "ru": slope.ru}
    wet = replace(section, layers=layers, kh=0.0).to_dict()
    return state._replace(slope=slope, section=wet, register_when_section_saved=saved)
