"""One timeline of all that has happened to a slope."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple, TypeVar

from django.db.models import Model, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from inspections.models import Inspection, UrgentReport
from maintenance.models import WorkOrder
from scoring.levels import grade_text
from scoring.models import Flag
from scoring.services.history import steps
from scoring.wording import factor_text
from scoring.worsening import Change, what_worsened
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Context, Words
from slopes import quantities
from slopes.choices import StabilityState
from slopes.models import Assessment, Failure, Slope
from slopes.models.withdrawal import Withdrawable

MOST_EVENTS = 60
M = TypeVar("M", bound=Model)


class Tone(StrEnum):
    PLAIN = ""
    BAD = "bad"
    WITHDRAWN = "withdrawn"


class Event(NamedTuple):
    day: date
    moment: datetime  # orders a day's events: when it happened if that is known, or else when it was recorded
    icon: str
    title: Words
    detail: Words = ""
    url: str = ""
    tone: Tone = Tone.PLAIN
    changes: Sequence[Change] = ()


def timeline(slope: Slope) -> Context:
    """The newest events, and whether there are more."""
    # A score and the flags that it opens share a moment, and keep this order.
    events = [*_evidence(slope), *_scores(slope), *_flags(slope), *_decisions(slope), *_works(slope)]
    events.sort(key=lambda event: (event.day, event.moment))
    return {"events": events[::-1][:MOST_EVENTS], "is_cut": len(events) > MOST_EVENTS}


def _newest(rows: QuerySet[M], slope: Slope, field: str) -> list[M]:
    return list(rows.filter(slope=slope).order_by(f"-{field}", "-pk")[: MOST_EVENTS + 1])[::-1]


def _log(model: type[Model], slope: Slope) -> list[AuditEntry]:
    return _newest(AuditEntry.objects.filter(kind=model._meta.label_lower).select_related("user"), slope, "at")


def _page(record: Model) -> str:
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])


def _at(moment: datetime, icon: str, title: Words, detail: Words, url: str = "", tone: Tone = Tone.PLAIN) -> Event:
    return Event(timezone.localdate(moment), moment, icon, title, detail, url, tone)


def _joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def _evidence(slope: Slope) -> Iterator[Event]:
    for visit in _newest(Inspection.objects.select_related("inspector", "withdrawn_by"), slope, "date"):
        made_at = timezone.make_aware(datetime.combine(visit.date, visit.time)) if visit.time else visit.received_at
        grade = visit.grade and _("Protection works: %(grade)s") % {"grade": visit.get_grade_display()}
        detail = _joined(visit.get_status_display(), visit.inspector, grade, visit.notes)
        yield from _with_withdrawal(visit, Event(visit.date, made_at, "fact_check", _("Inspection"), detail))
    for finding in _newest(Assessment.objects.select_related("withdrawn_by"), slope, "date"):
        factor = finding.fos is not None and _("factor of safety %(fos)s") % {"fos": factor_text(finding.fos)}
        detail = _joined(finding.get_state_display(), factor, finding.reference)
        event = Event(finding.date, finding.recorded_at, "engineering", _("Engineer's assessment"), detail)
        yield from _with_withdrawal(finding, event)
    yield from _incidents(Failure, slope, _("Failure"), _("Failure resolved"))
    yield from _incidents(UrgentReport, slope, _("Urgent report"), _("Urgent report resolved"))


def _incidents(model: type[Failure | UrgentReport], slope: Slope, title: str, ending: str) -> Iterator[Event]:
    incidents = _newest(model.objects.select_related("withdrawn_by"), slope, "date")
    log = _log(model, slope) if incidents else ()
    resolved_at = {entry.record_id: entry.at for entry in log if "resolved_on" in entry.changes}
    for incident in incidents:
        event = Event(incident.date, incident.recorded_at, "landslide", title, incident.description, tone=Tone.BAD)
        if isinstance(incident, Failure):
            event = _with_severity(incident, event)
        yield from _with_withdrawal(incident, event)
        if incident.resolved_on:
            moment = resolved_at.get(str(incident.pk), incident.recorded_at)
            yield Event(incident.resolved_on, moment, "task_alt", ending, incident.resolution, _page(incident))


def _with_severity(failure: Failure, event: Event) -> Event:
    known = [
        f"{capfirst(quantity.title)}: {value:,.10g}"
        for quantity in (quantities.VOLUME, quantities.CLOSURE_HOURS, quantities.CASUALTIES, quantities.COST)
        if (value := getattr(failure, quantity.name))
    ]
    event = event._replace(detail=" · ".join(filter(None, [failure.description, *known])))
    return event._replace(title=_("Minor fall"), tone=Tone.PLAIN) if failure.is_minor else event


def _with_withdrawal(record: Withdrawable, event: Event) -> Iterator[Event]:
    """The record's own event. If it was withdrawn, that is struck out, and another event says why."""
    event = event._replace(url=_page(record))
    if record.withdrawn_at is None:
        yield event
        return
    yield event._replace(title=_("%(record)s (withdrawn)") % {"record": event.title}, tone=Tone.WITHDRAWN)
    detail = _joined(f"{event.title} {date_format(event.day)}", record.withdrawn_by, record.withdrawal_reason)
    yield _at(record.withdrawn_at, "undo", _("Record withdrawn"), detail, event.url)


