"""One timeline of all that has happened to a slope."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple, TypeVar

from django.db.models import Model, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.models import Inspection, UrgentReport
from maintenance.models import WorkOrder
from scoring.models import Flag
from scoring.wording import factor_text
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Context, Words
from slopes.models import Assessment, Failure, Slope

MOST_EVENTS = 60
M = TypeVar("M", bound=Model)


class Event(NamedTuple):
    day: date
    icon: str
    title: Words
    detail: Words = ""
    url: str = ""
    is_bad: bool = False


def timeline(slope: Slope) -> Context:
    """The newest events, and whether there are more."""
    events = [*_evidence(slope), *_scores(slope), *_flags(slope), *_works(slope)]
    events.sort(key=lambda event: event.day)
    return {"events": events[::-1][:MOST_EVENTS], "is_cut": len(events) > MOST_EVENTS}


def _newest(rows: QuerySet[M], slope: Slope, field: str) -> list[M]:
    return list(rows.filter(slope=slope).order_by(f"-{field}", "-pk")[: MOST_EVENTS + 1])[::-1]


def _page(record: Model) -> str:
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])


def _day(moment: datetime) -> date:
    return timezone.localdate(moment)


def _joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def _evidence(slope: Slope) -> Iterator[Event]:
    for visit in _newest(Inspection.objects.select_related("inspector"), slope, "date"):
        detail = _joined(visit.get_status_display(), visit.inspector, visit.get_grade_display(), visit.notes)
        yield Event(visit.date, "fact_check", _("Inspection"), detail, _page(visit))
    for finding in _newest(Assessment.objects.all(), slope, "date"):
        factor = finding.fos is not None and _("factor of safety %(fos)s") % {"fos": factor_text(finding.fos)}
        detail = _joined(finding.get_state_display(), factor, finding.reference)
        yield Event(finding.date, "engineering", _("Engineer's assessment"), detail, _page(finding))
    for model, title, ending in (
        (Failure, _("Failure"), _("Failure resolved")),
        (UrgentReport, _("Urgent report"), _("Urgent report resolved")),
    ):
        for incident in _newest(model.objects.all(), slope, "date"):
            yield Event(incident.date, "landslide", title, incident.description, _page(incident), is_bad=True)
            if incident.resolved_on:
                yield Event(incident.resolved_on, "task_alt", ending, incident.resolution, _page(incident))


def _scores(slope: Slope) -> Iterator[Event]:
    for number, change in enumerate(_newest(slope.score_changes.defer("reasons"), slope, "scored_at")):
        worsened = change.worsened and number > 0
        risk = _("risk %(risk)s") % {"risk": change.risk}
        detail = _joined(risk, change.get_stability_state_display(), change.get_health_grade_display())
        icon, title = ("trending_down", _("Score worsened")) if worsened else ("speed", _("New score"))
        yield Event(_day(change.scored_at), icon, title, detail, is_bad=worsened)


def _flags(slope: Slope) -> Iterator[Event]:
    for flag in _newest(Flag.objects.all(), slope, "opened_at"):
        yield Event(_day(flag.opened_at), "flag", _("Flag opened"), flag.get_cause_display(), _page(flag), is_bad=True)
        if flag.cleared_at:
            title = _("Flag cleared") if flag.status == Flag.Status.CLEARED else _("Flag withdrawn")
            yield Event(_day(flag.cleared_at), "flag_check", title, flag.get_cause_display(), _page(flag))

    decisions = {
        Flag.Status.ACKNOWLEDGED.value: _("Flag acknowledged"),
        Flag.Status.DEFERRED.value: _("Flag deferred"),
        Flag.Status.OPEN.value: _("Flag opened again"),
    }
    for entry in _newest(AuditEntry.objects.filter(kind=Flag._meta.label_lower).select_related("user"), slope, "at"):
        after = {name: value for name, (_before, value) in entry.changes.items()}
        if title := decisions.get(after.get("status", ""), ""):
            url = reverse("admin:scoring_flag_change", args=[entry.record_id])
            yield Event(_day(entry.at), "flag", title, _joined(entry.user, after.get("deferral_reason")), url)


def _works(slope: Slope) -> Iterator[Event]:
    for order in _newest(WorkOrder.objects.select_related("measure"), slope, "raised_at"):
        yield Event(_day(order.raised_at), "assignment", _("Work ordered"), order.title, _page(order))
        if order.finished_on:
            yield Event(order.finished_on, "construction", _("Work finished"), order.title, _page(order))
        elif order.closed_at:
            yield Event(_day(order.closed_at), "block", _("Work cancelled"), order.title, _page(order))
