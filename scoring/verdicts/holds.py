"""Only evidence about the slope clears a stability flag. Knowing less of it, or asking less, holds the flag open."""

from math import inf

from scoring.choices import Cause
from scoring.engine.stability.section import Section
from scoring.verdicts.rules import MILDEST_CLASS, STRICTEST_CLASS, StabilityRules
from scoring.verdicts.stability import Stability
from scoring.verdicts.state import Grounds, OpenFlag, SlopeState
from slopes.choices import WITH_ROCK

# Blanking one of these could lift a factor, or drop a load case, without the slope being any better.
OPTIONAL_INPUTS = ("ru", "kh", "firm_base_depth", "softened_cohesion", "softened_friction_angle", "weathered_depth")
SHAPE_INPUTS = ("benches", "berm_width", "height", "slope_angle")


def grounds(earlier: Grounds | None, state: SlopeState, result: Stability) -> Grounds:
    """Keeps the strictest of each, so that a flag cannot be cleared by asking less a step at a time."""
    slope, was = state.slope, earlier or Grounds()
    only_assessed = not result.calculation_fails and (earlier is None or was.get("assessment"))
    return {
        "material": was.get("material", slope.material or "soil"),
        "given": sorted(_given(state, result.section).union(was.get("given", ()))),
        "lapsed": result.lapsed_assessment_id,
        "safety_class": min(slope.safety_class or STRICTEST_CLASS, was.get("safety_class", MILDEST_CLASS)),
        "temporary": bool(slope.temporary) and was.get("temporary", True),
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
    if state.slope.material in WITH_ROCK and not result.jointed and result.assessment_id is None:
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
    slope = state.slope
    as_classed = slope._replace(
        safety_class=was.get("safety_class", slope.safety_class), temporary=was.get("temporary", slope.temporary)
    )
    static, seismic = result.without_walls or (result.fos or inf, result.seismic_fos or inf)
    return static >= rules.required(as_classed) and seismic >= rules.required_seismic(as_classed)


def _given(state: SlopeState, section: Section | None) -> set[str]:
    given = {name for name in OPTIONAL_INPUTS if getattr(state.slope, name) is not None}
    if state.slope.benches:
        # Benches stand in for a blank height or angle, and may be kinder than it was.
        given |= {name for name in SHAPE_INPUTS if getattr(state.slope, name) is not None}
    if section:
        given |= {"section", "firm_base_depth"}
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
