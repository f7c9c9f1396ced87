"""Reading slopes' states from the database, in a few queries however many they are."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, time, timedelta
from itertools import chain
from typing import Any, NamedTuple

import orjson
from django.db.models import Model, Q
from django.utils import timezone

from inspections.models import Inspection, UrgentReport
from monitoring.models import Alarm, Instrument
from monitoring.services.conditions import conditions_of
from scoring.choices import Cause
from scoring.engine.learning.catalogue import FAILURES
from scoring.models import Flag, Solution, TrainedModel
from scoring.services.edits import blanked_values
from scoring.services.rain import Rainfall
from scoring.services.roads import roads_of
from scoring.verdicts.reasons import Reason
from scoring.verdicts.state import (
    AssessmentFacts,
    IncidentFacts,
    InspectionFacts,
    Moment,
    OpenFlag,
    SlopeFacts,
    SlopeState,
)
from slopeasset.common.bulk import among, one_of, read, with_rows
from slopes.models import Assessment, CrossSection, Document, Failure, JointSurvey, Slope
from slopes.models.evidence import JOINT_INPUTS
from slopes.models.incidents import MINOR

# For so long, a flag that was cleared by a mistake comes back when the mistake is put right.
MISTAKES_FOUND_WITHIN = timedelta(days=90)
RareRecords = dict[int, dict[str, Any]]  # by slope, what most have none of, under the names of SlopeState's fields


class VisitsJudged(NamedTuple):
    """Those of a slope's visits that were not spent when it was last scored."""

    revision: int  # the slope's. Any change to its records gives it another
    ids: list[int]
    every_visit_from: date


def load_state(
    slope_ids: Collection[int],
    as_of: date,
    with_rain: bool = False,
    judged: Mapping[int, VisitsJudged] | None = None,
) -> list[SlopeState]:
    """In the order of their ids.

    Records dated after `as_of` are kept, so that a clock which is behind cannot hide bad news. For a day in the
    past, see past_state.py. Only a model of failures reads rain, so it is loaded if one is in use, or on request.
    A slope that has not changed since it was `judged` comes without its spent visits, and is for `judge_stored` alone.
    """
    # The slopes are read first. A record that arrives meanwhile then leaves the verdict with an old revision.
    rows = read(Slope.objects.filter(one_of("pk", slope_ids)).order_by("pk"), *SlopeFacts._fields)
    slopes = list(map(SlopeFacts._make, rows))
    # For one slope, most of the time would go on building queries that find nothing.
    held = with_rows([Flag, *chain(*READERS.values())], "slope", slope_ids)
    rare, flags = _rare_records(slope_ids, held), {}
    if Flag in held:
        flags = open_flags(slope_ids)
        for slope_id, flag in _lately_cleared(slope_ids, as_of).items():
            rare[slope_id]["lately_cleared"] = flag
    for slope_id, values in blanked_values(slopes).items():
        rare[slope_id]["blanked"] = values
    if with_rain or TrainedModel.objects.filter(task=FAILURES).exclude(promoted_at=None).exists():
        for slope_id, rain in Rainfall(slope_ids, as_of, as_of).before(as_of).items():
            rare[slope_id]["rain"] = rain
    assessed = [pk for pk, records in rare.items() if "assessments" in records]
    roads = roads_of(slope_ids)
    to_read_whole, visit_ids = [], []
    for slope in slopes:
        if judged and (last := judged.get(slope.id)) and last.revision == slope.revision:
            visit_ids += last.ids
            rare[slope.id]["every_visit_from"] = last.every_visit_from
        else:
            to_read_whole.append(slope.id)
    inspections = _inspections(one_of("slope", to_read_whole), assessed) if to_read_whole else {}
    inspections |= _inspections(one_of("pk", visit_ids), assessed) if visit_ids else {}
    return [
        SlopeState(
            slope,
            as_of,
            inspections.get(slope.id, ()),
            flags.get(slope.id, {}),
            road=roads.get(slope.id),
            **rare.get(slope.id, {}),
        )
        for slope in slopes
    ]


