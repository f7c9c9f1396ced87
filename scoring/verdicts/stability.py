"""A slope's stability: its state, and whether that calls for measures or for assessment."""

from dataclasses import dataclass, field
from datetime import date
from math import isnan
from typing import Any, NamedTuple

from scoring.reasons import Reason
from scoring.verdicts.factors import ESSENTIAL, Factors
from scoring.verdicts.facts import Evidence, SlopeFacts
from slopes.choices import Material, StabilityState
from slopes.models import Assessment, RuleSet

STABLE, BASICALLY_STABLE, UNDER_STABLE, UNSTABLE, NOT_ASSESSED = StabilityState.values
ROCK, EXPANSIVE_SOIL = Material.ROCK.value, Material.EXPANSIVE_SOIL.value
LIKELIHOOD_OF_STATE = {STABLE: 1, BASICALLY_STABLE: 3, NOT_ASSESSED: 3, UNDER_STABLE: 4, UNSTABLE: 5}
# Blanking one of these could lift a factor, or drop a load case, without the slope being any better.
OPTIONAL_INPUTS = (
    "ru",
    "kh",
    "firm_base_depth",
    "softened_cohesion",
    "softened_friction_angle",
    "weathered_depth",
)
MAY_BE_ASSUMED = ("ru", "firm_base_depth", "safety_class", "material", "temporary")


@dataclass(slots=True)
class Stability:
    required: float
    state: str = NOT_ASSESSED
    fos: float | None = None
    seismic_fos: float | None = None
    failure_likelihood: float | None = None
    margin: float | None = None  # the least factor ÷ required factor
    model_level: int = 1  # the model's say in the likelihood of 1 to 5
    wrong: list[Reason] = field(default_factory=list)
    unknown: list[Reason] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)
    passes: bool = False  # positively shown to be enough, as clearing a flag requires
    assessment_id: int | None = None  # the engineer's assessment that speaks
    lapsed_assessment_id: int | None = None
    recheck_on: date | None = None


class LoadCase(NamedTuple):
    code: str
    fos: float
    required: float
    passes_without_assumptions: bool


def by_engineer(slope: SlopeFacts, assessment: Assessment, rules: RuleSet) -> Stability:
    result = _blank(slope, rules)
    result.state, result.fos, result.assessment_id = STABLE, assessment.fos, assessment.pk
    result.notes.append({"code": "assessment", "date": assessment.date})
    if assessment.fos is not None:
        _weigh(
            result,
            slope,
            _load_cases(slope, Factors(static=assessment.fos), rules, result.required),
            rules,
            (),
        )
    if assessment.state not in ("", STABLE):
        result.state = max(result.state, assessment.state, key=LIKELIHOOD_OF_STATE.__getitem__)
        result.wrong.append({"code": "adverse_assessment", "date": assessment.date, "state": assessment.state})
    result.passes = result.state == STABLE
    return result


def by_calculation(
    slope: SlopeFacts, evidence: Evidence, factors: Factors, rules: RuleSet, threshold: float
) -> Stability:
    result = _blank(slope, rules)
    if factors.static is None:
        missing = [name for name in ESSENTIAL if getattr(slope, name) is None]
        result.unknown.append({"code": "missing_parameters", "fields": missing})
        return result

    result.fos, result.seismic_fos = _found(factors.static), _found(factors.seismic)
    _note_inputs(result, slope, evidence, factors, rules)
    over_threshold = _hear_model(result, factors, threshold)
    cases = _load_cases(slope, factors, rules, result.required)
    section = factors.section
    supported = (slope.wall and not evidence.section_includes_supports) or (
        slope.anchors and not (section and section.anchors)
    )
    if slope.material == ROCK or supported:
        result.margin = result.fos and result.fos / result.required
        result.unknown.append({"code": "rock" if slope.material == ROCK else "supported"})
        if slope.material == ROCK and over_threshold:
            result.wrong.append({"code": "rock_likelihood"} | over_threshold)
        result.passes = slope.material == ROCK and factors.in_training_range and not over_threshold
        return result

    result.state = STABLE
    _weigh(result, slope, cases, rules, ("ru",) if section is None else ())
    if slope.material == EXPANSIVE_SOIL:
        _check_starter_shallow(result, slope, factors, rules)
    result.passes = result.state == STABLE
    if result.passes and section and section.circle:
        result.unknown.append({"code": "given_circle"})
        result.passes = False
    if result.passes and over_threshold:
        result.unknown.append({"code": "witnesses_disagree"} | over_threshold)
    return result


def grounds(slope: SlopeFacts, evidence: Evidence, result: Stability) -> dict[str, Any]:
    """What is known as a flag is raised, to compare with what is known when it might be cleared."""
    given = [name for name in OPTIONAL_INPUTS if getattr(slope, name) is not None]
    if evidence.section is not None:
        # A section has its own water and firm base.
        given = sorted({*given, "section", "ru", "firm_base_depth", *(["kh"] if evidence.section.get("kh") else [])})
    if evidence.conditions.water_level is not None:
        given.append("water_level")
    return {"material": slope.material or "soil", "given": given, "lapsed": result.lapsed_assessment_id}


