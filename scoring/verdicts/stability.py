"""A slope's stability: its state, and whether that calls for measures or for assessment."""

from dataclasses import dataclass, field
from datetime import date
from math import inf, isnan
from typing import NamedTuple

from scoring.engine.stability.method import WALL_REQUIRED, Mechanism, required_of
from scoring.engine.stability.section import Section
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.factors import ESSENTIAL, Factors
from scoring.verdicts.reasons import Code, Reason, ReasonValues
from scoring.verdicts.rules import MILDEST_CLASS, Rules, StabilityRules
from scoring.verdicts.state import AssessmentFacts, SlopeFacts, SlopeState
from slopes.choices import WITH_ROCK, Material, SlopeType, StabilityState

LIKELIHOOD_OF_STATE: dict[str, int] = {
    StabilityState.STABLE: 1,
    StabilityState.BASICALLY_STABLE: 3,
    StabilityState.NOT_ASSESSED: 3,
    StabilityState.UNDER_STABLE: 4,
    StabilityState.UNSTABLE: 5,
}
SHORTFALLS = (Code.LOW_FOS, Code.LOW_SEISMIC_FOS)
MAY_BE_ASSUMED = ("ru", "firm_base_depth", "safety_class", "material", "temporary")


@dataclass(slots=True)
class Stability:
    required: float
    state: StabilityState = StabilityState.NOT_ASSESSED
    fos: float | None = None
    seismic_fos: float | None = None
    failure_likelihood: float | None = None
    margin: float | None = None  # the least factor ÷ required factor
    model_level: int = 1  # the model's say in the likelihood of 1 to 5
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)
    is_analysed: bool = False  # every mechanism has a factor that counts
    passes: bool = False  # positively shown to be enough, as clearing a flag requires
    assessment_id: int | None = None  # the engineer's assessment that speaks
    section: Section | None = None  # the stored one
    calculation_fails: bool = False  # whatever an assessment says
    lapsed_assessment_id: int | None = None
    recheck_on: date | None = None
    mechanism: Mechanism = Mechanism.SLIP  # that has the lowest static factor: `fos` and `required` are its own
    jointed: bool = False
    # For a walled slope, the lowest static and seismic factors of which its class, not the wall, sets the requirement.
    without_walls: tuple[float, float] | None = None


class LoadCase(NamedTuple):
    shortfall: Code
    fos: float
    required: float
    passes_without_assumptions: bool
    mechanism: Mechanism = Mechanism.SLIP


def by_engineer(slope: SlopeFacts, assessment: AssessmentFacts, rules: StabilityRules) -> Stability:
    result = Stability(rules.required(slope), StabilityState.STABLE, assessment.fos, assessment_id=assessment.id)
    day = assessment.made.day.isoformat()
    result.notes.append(Reason(Code.ASSESSMENT, {"date": day}))
    if assessment.fos is not None:
        _weigh(result, slope, _load_cases(slope, Factors(static=assessment.fos), rules), rules, ())
    if assessment.state not in ("", StabilityState.STABLE):
        result.state = worse_state(result.state, StabilityState(assessment.state))
        result.wrong.append(Reason(Code.ADVERSE_ASSESSMENT, {"date": day, "state": assessment.state}))
    result.passes = result.state == StabilityState.STABLE
    return result


def by_calculation(state: SlopeState, factors: Factors, rules: Rules) -> Stability:
    slope, section = state.slope, factors.section
    result = Stability(rules.stability.required(slope), section=section, jointed=factors.jointed)
    if factors.toppling:
        result.unknown.append(Reason(Code.TOPPLING, {"sets": [f"J{number}" for number in factors.toppling]}))
    if factors.static is None:
        result.unknown.append(_why_no_factor(state, factors))
        _hear_bad_news(result, state, factors, rules.stability)
        return result

    result.fos, result.seismic_fos = _found(factors.static), _found(factors.seismic)
    _note_inputs(result, state, factors, rules.stability)
    over_threshold = _hear_model(result, factors, float(rules.stability_model.threshold))
    is_rock = slope.material in WITH_ROCK and not factors.jointed
    if is_rock or has_unseen_supports(state, section):
        result.margin = result.fos and result.fos / result.required
        result.unknown.append(Reason(Code.ROCK if is_rock else Code.SUPPORTED))
        if is_rock and over_threshold:
            result.wrong.append(Reason(Code.ROCK_LIKELIHOOD, over_threshold))
        result.passes = is_rock and factors.in_training_range and not over_threshold
        _hear_bad_news(result, state, factors, rules.stability)
    else:
        result.state = StabilityState.NOT_ASSESSED if factors.toppling else StabilityState.STABLE
        cases = _load_cases(slope, factors, rules.stability)
        if factors.others is not None:
            cases += _joint_and_wall_cases(slope, factors, rules.stability)
            _take_lowest(result, cases)
        _weigh(result, slope, cases, rules.stability, () if section else ("ru",))
        if slope.material == Material.EXPANSIVE_SOIL:
            _check_starter_shallow(result, slope, factors, rules.stability)
        result.is_analysed = result.state != StabilityState.NOT_ASSESSED
        result.passes = result.state == StabilityState.STABLE
        if result.passes and section and section.has_given_slip:
            result.unknown.append(Reason(Code.GIVEN_CIRCLE))
            result.passes = False
        if result.passes and over_threshold:
            result.unknown.append(Reason(Code.WITNESSES_DISAGREE, over_threshold))
    if section:
        _compare_with_register(result, slope, section, factors)
    result.calculation_fails = bool(result.wrong)
    return result


