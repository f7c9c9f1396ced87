"""Stability for a batch of slopes, from the best source that each has."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from scoring.engine.health.grading import Grading
from scoring.verdicts import lapses
from scoring.verdicts.factors import work_out
from scoring.verdicts.facts import NO_EVIDENCE, Evidence, SlopeFacts
from scoring.verdicts.stability import Stability, by_calculation, by_engineer
from slopes.models import RuleSet


def judge_stability(
    slopes: Sequence[SlopeFacts],
    evidence: Mapping[int, Evidence],
    rules: RuleSet,
    grading: Grading,
    model: Any,
    today: date,
) -> list[Stability]:
    theirs = [evidence.get(slope.id, NO_EVIDENCE) for slope in slopes]
    assessments = {known.assessment.slope_id: known.assessment for known in theirs if known.assessment}
    walls_worsened = lapses.walls_worsened(assessments, grading)
    threshold = float(model.threshold)

    results = []
    for slope, known, factors in zip(slopes, theirs, work_out(slopes, evidence, rules, model), strict=True):
        result = by_calculation(slope, known, factors, rules, threshold)
        if assessment := known.assessment:
            finding = by_engineer(slope, assessment, rules)
            finding.failure_likelihood = result.failure_likelihood
            expiry = lapses.expiry(assessment, rules)
            event = lapses.lapse(slope, known, assessment, factors.lowered_by_water, slope.id in walls_worsened)
            if finding.wrong:
                # Bad news stands until an engineer supersedes it.
                result = finding
            elif event or today >= expiry:
                result.lapsed_assessment_id = assessment.pk
                result.unknown.append(
                    {"code": "assessment_lapsed", "date": assessment.date, "lapse": event or "expired"}
                )
            else:
                result, finding.recheck_on = finding, expiry
        results.append(result)
    return results
