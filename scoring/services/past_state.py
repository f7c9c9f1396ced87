"""Slopes' states as a past day began, for `judge` to weigh like any other.

A record with a date of its own counts if that is before the day, whenever it was entered. Edits made from the day on
are undone, so a record that was entered since is taken as first recorded. One that was entered since and has been
withdrawn never stood, and is left out. Each state is built up from nothing, so what this module does not know how to
wind back cannot leak in: flags, which are worked out afresh, and instruments' warnings and water levels.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from typing import Any, NamedTuple, TypeVar

from django.utils import timezone

from inspections.checklist import Answer
from inspections.models import Inspection, UrgentReport
from monitoring.models import Alarm
from scoring.services.edits import Edits, blanked_values, start_of
from scoring.services.rain import Rainfall
from scoring.services.roads import roads_beside
from scoring.services.state import assessment_facts, not_before_original
from scoring.verdicts.state import IncidentFacts, InspectionFacts, Moment, Road, SlopeFacts, SlopeState, StretchFacts
from slopeasset.common.bulk import among, read
from slopeasset.tabular.undo import UNDO_SOURCE
from slopes.models import Assessment, CrossSection, Document, Failure, JointSurvey, Slope, Stretch
from slopes.models.evidence import JOINT_INPUTS
from slopes.models.incidents import is_history

PLACE = ("route", "chainage_start", "chainage_end")
# A slope keeps the code that it has now, so that the list can be matched with others.
REGISTER = tuple(name for name in SlopeFacts._fields if name != "code")
# The columns of the register that have a date of their own, by that date.
DATED = {
    "stabilised_on": ("stabilised_on",),
    "datum_reset_on": ("datum_reset_on",),
    "prior_rated_on": ("prior_rated_on", "prior_likelihood"),
}
SEVERITY = ("volume", "reached_road", "closure_hours", "casualties")
U = TypeVar("U", CrossSection, JointSurvey, Stretch)
Parts = dict[int, dict[str, Any]]  # by slope, under the names of SlopeState's fields


class Visit(NamedTuple):
    """An inspection's columns, under the model's own names."""

    id: int
    slope: int
    date: date
    time: time | None
    status: str
    grade: str
    revises: int | None
    received_at: datetime
    answers: dict[str, Answer]


class Past:
    """Some slopes' records, read once, from which to build their states on any day from `since` to `until`."""

    def __init__(self, slope_ids: Collection[int], since: date, until: date) -> None:
        ids = among(slope_ids)
        slopes = Slope.objects.filter(pk__in=ids).order_by("pk")
        self.slopes = list(map(SlopeFacts._make, read(slopes, *SlopeFacts._fields)))
        self.places = {pk: place for pk, *place in read(slopes, "pk", *PLACE)}
        visits = Inspection.objects.filter(slope__in=ids).order_by("pk")
        self.visits = list(map(Visit._make, visits.values_list(*Visit._fields)))
        self.failures = list(Failure.objects.filter(slope__in=ids).order_by("date", "recorded_at").defer("extra"))
        self.reports = list(UrgentReport.objects.filter(slope__in=ids).order_by("date", "recorded_at"))
        self.assessments = list(Assessment.objects.filter(slope__in=ids).order_by("date", "pk"))
        self.documents = list(Document.objects.filter(slope__in=ids).exclude(assessment=None))
        self.alarms = list(Alarm.objects.filter(slope__in=ids).select_related("instrument").order_by("read_at", "pk"))
        self.sections = list(CrossSection.objects.filter(slope__in=ids))
        self.surveys = list(JointSurvey.objects.filter(slope__in=ids))
        self.stretches = list(Stretch.objects.all())
        self.rainfall = Rainfall(slope_ids, since, until)
        on_slopes = (Slope, Inspection, Failure, UrgentReport, Assessment, Document, Alarm, CrossSection, JointSurvey)
        self.edits = {model: Edits(model, since, slope_ids) for model in on_slopes} | {Stretch: Edits(Stretch, since)}
        self.added_on = {model: self.edits[model].added_on() for model in (CrossSection, JointSurvey, Stretch)}

    def states(self, day: date) -> list[SlopeState]:
        """Of the slopes that were then in use or have been registered since, in the order of their ids."""
        parts: Parts = defaultdict(lambda: defaultdict(list))
        for add in (self._inspections, self._incidents, self._assessments, self._alarms, self._drawings):
            add(parts, day)
        for slope_id, rain in self.rainfall.before(day).items():
            parts[slope_id]["rain"] = rain
        slopes, roads = list(self._slopes(day)), self._roads(day)
        for slope_id, values in blanked_values(slopes, before=day).items():
            parts[slope_id]["blanked"] = values
        return [SlopeState(slope, day, road=roads.get(slope.id), **parts.get(slope.id, {})) for slope in slopes]

    def _slopes(self, day: date) -> Iterator[SlopeFacts]:
        edits = self.edits[Slope]
        for now in self.slopes:
            later = edits.since(now.id, day)
            is_undone = now.retired and any(
                "retired" in edit.changes and edit.source.startswith(UNDO_SOURCE) for edit in later
            )
            slope = now._replace(**edits.undone(now.id, day, REGISTER)) if later else now
            if slope.retired or (is_undone and now.registered_on >= day):
                continue
            for dated, names in DATED.items():
                if (getattr(slope, dated) or date.min) >= day:
                    blank: dict[str, Any] = dict.fromkeys(names)
                    slope = slope._replace(**blank)
                # An edit that gives an earlier date is a record from before the day, entered late.
                version = now
                for edit in reversed(later):
                    if dated in edit.changes and (getattr(version, dated) or day) < day:
                        slope = slope._replace(**{name: getattr(version, name) for name in names})
                        break
                    version = version._replace(**edits.before(edit, names))
            yield slope

    def _inspections(self, parts: Parts, day: date) -> None:
        edits, began, status = self.edits[Inspection], start_of(day), Inspection.Status
        unapproved_revisions = []
        for visit in self.visits:
            # A revision made since may have been made with hindsight.
            if visit.received_at >= began and (visit.revises or visit.status == status.WITHDRAWN):
                continue
            for edit in reversed(edits.since(visit.id, day)):
                visit = visit._replace(**edits.before(edit, Visit._fields))
                # An import logs each answer under its own code.
                answers = {code: old for code, (old, _new) in edit.changes.items() if code not in edits.fields}
                visit = visit._replace(answers={k: v for k, v in (visit.answers | answers).items() if v is not None})
            if visit.date >= day or visit.status in (status.SUPERSEDED, status.WITHDRAWN):
                continue
            approved, returned = visit.status == status.APPROVED, visit.status == status.RETURNED
            parts[visit.slope]["inspections"].append(
                InspectionFacts(
                    visit.id, visit.date, visit.time, visit.received_at, approved, returned, visit.grade, visit.answers
                )
            )
            if visit.revises and not approved:
                unapproved_revisions.append(visit)
        for records in parts.values():
            records["inspections"].sort(key=lambda one: (one.date, one.time or time.min))
        for visit in unapproved_revisions:
            records = parts[visit.slope]
            records["inspections"] = not_before_original(records["inspections"], visit.id, visit.revises or 0)

    def _stood(self, record: Failure | UrgentReport | Assessment, day: date) -> bool:
        if record.date >= day:
            return False
        if timezone.localdate(record.recorded_at) < day:
            record = self.edits[type(record)].rewound(record, day, ["withdrawn_at"])
        return record.withdrawn_at is None

    def _incidents(self, parts: Parts, day: date) -> None:
        for now in self.failures:
            if now.slope_id and self._stood(now, day):
                failure = self.edits[Failure].rewound(now, day, SEVERITY)
                resolved_on = now.resolved_on if now.resolved_on and now.resolved_on < day else None
                # One that was entered since is no more urgent than an import on that day would have made it.
                is_old = now.is_history or (now.recorded_at >= start_of(day) and is_history(now.date, day))
                facts = IncidentFacts(
                    Moment(now.date, now.recorded_at), resolved_on, is_old, failure.is_minor, failure.volume
                )
                parts[now.slope_id]["failures"].append(facts)
        for report in self.reports:
            if self._stood(report, day) and (report.resolved_on or day) >= day:
                parts[report.slope_id]["urgent_reports"].append(
                    IncidentFacts(Moment(report.date, report.recorded_at), None)
                )

    def _assessments(self, parts: Parts, day: date) -> None:
        documents = (self.edits[Document].rewound(one, day, ["withdrawn_at", "assessment"]) for one in self.documents)
        documented = {one.assessment_id for one in documents if one.added_at < start_of(day) and not one.withdrawn_at}
        for assessment in self.assessments:
            if self._stood(assessment, day):
                facts = assessment_facts(assessment, assessment.pk in documented)
                parts[assessment.slope_id]["assessments"].append(facts)

    def _alarms(self, parts: Parts, day: date) -> None:
        for now in self.alarms:
            alarm = self.edits[Alarm].rewound(now, day, ("read_at", "basis", "cleared_at"))
            is_open = alarm.cleared_at is None or alarm.cleared_at >= start_of(day)
            if alarm.slope_id and alarm.read_at < start_of(day) and (is_open or not alarm.is_disproved):
                # One that was raised by loading old readings is dated by its reading.
                raised = alarm.raised_at if alarm.raised_at < start_of(day) else alarm.read_at
                parts[alarm.slope_id]["last_alarm"] = Moment(timezone.localdate(raised), raised)
                parts[alarm.slope_id]["alarms"] += [alarm.instrument.code] * is_open

    def _in_use(self, records: list[U], day: date, names: Collection[str]) -> Iterator[U]:
        """These have no date of their own, so they count from the day after they were stored."""
        for now in records:
            if self.added_on[type(now)].get(str(now.pk), date.min) < day:
                record = self.edits[type(now)].rewound(now, day, (*names, "retired"))
                if not record.retired:
                    yield record

    def _drawings(self, parts: Parts, day: date) -> None:
        for section in self._in_use(self.sections, day, ("geometry", "includes_supports", "register_when_saved")):
            parts[section.slope_id].update(
                section=section.geometry,
                section_includes_supports=section.includes_supports,
                register_when_section_saved=section.register_when_saved,
            )
        for survey in self._in_use(self.surveys, day, JOINT_INPUTS):
            parts[survey.slope_id]["joint_survey"] = {name: getattr(survey, name) for name in JOINT_INPUTS}

    def _roads(self, day: date) -> dict[int, Road]:
        stretches = [
            (one.route_id, one.chainage_start, one.chainage_end, *(getattr(one, name) for name in StretchFacts._fields))
            for one in self._in_use(self.stretches, day, (*PLACE, *StretchFacts._fields))
        ]
        if not stretches:
            return {}
        places = (
            (pk, *(dict(zip(PLACE, place, strict=True)) | self.edits[Slope].undone(pk, day, PLACE)).values())
            for pk, place in self.places.items()
        )
        return roads_beside(places, stretches)
