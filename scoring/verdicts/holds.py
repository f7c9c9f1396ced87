"""Only evidence about the slope clears a stability flag. Knowing less of it, or asking less, holds the flag open."""

from math import inf

from scoring.choices import Cause, Roads
from scoring.engine.stability.load_cases import LoadCase, Way
from scoring.engine.stability.section import STORM_VALUES, Section
from scoring.verdicts.required import (
    HIGHWAY_FACTORS,
    MILDEST_CLASS,
    STARTER_FACTORS,
    Demand,
    RequiredFactors,
    demand_of,
)
from scoring.verdicts.rules import StabilityRules
from scoring.verdicts.stability import SHALLOW_METHOD, Stability
from scoring.verdicts.state import Grounds, OpenFlag, SlopeState

# Blanking one of these could lift a factor, or drop a load case, without the slope being any better.
OPTIONAL_INPUTS = ("ru", "kh", "firm_base_depth", "softened_cohesion", "softened_friction_angle", "weathered_depth")
SHAPE_INPUTS = ("benches", "berm_width", "height", "slope_angle")
# No flag is held to more than the standards ask, so that a mistyped rule set can be put right.
STANDARDS = RequiredFactors((*STARTER_FACTORS, *HIGHWAY_FACTORS))
SHALLOW_STANDARD = 1.10


def grounds(earlier: Grounds | None, state: SlopeState, result: Stability, rules: StabilityRules) -> Grounds:
    """Keeps the strictest of each, so that a flag cannot be cleared by asking less a step at a time."""
    slope, demand, was = state.slope, demand_of(state), earlier or Grounds()
    only_assessed = not result.calculation_fails and (earlier is None or was.get("assessment"))
    return {
        "material": was.get("material", slope.material or "soil"),
        "given": sorted(_given(state, result.section).union(was.get("given", ()))),
        "lapsed": result.lapsed_assessment_id,
        "safety_class": min(demand.safety_class, was.get("safety_class", MILDEST_CLASS)),
        "temporary": demand.temporary and was.get("temporary", True),
        "roads": Roads.MAJOR if was.get("roads") == Roads.MAJOR else demand.roads,
        "required": _missed(was, demand, result, rules),
        "method": was.get("method", _method(result.section)),
        "min_depth": min(_min_depth(result.section), was.get("min_depth", inf)),
        "kh": max(_kh(state, result.section), was.get("kh", 0)),
        "fos": max(result.fos or 0, was.get("fos", 0)),
        "unit_weight": was.get("unit_weight", slope.unit_weight),
        "assessment": result.assessment_id if only_assessed else None,
    }


def clears(was: Grounds, state: SlopeState, result: Stability, rules: StabilityRules) -> bool:
    """Whether a flag whose cause is no longer seen has been shown to be mended."""
    if was.get("assessment") and all(assessment.id != was["assessment"] for assessment in state.assessments):
        return True  # the assessment that raised it was withdrawn
    if not result.passes:
        return False
    if result.assessment_id not in (None, was["lapsed"]):
        return _meets_earlier_demands(was, state, result, rules)
    if leaves_out(was, state, result):
        return False
    if result.lacks_joints and result.assessment_id is None:
        # The model flags rock that has no joints recorded, and it may favour a heavier slope or be retrained.
        # So the factor must have risen.
        return (result.fos or 0) > was.get("fos", inf) and state.slope.unit_weight == was.get("unit_weight")
    return _meets_earlier_demands(was, state, result, rules)


def flag_in_question(state: SlopeState, result: Stability, rules: StabilityRules) -> OpenFlag | None:
    """The open flag, or else a cleared one whose evidence has been taken back: its factor would not clear it now."""
    if flag := state.flags.get(Cause.STABILITY):
        return flag
    if (cleared := state.lately_cleared) is None or result.fos is None:
        return None
    is_no_better = result.fos <= cleared.grounds.get("fos", -1)
    return cleared if is_no_better or not _meets_earlier_demands(cleared.grounds, state, result, rules) else None


