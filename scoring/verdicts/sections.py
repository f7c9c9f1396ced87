"""A slope as the solver sees it: its stored section, or one made from its register."""

from dataclasses import replace
from math import inf

from scoring.engine.stability.analysis import JOINT_AND_WALL_METHODS, METHODS, by_mechanism
from scoring.engine.stability.benched import Step, with_benches
from scoring.engine.stability.method import Method
from scoring.engine.stability.parser import parse_joints, parse_section
from scoring.engine.stability.section import STORM_VALUES, Section, simple_section
from scoring.engine.stability.walls.layers import over_walls
from scoring.verdicts.benches import at_its_worst, worse_than_benches
from scoring.verdicts.rules import StabilityRules
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopes import quantities
from slopes.benches import height_of, read_benches

PARAMETERS = tuple(quantity.name for quantity in quantities.SIX_PARAMETERS)
ESSENTIAL = tuple(name for name in PARAMETERS if name != "ru")  # a blank ru is assumed


def sections_of(state: SlopeState, rules: StabilityRules) -> list[Section]:
    """The slope as the solver sees it, before any measured water: its stored section, else its register's.

    The register gives two where its own height or angle is worse than its benches', and none if a value is missing.
    """
    sections = _register_sections(state.slope, rules) if state.section is None else [_stored_section(state)]
    if survey := state.joint_survey:
        joints = parse_joints(survey["joints"])
        return [replace(each, joints=joints, face_direction=survey["face_direction"]) for each in sections]
    return sections


def shapes_of(state: SlopeState, rules: StabilityRules) -> list[Section]:
    """The same, for the joints' methods alone. They can do without the strength of the rock mass."""
    slope = state.slope._replace(cohesion=state.slope.cohesion or 0, friction_angle=state.slope.friction_angle or 0)
    return sections_of(state._replace(slope=slope), rules)


def section_of(state: SlopeState, rules: StabilityRules) -> Section | None:
    """The one to draw and to remedy."""
    return _weakest(sections_of(state, rules), METHODS)


def shape_of(state: SlopeState, rules: StabilityRules) -> Section | None:
    return _weakest(shapes_of(state, rules), JOINT_AND_WALL_METHODS)


def _weakest(sections: list[Section], methods: tuple[Method, ...]) -> Section | None:
    def lowest(section: Section) -> float:
        return min((found.fos for found in by_mechanism(section, methods=methods).values()), default=inf)

    return min(sections, key=lowest) if len(sections) > 1 else next(iter(sections), None)


def _stored_section(state: SlopeState) -> Section:
    """The register's shaking and storm water count wherever they are worse than the section's."""
    section, kh = over_walls(parse_section(state.section)), state.slope.kh
    if (storm_ru := state.slope.storm_ru) is not None:
        layers = tuple(replace(layer, storm_ru=max(storm_ru, layer.storm_ru or 0.0)) for layer in section.layers)
        section = replace(section, layers=layers)
    return replace(section, kh=kh) if kh and kh > section.kh else section


def _register_sections(slope: SlopeFacts, rules: StabilityRules) -> list[Section]:
    benches = read_benches(slope.benches) if slope.benches else ()
    if (one_face := _six_parameter_section(at_its_worst(slope), rules)) is None:
        return []
    if not benches:
        return [one_face]
    plain = _six_parameter_section(at_its_worst(slope)._replace(height=height_of(benches)), rules)
    assert plain
    benched = with_benches(plain, (Step(bench.height, bench.run, slope.berm_width or 0.0) for bench in benches))
    return [benched, one_face] if worse_than_benches(slope) else [benched]


def _six_parameter_section(slope: SlopeFacts, rules: StabilityRules) -> Section | None:
    essentials = {name: getattr(slope, name) for name in ESSENTIAL}
    if None in essentials.values():
        return None
    ru = rules.assumed_ru if slope.ru is None else slope.ru
    section = simple_section(**essentials, ru=ru, kh=slope.kh or 0.0, firm_base_depth=slope.firm_base_depth)
    return section.with_layers(**{name: getattr(slope, name) for name in STORM_VALUES})
