"""A slope's stability: its state, and whether that calls for measures or for assessment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import isnan
from operator import attrgetter
from typing import NamedTuple

from scoring.engine.stability.load_cases import NORMAL_SLIP, LoadCase, Required
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.section import Section
from scoring.engine.stability.solutions import Solutions
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.factors import STORMS, Factors, Found, by_factor
from scoring.verdicts.reasons import Code, Reason, ReasonValues
from scoring.verdicts.required import demand_of, least_demand_of, roads_below
from scoring.verdicts.rules import Rules, StabilityRules
from scoring.verdicts.sections import ESSENTIAL
from scoring.verdicts.state import AssessmentFacts, SlopeFacts, SlopeState
from slopes.choices import Material, SlopeType, StabilityState

LIKELIHOOD_OF_STATE: dict[str, int] = {
    StabilityState.STABLE: 1,
    StabilityState.BASICALLY_STABLE: 3,
    StabilityState.NOT_ASSESSED: 3,
    StabilityState.UNDER_STABLE: 4,
    StabilityState.UNSTABLE: 5,
}
SHORTFALLS = {LoadCase.NORMAL: Code.LOW_FOS, LoadCase.STORM: Code.LOW_STORM_FOS, LoadCase.SEISMIC: Code.LOW_SEISMIC_FOS}
SHALLOW_METHOD = "infinite_slope"
DEEPEST_SKIN = 0.2  # of the height: a deeper slip is a slide, which no facing holds


@dataclass(slots=True)
class Stability:
    required: float  # of the mechanism that gives `fos`
    state: StabilityState = StabilityState.NOT_ASSESSED
    # The lowest factor of any mechanism, in each load case.
    fos: float | None = None
    storm_fos: float | None = None
    seismic_fos: float | None = None
    failure_likelihood: float | None = None
    margin: float | None = None  # the least factor ÷ required factor
    method: str = ""  # these two are of the calculation that governs
    load_case: str = ""
    model_level: int = 1  # the model's say in the likelihood of 1 to 5
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)
    is_analysed: bool = False  # every mechanism has a factor that counts
    passes: bool = False  # positively shown to be enough, as clearing a flag requires
    assessment_id: int | None = None  # the engineer's assessment that is in force
    section: Section | None = None  # the stored one
    calculation_fails: bool = False  # whatever an assessment says
    lapsed_assessment_id: int | None = None
    recheck_on: date | None = None
    found: Sequence[Found] = ()
    shallow_fos: float | None = None  # of expansive soil whose softened strength was measured
    lacks_joints: bool = False  # it is of rock, and so has no slip that counts
    solutions: Solutions | None = None
    simple_solutions: Mapping[str, float] = field(default_factory=dict)


class Weighed(NamedTuple):
    found: Found
    required: float
    margin: float


def by_engineer(state: SlopeState, assessment: AssessmentFacts, rules: StabilityRules) -> Stability:
    required = rules.required.of(demand_of(state))
    result = Stability(required[NORMAL_SLIP], StabilityState.STABLE, assessment_id=assessment.id)
    day = assessment.made.day.isoformat()
    result.notes.append(Reason(Code.ASSESSMENT, {"date": day}))
    if assessment.fos is not None:
        result.found = [Found(NORMAL_SLIP, "", assessment.fos, assessment.fos)]
        _weigh(result, state, result.found, required, rules)
    if assessment.state not in ("", StabilityState.STABLE):
        result.state = worse_state(result.state, StabilityState(assessment.state))
        result.wrong.append(Reason(Code.ADVERSE_ASSESSMENT, {"date": day, "state": assessment.state}))
    result.passes = result.state == StabilityState.STABLE
    return result


def by_calculation(state: SlopeState, factors: Factors, rules: Rules) -> Stability:
    slope, section, required = state.slope, factors.section, rules.stability.required.of(demand_of(state))
    result = Stability(required[NORMAL_SLIP], section=section, found=factors.found)
    result.solutions, result.simple_solutions = factors.solutions, factors.simple_solutions
    result.lacks_joints = not factors.jointed and needs_joints(slope, section)
    is_unseen, over_threshold = has_unseen_supports(state, section), None
    if factors.toppling:
        result.unknown.append(Reason(Code.TOPPLING, {"sets": [f"J{number}" for number in factors.toppling]}))
    if factors.has_slips:
        _note_inputs(result, state, factors, rules.stability)
        over_threshold = _hear_model(result, factors, float(rules.stability_model.threshold))

    if factors.has_slips and not result.lacks_joints and not is_unseen:
        _judge_every_way(result, state, factors, required, rules.stability)
        if result.passes and over_threshold:
            result.unknown.append(Reason(Code.MODEL_DISAGREES, over_threshold))
    else:
        result.unknown.append(_why_no_slip_counts(slope, result.lacks_joints, is_unseen))
        if factors.has_slips:
            _indicate(result, [one for one in factors.found if one.way.mechanism == Mechanism.SLIP], required)
        if result.lacks_joints and over_threshold:
            result.wrong.append(Reason(Code.ROCK_LIKELIHOOD, over_threshold))
        result.passes = result.lacks_joints and factors.in_training_range and not over_threshold
        # A joint or a wall that falls short is bad news, even where no slip's factor counts.
        others = [one for one in factors.found if one.way.mechanism != Mechanism.SLIP]
        if not is_unseen and any(one.fos < required[one.way] for one in others):
            _weigh(result, state, others, required, rules.stability)
            result.passes = False
    if section:
        _compare_with_register(result, slope, section, factors)
    result.calculation_fails = bool(result.wrong)
    return result


def _judge_every_way(
    result: Stability, state: SlopeState, factors: Factors, required: Required, rules: StabilityRules
) -> None:
    slope, found = state.slope, factors.found
    result.state = StabilityState.NOT_ASSESSED if factors.toppling else StabilityState.STABLE
    if factors.shallow is not None and slope.softened_cohesion is not None:
        result.shallow_fos = factors.shallow
        found = [*found, Found(NORMAL_SLIP, SHALLOW_METHOD, factors.shallow, factors.shallow)]
    _weigh(result, state, found, required, rules)
    if slope.material == Material.EXPANSIVE_SOIL:
        _check_starter_shallow(result, slope, factors, rules)
    if slope.material == Material.MIXED and not factors.jointed:
        result.notes.append(Reason(Code.JOINTS_UNCHECKED))
    result.is_analysed = result.state != StabilityState.NOT_ASSESSED
    result.passes = result.state == StabilityState.STABLE
    if result.passes and factors.section and (doubts := _slips_left_out(factors.section)):
        result.unknown += doubts
        result.passes = False


def _slips_left_out(section: Section) -> list[Reason]:
    """A factor that is enough vouches only for the slips that were tried."""
    if section.has_given_slip:
        return [Reason(Code.GIVEN_CIRCLE)]
    doubts = [Reason(Code.CIRCLES_ONLY)] if len(section.layers) > 1 and not section.searches_polylines else []
    if section.min_depth and section.min_depth > DEEPEST_SKIN * section.height:
        doubts.append(Reason(Code.DEEP_SLIPS_ONLY, {"depth": section.min_depth}))
    return doubts


def _indicate(result: Stability, slips: list[Found], required: Required) -> None:
    """Factors that are shown, and order the list, but set no state."""
    normal = _take_lowest(result, slips, required)
    if normal and result.fos is not None:
        result.margin, result.method, result.load_case = result.fos / result.required, normal.method, normal.way.case


def _take_lowest(result: Stability, found: Sequence[Found], required: Required) -> Found | None:
    """Returns the lowest in normal conditions. A failed search leaves its own load case without a factor."""
    lowest: dict[LoadCase, Found] = {}
    for one in found:
        case = LoadCase.STORM if one.way.case in STORMS else one.way.case
        if one.method != SHALLOW_METHOD:
            lowest[case] = min(lowest[case], one, key=by_factor) if case in lowest else one
    if normal := lowest.get(LoadCase.NORMAL):
        result.fos, result.required = _shown(normal), required[normal.way]
    result.storm_fos = _shown(lowest.get(LoadCase.STORM))
    result.seismic_fos = _shown(lowest.get(LoadCase.SEISMIC))
    return normal


def _why_no_slip_counts(slope: SlopeFacts, lacks_joints: bool, has_unseen: bool) -> Reason:
    """Soil tests would give a factor only to a bare soil slope."""
    if lacks_joints or has_unseen:
        return Reason(Code.ROCK if lacks_joints else Code.SUPPORTED)
    return Reason(Code.MISSING_PARAMETERS, {"fields": _blanks(at_its_worst(slope), ESSENTIAL)})


def needs_joints(slope: SlopeFacts, section: Section | None) -> bool:
    """Rock fails along its joints. Mixed ground is judged without them once a section tells its soil from its rock."""
    if slope.material == Material.MIXED:
        return section is None or len(section.layers) == 1
    return slope.material == Material.ROCK


def _compare_with_register(result: Stability, slope: SlopeFacts, section: Section, factors: Factors) -> None:
    """A section that is kinder than the register clears no flag."""
    if factors.worse_than_section:
        result.unknown.append(Reason(Code.SECTION_OUTDATED, {"fields": list(factors.worse_than_section)}))
        result.passes = False
    if slope.ru and not section.has_water_above_toe and all(layer.ru < slope.ru for layer in section.layers):
        result.notes.append(Reason(Code.SECTION_OMITS_WATER, {"ru": slope.ru}))
        result.passes = False


def has_wall(slope: SlopeFacts) -> bool:
    return bool(slope.wall) or slope.slope_type == SlopeType.WALL


def has_unseen_supports(state: SlopeState, section: Section | None) -> bool:
    """Whether the slope has a wall or anchors that the solver knows nothing of."""
    # The register's `wall` may mean piles, but a slope whose type is wall has one to check.
    may_be_piles = state.slope.slope_type != SlopeType.WALL
    wall_is_seen = state.section_includes_supports or (section and (section.walls or (may_be_piles and section.piles)))
    if has_wall(state.slope) and not wall_is_seen:
        return True
    if not state.slope.anchors or (section and (section.anchors or any(each.bolt_force for each in section.joints))):
        return False
    return not (state.joint_survey and any(each.get("bolt_force") for each in state.joint_survey["joints"]))


def worse_state(one: StabilityState, other: StabilityState) -> StabilityState:
    return other if LIKELIHOOD_OF_STATE[other] > LIKELIHOOD_OF_STATE[one] else one


def _blanks(slope: SlopeFacts, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if getattr(slope, name) in (None, "")]


def _shown(found: Found | None) -> float | None:
    return None if found is None or isnan(found.fos) else _cut(found.fos)


def _cut(fos: float) -> float:
    # Cut, not rounded, so that the stored figure is on the same side of a limit as the state.
    return int(fos * 10_000 + 1e-6) / 10_000


def _weigh(
    result: Stability, state: SlopeState, found: Sequence[Found], required: Required, rules: StabilityRules
) -> None:
    """The worst factor sets the state, and the one furthest from its requirement governs."""
    normal = _take_lowest(result, found, required)
    counted: list[Weighed] = []
    assumed: list[Weighed] = []
    for one in found:
        needed = rules.shallow_required if one.method == SHALLOW_METHOD else required[one.way]
        is_assumed = one.way.case == LoadCase.ASSUMED_STORM
        if isnan(one.fos):
            result.unknown += [] if Reason(Code.SEARCH_FAILED) in result.unknown else [Reason(Code.SEARCH_FAILED)]
            result.state = result.state if is_assumed else worse_state(result.state, StabilityState.NOT_ASSESSED)
            continue
        weighed = Weighed(one, needed, one.fos / needed)
        (assumed if is_assumed else counted).append(weighed)
        if one.fos < needed and not is_assumed:
            _fall_short(result, state, weighed, rules)
    # An assumed storm sets no state, and adds nothing to a slope that is already known to fall short.
    if not result.wrong:
        for weighed in assumed:
            if weighed.margin < 1:
                result.unknown.append(Reason(Code.ASSUMED_STORM_SHORTFALL, _figures(weighed.found, weighed.required)))
                counted.append(weighed)
    if counted:
        governing = min(counted, key=attrgetter("margin"))
        result.margin, result.method = governing.margin, governing.found.method
        result.load_case = governing.found.way.case if result.method else ""
    if result.state == StabilityState.STABLE and normal:
        result.notes.insert(0, Reason(Code.FOS, _figures(normal, result.required)))


def _fall_short(result: Stability, state: SlopeState, weighed: Weighed, rules: StabilityRules) -> None:
    found, values = weighed.found, _figures(weighed.found, weighed.required)
    result.state = worse_state(result.state, _state_when_short(found.fos, rules))
    if found.method == SHALLOW_METHOD:
        result.wrong.append(Reason(Code.LOW_SHALLOW_FOS, values))
    elif found.dry_fos >= rules.required.of(least_demand_of(state))[found.way]:
        is_of_register = bool(found.method) and result.section is None
        fields = _blanks(state.slope, ("ru", "safety_class") if is_of_register else ("safety_class",))
        if found.way.case != LoadCase.NORMAL:
            values["load_case"] = found.way.case.value
        result.unknown.append(Reason(Code.ASSUMED_SHORTFALL, values | {"fields": fields + _assumed_road(state, rules)}))
    else:
        result.wrong.append(Reason(SHORTFALLS[found.way.case], values))


def _figures(found: Found, required: float) -> ReasonValues:
    values: ReasonValues = {"fos": _cut(found.fos), "required": required}
    if found.way.mechanism != Mechanism.SLIP:
        values["mechanism"] = found.way.mechanism.value
    return values


def _assumed_road(state: SlopeState, rules: StabilityRules) -> list[str]:
    return ["road_class"] if rules.required.go_by_road and not roads_below(state.road) else []


def _state_when_short(fos: float, rules: StabilityRules) -> StabilityState:
    if fos < 1:
        return StabilityState.UNSTABLE
    return StabilityState.UNDER_STABLE if fos < rules.basically_stable_from else StabilityState.BASICALLY_STABLE


def _check_starter_shallow(result: Stability, slope: SlopeFacts, factors: Factors, rules: StabilityRules) -> None:
    if factors.shallow is None:
        result.unknown.append(Reason(Code.SHALLOW_UNCHECKED, {"fields": _blanks(at_its_worst(slope), ESSENTIAL)}))
    elif slope.softened_cohesion is None and factors.shallow < rules.shallow_required:
        values: ReasonValues = {"fos": _cut(factors.shallow), "required": rules.shallow_required}
        result.unknown.append(Reason(Code.ASSUMED_SHALLOW_SHORTFALL, values))


def _hear_model(result: Stability, factors: Factors, threshold: float) -> ReasonValues | None:
    """The likelihood and threshold, if the model finds the slope likely to fail."""
    if factors.likelihood is None:
        return None
    result.failure_likelihood = round(factors.likelihood, 4)
    if not factors.in_training_range:
        result.notes.append(Reason(Code.OUTSIDE_TRAINING))
    elif factors.likelihood > threshold:
        result.model_level = 4 if factors.likelihood > 0.9 else 3
        return {"likelihood": result.failure_likelihood, "threshold": round(threshold, 4)}
    return None


def _note_inputs(result: Stability, state: SlopeState, factors: Factors, rules: StabilityRules) -> None:
    assumable: tuple[str, ...] = ("ru", "firm_base_depth", "safety_class", "material", "temporary")
    if section := factors.section:
        assumable = ("safety_class", "material", "temporary")
        result.notes.append(Reason(Code.SECTION))
        if not section.water_table and not any(layer.ru for layer in section.layers):
            result.notes.append(Reason(Code.DRY_SECTION))
    if factors.lowered_by_water and state.water_level is not None:
        result.notes.append(Reason(Code.MEASURED_WATER, {"level": state.water_level}))
    assumed = _blanks(state.slope, assumable)
    if section and section.firm_base is None:
        assumed.append("firm_base_depth")
    assumed += _assumed_road(state, rules)
    if not (section.has_storm_water if section else state.slope.storm_ru is not None):
        assumed.append("storm_ru")
    soils = section.layers if section else (state.slope,)
    if all(soil.saturated_cohesion is None and soil.saturated_friction_angle is None for soil in soils):
        assumed.append("saturated_cohesion")
    if assumed:
        result.notes.append(Reason(Code.ASSUMED, {"assumptions": assumed, "ru": rules.assumed_ru}))