def _scores(slope: Slope) -> Iterator[Event]:
    history = list(steps(slope.score_changes.order_by("-pk")[: MOST_EVENTS + 1]))[::-1]
    for previous, step in zip([None, *history], history, strict=False):
        score = step.score
        if previous and not step.is_first and (changes := what_worsened(previous.score, score, [step.occasion])):
            yield _at(step.at, "trending_down", _("Score worsened"), "", tone=Tone.BAD)._replace(changes=changes)
        else:
            risk, state = _("risk %(risk)s") % {"risk": score.risk}, StabilityState(score.stability_state).label
            factor = score.fos is not None and _("factor of safety %(fos)s") % {"fos": factor_text(score.fos)}
            grades = {
                _("Ground grade"): grade_text(score.ground_grade, score.ground_partial),
                _("Health of the works"): grade_text(score.health_grade, score.partial),
            }
            detail = _joined(risk, state, factor, *(f"{part}: {grade}" for part, grade in grades.items() if grade))
            yield _at(step.at, "speed", _("New score"), detail)


def _flags(slope: Slope) -> Iterator[Event]:
    for flag in _newest(Flag.objects.all(), slope, "opened_at"):
        yield _at(flag.opened_at, "flag", _("Flag opened"), flag.get_cause_display(), _page(flag), Tone.BAD)
        if flag.cleared_at:
            title = _("Flag cleared") if flag.status == Flag.Status.CLEARED else _("Flag withdrawn")
            detail = _joined(flag.get_cause_display(), flag.clearing_reason)
            yield _at(flag.cleared_at, "flag_check", title, detail, _page(flag))


def _decisions(slope: Slope) -> Iterator[Event]:
    titles = {
        Flag.Status.ACKNOWLEDGED.value: _("Flag acknowledged"),
        Flag.Status.DEFERRED.value: _("Flag deferred"),
        Flag.Status.OPEN.value: _("Flag opened again"),
    }
    # The log holds only what changed, and a second deferral may change no more than the day or the reason.
    flags: dict[str, dict[str, str]] = {}
    for entry in _log(Flag, slope):
        changed = {name: value for name, (_before, value) in entry.changes.items()}
        flag = flags[entry.record_id] = flags.get(entry.record_id, {}) | changed
        is_deferral = bool(changed.keys() & {"deferred_until", "deferral_reason"})
        status = changed.get("status", Flag.Status.DEFERRED if is_deferral else "")
        if status not in titles:
            continue
        detail = _joined(entry.user)
        if status == Flag.Status.DEFERRED:
            until = flag.get("deferred_until")
            term = until and _("until %(date)s") % {"date": date_format(date.fromisoformat(until))}
            detail = _joined(term, entry.user, flag.get("deferral_reason"))
        url = reverse("admin:scoring_flag_change", args=[entry.record_id])
        yield _at(entry.at, "flag", titles[status], detail, url)


def _works(slope: Slope) -> Iterator[Event]:
    for order in _newest(WorkOrder.objects.select_related("measure"), slope, "raised_at"):
        yield _at(order.raised_at, "assignment", _("Work ordered"), order.title, _page(order))
        if order.finished_on:
            moment = order.closed_at or order.raised_at
            yield Event(order.finished_on, moment, "construction", _("Work finished"), order.title, _page(order))
        elif order.closed_at:
            yield _at(order.closed_at, "block", _("Work cancelled"), order.title, _page(order))