def visited_state(slope: Slope, as_of: date) -> SlopeState:
    """With its inspections alone, which is enough to grade its works and its ground."""
    facts = SlopeFacts._make(getattr(slope, name) for name in SlopeFacts._fields)
    return SlopeState(facts, as_of, _inspections(Q(slope=slope), assessed=()).get(slope.pk, ()))


def assessment_facts(assessment: Assessment, has_document: bool = False) -> AssessmentFacts:
    made = Moment(assessment.date, assessment.recorded_at)
    return AssessmentFacts(
        assessment.pk,
        made,
        assessment.state,
        assessment.fos,
        assessment.expires_on,
        has_document or any(map(str.isalnum, assessment.reference)),  # a dash names nothing
        assessment.conditions,
    )


def _add_sections(found: RareRecords, slope_ids: Collection[int]) -> None:
    sections = CrossSection.objects.filter(one_of("slope", slope_ids), retired=False)
    for row in sections.values_list("slope", "geometry", "includes_supports", "register_when_saved", named=True):
        found[row.slope].update(
            section=row.geometry,
            section_includes_supports=row.includes_supports,
            register_when_section_saved=row.register_when_saved,
        )


def _add_solutions(found: RareRecords, slope_ids: Collection[int]) -> None:
    theirs = Solution.objects.filter(one_of("slope", slope_ids))
    for slope_id, results, simple in read(theirs, "slope", "results", "simple_results"):
        found[slope_id].update(solutions=orjson.loads(results), simple_solutions=orjson.loads(simple))


def _add_joints(found: RareRecords, slope_ids: Collection[int]) -> None:
    surveys = JointSurvey.objects.filter(one_of("slope", slope_ids), retired=False)
    for slope_id, *survey in surveys.values_list("slope", *JOINT_INPUTS):
        found[slope_id]["joint_survey"] = dict(zip(JOINT_INPUTS, survey, strict=True))


def _add_assessments(found: RareRecords, slope_ids: Collection[int]) -> None:
    theirs = one_of("slope", slope_ids)
    documented = set(Document.objects.standing().filter(theirs).values_list("assessment", flat=True))
    for assessment in Assessment.objects.standing().filter(theirs).order_by("date", "pk").defer("notes"):
        found[assessment.slope_id]["assessments"].append(assessment_facts(assessment, assessment.pk in documented))


def _add_failures(found: RareRecords, slope_ids: Collection[int]) -> None:
    failures = Failure.objects.standing().filter(one_of("slope", slope_ids)).order_by("date", "recorded_at")
    columns = ("slope_id", "date", "recorded_at", "resolved_on", "is_history", "minor", "volume")
    for row in failures.annotate(minor=MINOR).values_list(*columns, named=True):
        failure = IncidentFacts(
            Moment(row.date, row.recorded_at), row.resolved_on, row.is_history, row.minor, row.volume
        )
        found[row.slope_id]["failures"].append(failure)


def _add_urgent_reports(found: RareRecords, slope_ids: Collection[int]) -> None:
    unresolved = UrgentReport.objects.standing().filter(one_of("slope", slope_ids), resolved_on=None)
    for report in unresolved.order_by("date", "recorded_at"):
        found[report.slope_id]["urgent_reports"].append(IncidentFacts(Moment(report.date, report.recorded_at), None))


def _add_conditions(found: RareRecords, slope_ids: Collection[int]) -> None:
    for slope_id, conditions in conditions_of(slope_ids).items():
        alarm_at = conditions.last_alarm_at
        found[slope_id].update(
            alarms=conditions.alarms,
            warnings=conditions.warnings,
            silent=conditions.silent,
            last_alarm=alarm_at and Moment(timezone.localdate(alarm_at), alarm_at),
            water_level=conditions.water_level,
        )


