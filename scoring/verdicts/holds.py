"""Only evidence about the slope clears a stability flag. Knowing less of it, or asking less, holds the flag open."""

from math import inf

from scoring.choices import Cause, Roads
from scoring.engine.stability.load_cases import LoadCase
from scoring.engine.stability.section import STORM_VALUES, Section
from scoring.verdicts.required import MILDEST_CLASS, Demand, demand_of
from scoring.verdicts.rules import StabilityRules
from scoring.verdicts.stability import Stability
from scoring.verdicts.state import Grounds, OpenFlag, SlopeState

# Blanking one of these could lift a factor, or drop a load case, without the slope being any better.
OPTIONAL_INPUTS = ("ru", "kh", "firm_base_depth", "softened_cohesion", "softened_friction_angle", "weathered_depth")
SHAPE_INPUTS = ("benches", "berm_width", "height", "slope_angle")


def grounds(earlier: Grounds | None, state: SlopeState, result: Stability) -> Grounds:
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
    """Whether the calculation now lacks a value, a load case or some of the shaking that it had."""
    return (
        (state.slope.material or "soil") != was["material"]
        or not _given(state, result.section).issuperset(was["given"])
        or _kh(state, result.section) < was.get("kh", 0)
    )


def _meets_earlier_demands(was: Grounds, state: SlopeState, result: Stability, rules: StabilityRules) -> bool:
    now = demand_of(state)
    demand = Demand(
        was.get("safety_class", now.safety_class), was.get("temporary", now.temporary), was.get("roads", now.roads)
    )
    required = rules.required.of(demand)
    return not any(one.fos < required[one.way] for one in result.found if one.way.case != LoadCase.ASSUMED_STORM)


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
        given |= {f"wall {number}" for number, _wall in enumerate(section.walls, 1)}
    if survey := state.joint_survey:
        given |= {f"joint set {number}" for number, _set in enumerate(survey["joints"], 1)}
    if state.water_level is not None:
        given.add("water_level")
    return given


def _kh(state: SlopeState, section: Section | None) -> float:
    return max(state.slope.kh or 0, section.kh if section else 0)
