"""When an engineer's assessment takes the place of the calculation, and when it lapses."""

from dataclasses import replace

from dateutil.relativedelta import relativedelta

from inspections.checklist import Checklist
from inspections.choices import Works
from scoring.verdicts.condition import worsened_since
from scoring.verdicts.factors import Factors, lower
from scoring.verdicts.inputs import changed_since
from scoring.verdicts.reasons import Code, Reason, ReasonValues
from scoring.verdicts.rules import Rules, StabilityRules
from scoring.verdicts.stability import Stability, by_engineer, worse_state
from scoring.verdicts.state import AssessmentFacts, SlopeState
from slopes.choices import StabilityState

DEMANDS = ("safety_class", "temporary")  # they set the required factor


def with_assessment(calculated: Stability, state: SlopeState, factors: Factors, rules: Rules) -> Stability:
    if not state.assessments:
        return calculated
    assessment, latest = _speaking(state, rules.stability), state.assessments[-1]
    assessed = by_engineer(state, assessment, rules.stability)
    assessed.failure_likelihood, assessed.section = calculated.failure_likelihood, calculated.section
    assessed.solutions, assessed.simple_solutions = calculated.solutions, calculated.simple_solutions
    day, lapse = assessment.made.day.isoformat(), _lapse(state, assessment, calculated, factors, rules.checklist)
    expiry = assessment.expires_on or assessment.made.day + relativedelta(years=rules.stability.assessment_years)
    if not lapse and not assessed.wrong and state.as_of >= expiry:
        lapse = {"lapse": "expired"}
    if lapse:
        calculated.unknown.append(Reason(Code.ASSESSMENT_LAPSED, {"date": day, **lapse}))

    if assessed.wrong:
        result = _worse_of(assessed, calculated, is_outdated=bool(lapse))
        if latest is not assessment:
            result.unknown.append(Reason(Code.UNREFERENCED_AFTER_ADVERSE, {"date": latest.made.day.isoformat()}))
        return result
    if lapse:
        calculated.lapsed_assessment_id = assessment.id
        return calculated
    if calculated.wrong and not assessment.has_reference:
        calculated.unknown.append(Reason(Code.UNREFERENCED_ASSESSMENT, {"date": day}))
        return calculated
    assessed.recheck_on = expiry
    assessed.notes += [Reason(Code.OVERRULED_FOS, one.values) for one in calculated.wrong if "fos" in one.values][:1]
    return assessed


def _speaking(state: SlopeState, rules: StabilityRules) -> AssessmentFacts:
    """The latest assessment, except that a favourable one needs a reference to supersede an adverse one."""
    for assessment in reversed(state.assessments):
        if by_engineer(state, assessment, rules).wrong:
            return assessment
        if assessment.has_reference:
            break
    return state.assessments[-1]


def _worse_of(adverse: Stability, calculated: Stability, is_outdated: bool) -> Stability:
    """An adverse finding stands until an engineer supersedes it. It is a floor on the risk, never a ceiling."""
    state = worse_state(adverse.state, calculated.state)
    # The engineer has answered the calculation's doubts, unless it now says something worse.
    doubts_count = is_outdated or state != adverse.state
    notes = [note for note in calculated.notes if note.code != Code.FOS and calculated.wrong]
    # The factor of a rock or supported slope is only indicative.
    fos = adverse.fos if calculated.state == StabilityState.NOT_ASSESSED else lower(adverse.fos, calculated.fos)
    governing = calculated if fos is not None and fos == calculated.fos else adverse
    return replace(
        calculated,
        state=state,
        fos=fos,
        storm_fos=None if fos is None or calculated.storm_fos is None else min(fos, calculated.storm_fos),
        margin=lower(adverse.margin, calculated.margin),
        method=governing.method,
        load_case=governing.load_case,
        found=[*adverse.found, *calculated.found],
        wrong=adverse.wrong + calculated.wrong,
        unknown=calculated.unknown if doubts_count else [],
        notes=adverse.notes + notes if state == adverse.state else notes,
        assessment_id=adverse.assessment_id,
    )


def _lapse(
    state: SlopeState, assessment: AssessmentFacts, calculated: Stability, factors: Factors, checklist: Checklist
) -> ReasonValues | None:
    """What has happened to the slope since the assessment's date, under a key of `wording.LAPSES`."""
    if any(failure.happened > assessment.made and not failure.is_minor for failure in state.failures):
        return {"lapse": "failure"}
    if state.last_alarm and state.last_alarm > assessment.made:
        return {"lapse": "alarm"}
    moving = [item for item in checklist.of_ground if item.shows_movement]
    if worsened_since(assessment.made, state.inspections, moving, by_grade=False):
        return {"lapse": "ground"}
    severe = [item for item in checklist.of_health if item.is_severe]
    if damaged := worsened_since(assessment.made, state.inspections, severe, by_grade=True):
        return {"lapse": "wall" if damaged[0].works == Works.WALL else "works"}
    # A factor is weighed against what is required now. A finding alone met only what was required then.
    watched = assessment.conditions.keys() - (() if assessment.fos is None else DEMANDS)
    changed = changed_since({name: assessment.conditions[name] for name in watched}, state.slope._asdict())
    if fields := changed.worse + changed.filled_in if calculated.wrong else changed.worse:
        return {"lapse": "changed", "fields": fields}
    # A section that was drawn afterwards is, like a value filled in, bad news only if it falls short.
    earlier_section = assessment.conditions.get("section")
    if state.section != earlier_section and (earlier_section or calculated.wrong):
        return {"lapse": "section"}
    earlier_joints = assessment.conditions.get("joint_survey")
    if state.joint_survey != earlier_joints and (earlier_joints or calculated.wrong or factors.toppling):
        return {"lapse": "joints"}
    return {"lapse": "water"} if factors.lowered_by_water else None