# Each has nothing to add unless one of its models has a row for the slopes.
READERS = {
    _add_sections: (CrossSection,),
    _add_solutions: (Solution,),
    _add_joints: (JointSurvey,),
    _add_assessments: (Assessment,),
    _add_failures: (Failure,),
    _add_urgent_reports: (UrgentReport,),
    _add_conditions: (Alarm, Instrument),
}


def _rare_records(slope_ids: Collection[int], held: set[type[Model]]) -> RareRecords:
    found: RareRecords = defaultdict(lambda: defaultdict(list))
    for add, kinds in READERS.items():
        if held.intersection(kinds):
            add(found, slope_ids)
    return found


def _inspections(which: Q, assessed: Collection[int]) -> dict[int, list[InspectionFacts]]:
    approved, returned = Inspection.Status.APPROVED, Inspection.Status.RETURNED
    standing = Inspection.objects.standing().filter(which)
    # Reading a time with its zone costs as much as the rest of the row.
    received = dict(standing.filter(slope__in=among(assessed)).values_list("pk", "received_at")) if assessed else {}
    in_order = standing.order_by("slope", "date", "time", "pk")
    rows = read(in_order, "slope", "pk", "date", "time", "status", "grade", "revises", "answers")
    found, unapproved_revisions = defaultdict(list), []
    for slope_id, pk, day, clock, status, grade, revises, answers in rows:
        values = orjson.loads(answers)
        facts = InspectionFacts(pk, day, clock, received.get(pk), status == approved, status == returned, grade, values)
        found[slope_id].append(facts)
        if revises and not facts.approved:
            unapproved_revisions.append((pk, revises, slope_id))
    for pk, revises, slope_id in sorted(unapproved_revisions):
        found[slope_id] = not_before_original(found[slope_id], pk, revises)
    return found


def not_before_original(inspections: list[InspectionFacts], revision: int, revised: int) -> list[InspectionFacts]:
    """A revision that moves its date or time back must not hide its bad news behind the inspection that it revises."""

    def moment(inspection: InspectionFacts) -> tuple[date, time]:
        return inspection.date, inspection.time or time.min

    by_id = {inspection.id: inspection for inspection in inspections}
    if (original := by_id.get(revised)) and moment(by_id[revision]) < moment(original):
        by_id[revision] = by_id[revision]._replace(date=original.date, time=original.time)
    return sorted(by_id.values(), key=moment)


def open_flags(slope_ids: Collection[int]) -> dict[int, dict[str, OpenFlag]]:
    # A flag withdrawn when its slope was retired was never shown to be mended, so it returns with the slope.
    flags = Flag.objects.filter(one_of("slope", slope_ids)).exclude(status=Flag.Status.CLEARED)
    found: dict[int, dict[str, OpenFlag]] = defaultdict(dict)
    for slope_id, cause, *columns in read(flags, "slope", "cause", *OpenFlag._fields):
        found[slope_id][cause] = _flag_facts(*columns)
    return found


def _lately_cleared(slope_ids: Collection[int], as_of: date) -> dict[int, OpenFlag]:
    flags = Flag.objects.filter(one_of("slope", slope_ids), cause=Cause.STABILITY, status=Flag.Status.CLEARED)
    recent = flags.filter(cleared_at__date__gte=as_of - MISTAKES_FOUND_WITHIN).order_by("pk")
    last = {slope_id: columns for slope_id, *columns in read(recent, "slope", "clearing_reason", *OpenFlag._fields)}
    return {slope_id: _flag_facts(*columns) for slope_id, (by_hand, *columns) in last.items() if not by_hand}


def _flag_facts(pk: int, status: str, likelihood: int, reasons: str, grounds: str, until: date | None) -> OpenFlag:
    return OpenFlag(pk, status, likelihood, list(map(Reason.read, orjson.loads(reasons))), orjson.loads(grounds), until)