def leaves_out(was: Grounds, state: SlopeState, result: Stability) -> bool:
    """Whether the calculation now lacks a value, a load case, some shaking or some slips, or has another method."""
    return (
        (state.slope.material or "soil") != was["material"]
        or not _given(state, result.section).issuperset(was["given"])
        or _kh(state, result.section) < was.get("kh", 0)
        or _method(result.section) not in ("", was.get("method"))
        or _min_depth(result.section) > was.get("min_depth", 0)
    )


def _meets_earlier_demands(was: Grounds, state: SlopeState, result: Stability, rules: StabilityRules) -> bool:
    now = demand_of(state)
    demand = Demand(
        was.get("safety_class", now.safety_class), was.get("temporary", now.temporary), was.get("roads", now.roads)
    )
    required, missed = rules.required.of(demand), was.get("required", {})
    if result.shallow_fos is not None and result.shallow_fos < missed.get(SHALLOW_METHOD, 0):
        return False
    counted = (one for one in result.found if one.way.case != LoadCase.ASSUMED_STORM)
    return not any(one.fos < max(required[one.way], missed.get(_name(one.way), 0)) for one in counted)


def _missed(was: Grounds, demand: Demand, result: Stability, rules: StabilityRules) -> dict[str, float]:
    """The highest required factor that each way has fallen short of, under any rule set."""
    missed, required, most = dict(was.get("required", {})), rules.required.of(demand), STANDARDS.of(demand)
    for one in result.found:
        if one.fos < (factor := min(required[one.way], most[one.way])) and one.way.case != LoadCase.ASSUMED_STORM:
            missed[_name(one.way)] = max(factor, missed.get(_name(one.way), 0))
    shallow = min(rules.shallow_required, SHALLOW_STANDARD)
    if result.shallow_fos is not None and result.shallow_fos < shallow:
        missed[SHALLOW_METHOD] = max(shallow, missed.get(SHALLOW_METHOD, 0))
    return missed


def _name(way: Way) -> str:
    return f"{way.mechanism} {way.case}"


def _given(state: SlopeState, section: Section | None) -> set[str]:
    given = {name for name in OPTIONAL_INPUTS if getattr(state.slope, name) is not None}
    # These are counted, so that blanking one in a single layer is seen.
    for name in STORM_VALUES:
        count = sum(getattr(soil, name) is not None for soil in (section.layers if section else (state.slope,)))
        given |= {f"{name} {number}" for number in range(1, count + 1)}
    if state.slope.benches:
        # Benches stand in for a blank height or angle, and may be kinder than it was.
        given |= {name for name in SHAPE_INPUTS if getattr(state.slope, name) is not None}
    if section:
        given |= {"section", "firm_base_depth"}
        if section.storm_water_table:
            given.add("storm_water_table")
        if section.kh:
            given.add("kh")
        if section.has_water_above_toe or any(layer.ru for layer in section.layers):
            given.add("ru")
        # A search may never find the slip that was given.
        given |= {name for name in ("tension_crack", "polyline", "searches_polylines") if getattr(section, name)}
        if method := _method(section):
            given.add(f"method {method}")
        for name, parts in {"wall": section.walls, "layer": section.layers, "surcharge": section.surcharges}.items():
            given |= {f"{name} {number}" for number, _part in enumerate(parts, 1)}
    if survey := state.joint_survey:
        given |= {f"joint set {number}" for number, _set in enumerate(survey["joints"], 1)}
    if state.water_level is not None:
        given.add("water_level")
    return given


def _kh(state: SlopeState, section: Section | None) -> float:
    return max(state.slope.kh or 0, section.kh if section else 0)


def _method(section: Section | None) -> str:
    """The one that it names. Bishop's is among the usual ones, so it counts as none."""
    return section.method if section and section.method and section.method != "bishop" else ""


def _min_depth(section: Section | None) -> float:
    return section.min_depth if section and section.min_depth else 0.0