def clears(flag_grounds: dict[str, Any], slope: SlopeFacts, evidence: Evidence, result: Stability) -> bool:
    """Recording a support, changing the material or blanking a value never clears an open flag."""
    if not result.passes:
        return False
    if result.assessment_id is not None:
        return result.assessment_id != flag_grounds["lapsed"]
    now = grounds(slope, evidence, result)
    return now["material"] == flag_grounds["material"] and set(flag_grounds["given"]) <= set(now["given"])


def _blank(slope: SlopeFacts, rules: RuleSet) -> Stability:
    return Stability(rules.required_fos(slope.safety_class or 1, bool(slope.temporary)))


def _found(fos: float | None) -> float | None:
    return None if fos is None or isnan(fos) else _cut(fos)


def _cut(fos: float) -> float:
    # Cut, not rounded, so that the stored figure is on the same side of a limit as the state.
    return int(fos * 10_000 + 1e-6) / 10_000


def _load_cases(slope: SlopeFacts, factors: Factors, rules: RuleSet, required: float) -> list[LoadCase]:
    mildest_class = slope.safety_class or 3
    cases = []
    if (fos := factors.static) is not None:
        passes = (factors.dry_static or fos) >= rules.required_fos(mildest_class, bool(slope.temporary))
        cases.append(LoadCase("low_fos", fos, required, passes))
    if (fos := factors.seismic) is not None:
        passes = (factors.dry_seismic or fos) >= rules.required_seismic_fos(mildest_class)
        cases.append(LoadCase("low_seismic_fos", fos, rules.required_seismic_fos(slope.safety_class or 1), passes))
    if factors.shallow is not None and slope.softened_cohesion is not None:
        cases.append(LoadCase("low_shallow_fos", factors.shallow, rules.shallow_required, False))
    return cases


def _weigh(
    result: Stability, slope: SlopeFacts, cases: list[LoadCase], rules: RuleSet, assumable: tuple[str, ...]
) -> None:
    """The worst load case sets the state."""
    for code, fos, required, passes_without_assumptions in cases:
        if isnan(fos):
            state = NOT_ASSESSED
            result.unknown.append({"code": "search_failed"})
        else:
            margin = fos / required
            result.margin = margin if result.margin is None else min(result.margin, margin)
            if fos >= required:
                continue
            state = UNSTABLE if fos < 1 else UNDER_STABLE if fos < rules.basically_stable_from else BASICALLY_STABLE
            reason = {"code": code, "fos": _cut(fos), "required": required}
            if passes_without_assumptions:
                blank = [name for name in (*assumable, "safety_class") if getattr(slope, name) is None]
                result.unknown.append(reason | {"code": "assumed_shortfall", "fields": blank})
            else:
                result.wrong.append(reason)
        result.state = max(result.state, state, key=LIKELIHOOD_OF_STATE.__getitem__)
    if result.state == STABLE:
        result.notes.insert(0, {"code": "fos", "fos": result.fos, "required": result.required})


def _check_starter_shallow(result: Stability, slope: SlopeFacts, factors: Factors, rules: RuleSet) -> None:
    if factors.shallow is None:
        missing = [name for name in ESSENTIAL if getattr(slope, name) is None]
        result.unknown.append({"code": "shallow_unchecked", "fields": missing})
    elif slope.softened_cohesion is None and factors.shallow < rules.shallow_required:
        shortfall = {"fos": _cut(factors.shallow), "required": rules.shallow_required}
        result.unknown.append({"code": "assumed_shallow_shortfall"} | shortfall)


def _hear_model(result: Stability, factors: Factors, threshold: float) -> Reason | None:
    """The likelihood and threshold, if the model speaks against the slope."""
    if factors.likelihood is None:
        return None
    result.failure_likelihood = round(factors.likelihood, 4)
    if not factors.in_training_range:
        result.notes.append({"code": "outside_training"})
    elif factors.likelihood > threshold:
        result.model_level = 4 if factors.likelihood > 0.9 else 3
        return {"likelihood": result.failure_likelihood, "threshold": round(threshold, 4)}
    return None


def _note_inputs(result: Stability, slope: SlopeFacts, evidence: Evidence, factors: Factors, rules: RuleSet) -> None:
    assumable: tuple[str, ...] = MAY_BE_ASSUMED
    if section := factors.section:
        assumable = ("safety_class", "material", "temporary")
        result.notes.append({"code": "section"})
        if not section.water_table and not any(layer.ru for layer in section.layers):
            result.notes.append({"code": "dry_section"})
    if factors.lowered_by_water:
        result.notes.append({"code": "measured_water", "level": evidence.conditions.water_level})
    assumed = [name for name in assumable if getattr(slope, name) in (None, "")]
    if section and section.firm_base is None:
        assumed.append("firm_base_depth")
    if assumed:
        result.notes.append({"code": "assumed", "assumptions": assumed, "ru": rules.assumed_ru})