def _hear_bad_news(result: Stability, state: SlopeState, factors: Factors, rules: StabilityRules) -> None:
    """Where no slip's factor counts, a joint or a wall that falls short still does."""
    if factors.others is None or has_unseen_supports(state, factors.section):
        return
    if short := [case for case in _joint_and_wall_cases(state.slope, factors, rules) if case.fos < case.required]:
        _take_lowest(result, short)
        _weigh(result, state.slope, short, rules, () if factors.section else ("ru",))
        result.passes, result.calculation_fails = False, bool(result.wrong)


def _take_lowest(result: Stability, cases: list[LoadCase]) -> None:
    """The slope's factors become the lowest of any mechanism's. A failed search leaves its own load case without."""
    static, seismic = ([case for case in cases if case.shortfall == code] for code in SHORTFALLS)
    if static:
        lowest = min(static, key=_failed_first)
        result.fos, result.required, result.mechanism = _found(lowest.fos), lowest.required, lowest.mechanism
    if seismic:
        result.seismic_fos = _found(min(seismic, key=_failed_first).fos)

    def without_walls(cases: list[LoadCase]) -> float:
        return min((case.fos for case in cases if case.mechanism not in WALL_REQUIRED), default=inf)

    result.without_walls = without_walls(static), without_walls(seismic)


def _failed_first(case: LoadCase) -> float:
    return -inf if isnan(case.fos) else case.fos


def _why_no_factor(state: SlopeState, factors: Factors) -> Reason:
    """Soil tests would give a factor only to a bare soil slope."""
    if state.slope.material in WITH_ROCK and not factors.jointed:
        return Reason(Code.ROCK)
    if has_unseen_supports(state, None):
        return Reason(Code.SUPPORTED)
    return Reason(Code.MISSING_PARAMETERS, {"fields": _blanks(at_its_worst(state.slope), ESSENTIAL)})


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
    wall_is_seen = state.section_includes_supports or (section and (section.walls or section.piles))
    if has_wall(state.slope) and not wall_is_seen:
        return True
    if not state.slope.anchors or (section and (section.anchors or any(each.bolt_force for each in section.joints))):
        return False
    return not (state.joint_survey and any(each.get("bolt_force") for each in state.joint_survey["joints"]))


def worse_state(one: StabilityState, other: StabilityState) -> StabilityState:
    return other if LIKELIHOOD_OF_STATE[other] > LIKELIHOOD_OF_STATE[one] else one


def _blanks(slope: SlopeFacts, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if getattr(slope, name) in (None, "")]


def _found(fos: float | None) -> float | None:
    return None if fos is None or isnan(fos) else _cut(fos)


def _cut(fos: float) -> float:
    # Cut, not rounded, so that the stored figure is on the same side of a limit as the state.
    return int(fos * 10_000 + 1e-6) / 10_000


def _load_cases(slope: SlopeFacts, factors: Factors, rules: StabilityRules) -> list[LoadCase]:
    cases = []
    if (fos := factors.static) is not None:
        passes = (factors.dry_static or fos) >= rules.required(slope, MILDEST_CLASS)
        cases.append(LoadCase(Code.LOW_FOS, fos, rules.required(slope), passes))
    if (fos := factors.seismic) is not None:
        passes = (factors.dry_seismic or fos) >= rules.required_seismic(slope, MILDEST_CLASS)
        cases.append(LoadCase(Code.LOW_SEISMIC_FOS, fos, rules.required_seismic(slope), passes))
    if factors.shallow is not None and slope.softened_cohesion is not None:
        cases.append(LoadCase(Code.LOW_SHALLOW_FOS, factors.shallow, rules.shallow_required, False))
    return cases


def _joint_and_wall_cases(slope: SlopeFacts, factors: Factors, rules: StabilityRules) -> list[LoadCase]:
    cases = []
    for way, fos in (factors.others or {}).items():
        of_slope = rules.required_seismic if way.seismic else rules.required
        required, mildest = (required_of(*way, each) for each in (of_slope(slope), of_slope(slope, MILDEST_CLASS)))
        passes = (factors.dry_others or {}).get(way, inf) >= mildest
        cases.append(
            LoadCase(Code.LOW_SEISMIC_FOS if way.seismic else Code.LOW_FOS, fos, required, passes, way.mechanism)
        )
    return cases


def _named(mechanism: Mechanism) -> ReasonValues:
    return {} if mechanism == Mechanism.SLIP else {"mechanism": mechanism.value}


def _weigh(
    result: Stability, slope: SlopeFacts, cases: list[LoadCase], rules: StabilityRules, assumable: tuple[str, ...]
) -> None:
    """The worst load case sets the state."""
    for case in cases:
        if isnan(case.fos):
            result.state = worse_state(result.state, StabilityState.NOT_ASSESSED)
            result.unknown.append(Reason(Code.SEARCH_FAILED))
            continue
        margin = case.fos / case.required
        result.margin = margin if result.margin is None else min(result.margin, margin)
        if case.fos >= case.required:
            continue
        result.state = worse_state(result.state, _state_when_short(case.fos, rules))
        values: ReasonValues = {"fos": _cut(case.fos), "required": case.required, **_named(case.mechanism)}
        if case.passes_without_assumptions:
            values["fields"] = _blanks(slope, (*assumable, "safety_class"))
            result.unknown.append(Reason(Code.ASSUMED_SHORTFALL, values))
        else:
            result.wrong.append(Reason(case.shortfall, values))
    if result.state == StabilityState.STABLE and result.fos is not None:
        result.notes.insert(
            0, Reason(Code.FOS, {"fos": result.fos, "required": result.required, **_named(result.mechanism)})
        )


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
    """The likelihood and threshold, if the model speaks against the slope."""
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
    assumable: tuple[str, ...] = MAY_BE_ASSUMED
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
    if assumed:
        result.notes.append(Reason(Code.ASSUMED, {"assumptions": assumed, "ru": rules.assumed_ru}))
