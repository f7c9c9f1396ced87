"""When an engineer's favourable assessment stops speaking for a slope."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime

import numpy as np
from dateutil.relativedelta import relativedelta
from django.utils import timezone

from inspections.indicators import CODES
from inspections.models import Inspection
from scoring.engine.health.grading import C, Grading
from scoring.verdicts.facts import Evidence, SlopeFacts
from slopeasset.common.bulk import among
from slopes.models import Assessment, RuleSet
from slopes.models.evidence import ASSESSED_FIELDS

# Things that happen on one day are ordered by when they were recorded.
Moment = tuple[date, datetime]


def expiry(assessment: Assessment, rules: RuleSet) -> date:
    return assessment.expires_on or assessment.date + relativedelta(years=rules.assessment_years)


def follows(moment: Moment, assessment: Assessment) -> bool:
    return moment > (assessment.date, assessment.recorded_at)


def lapse(
    slope: SlopeFacts, evidence: Evidence, assessment: Assessment, water_rose: bool, wall_worsened: bool
) -> str | None:
    """The event that has ended the assessment, as a key of `reasons.LAPSES`."""
    if any(follows((failure.happened_on, failure.recorded_at), assessment) for failure in evidence.failures):
        return "failure"
    alarm_at = evidence.conditions.last_alarm_at
    if alarm_at and follows((timezone.localdate(alarm_at), alarm_at), assessment):
        return "alarm"
    if wall_worsened:
        return "wall"
    now = {name: getattr(slope, name) for name in ASSESSED_FIELDS} | {"section": evidence.section}
    return "changed" if water_rose or now != assessment.conditions else None


def walls_worsened(assessments: Mapping[int, Assessment], grading: Grading) -> set[int]:
    """The slopes on which R2, R4 or R5 has newly reached C or D since their assessment."""
    if not assessments:
        return set()
    visits = list(
        Inspection.objects.filter(slope__in=among(assessments))
        .exclude(status=Inspection.Status.SUPERSEDED)
        .order_by("date", "pk")
        .values_list("slope", "date", "received_at", *CODES)
    )
    values = np.array([visit[3:] for visit in visits], dtype=float).reshape(-1, len(CODES))
    known_to_engineer: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(grading.structural.sum()))
    worsened = set()
    for visit, grades in zip(visits, grading.indicator_grades(values)[:, grading.structural], strict=True):
        slope_id, known = visit[0], known_to_engineer[visit[0]]
        if follows(visit[1:3], assessments[slope_id]) and ((grades >= C) & (grades > known)).any():
            worsened.add(slope_id)
        known_to_engineer[slope_id] = np.where(np.isnan(grades), known, grades)
    return worsened
