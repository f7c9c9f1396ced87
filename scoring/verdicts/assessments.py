"""When an engineer's assessment speaks for a slope in place of the calculation, and when it stops."""

import numpy as np
from dateutil.relativedelta import relativedelta

from inspections.engine.grades import C
from scoring.engine.health.grading import Grading
from scoring.verdicts.factors import Factors
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.stability import Stability, by_engineer
from scoring.verdicts.state import AssessmentFacts, Moment, SlopeState


def with_assessment(calculated: Stability, state: SlopeState, factors: Factors, rules: Rules) -> Stability:
    if (assessment := state.assessment) is None:
        return calculated
    assessed = by_engineer(state.slope, assessment, rules.stability)
    assessed.failure_likelihood = calculated.failure_likelihood
    if assessed.wrong:
        # Bad news stands until an engineer supersedes it.
        return assessed
    expiry = assessment.expires_on or assessment.made.day + relativedelta(years=rules.stability.assessment_years)
    lapse = _lapse(state, assessment, factors, rules.grading)
    if lapse or state.as_of >= expiry:
        calculated.lapsed_assessment_id = assessment.id
        day = assessment.made.day.isoformat()
        calculated.unknown.append(Reason(Code.ASSESSMENT_LAPSED, {"date": day, "lapse": lapse or "expired"}))
        return calculated
    assessed.recheck_on = expiry
    return assessed


def _lapse(state: SlopeState, assessment: AssessmentFacts, factors: Factors, grading: Grading) -> str | None:
    """The event that has ended the assessment, as a key of `wording.LAPSES`."""
    if any(failure.happened > assessment.made for failure in state.failures):
        return "failure"
    if state.last_alarm and state.last_alarm > assessment.made:
        return "alarm"
    if _wall_worsened(state, assessment.made, grading):
        return "wall"
    now = state.slope._asdict() | {"section": state.section}
    changed = any(now[name] != value for name, value in assessment.conditions.items())
    return "changed" if changed or factors.lowered_by_water else None


def _wall_worsened(state: SlopeState, since: Moment, grading: Grading) -> bool:
    """Whether R2, R4 or R5 has newly reached C or D."""
    known = np.zeros(grading.structural.sum())
    for inspection in state.inspections:
        grades = grading.indicator_grades(np.array(inspection.values, dtype=float))[grading.structural]
        if (inspection.date, inspection.received_at) > since and ((grades >= C) & (grades > known)).any():
            return True
        known = np.where(np.isnan(grades), known, grades)
    return False
