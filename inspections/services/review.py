"""An engineer's review. Bad news counts from submission; only approval lets good news count."""

from collections.abc import Callable, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from inspections.checklist import NOT_PRESENT, Item
from inspections.choices import Grade
from inspections.models import Inspection
from inspections.models.checklist import checklist_in_use
from inspections.services.versions import settle_versions
from slopeasset.accounts.models import User
from slopeasset.common.models import AuditEntry
from slopes.models.register import touch

Status = Inspection.Status
# Given an inspection and its versions, the grade that its values earn. Scoring, a higher app, supplies it.
Grader = Callable[[Inspection, Sequence[Inspection]], str]
_graders: list[Grader] = []


def register_grader(grader: Grader) -> None:
    _graders.append(grader)


@transaction.atomic
def approve(
    inspection: Inspection, engineer: User, grade: str | None = None, note: str = "", seen: int | None = None
) -> None:
    """Approve, and supersede the earlier versions. Approving again confirms a grade, changes it or removes it.

    With no `grade` the one in force is kept, and a blank one removes it. `seen` is the `last_change` that the
    engineer was shown: if there has been another since, nothing is done.
    """
    versions = _lock(inspection, seen)
    if not all(engineer.works_in(version.slope.district_id) for version in versions if version.pk < inspection.pk):
        raise ValidationError(_("This revises an inspection outside your districts."))
    inspection.grade = grade_kept(inspection, versions) if grade is None else grade
    _record(inspection, Status.APPROVED, engineer, note)
    settle_versions(inspection)


@transaction.atomic
def send_back(inspection: Inspection, engineer: User, note: str, seen: int | None = None) -> None:
    """Return an inspection to its inspector. Its bad news stands until a revision is approved."""
    _lock(inspection, seen)
    if inspection.status == Status.RETURNED:
        raise ValidationError(_("%(person)s has already returned this.") % {"person": inspection.reviewed_by or "–"})
    if inspection.status != Status.SUBMITTED:
        raise ValidationError(_("Only an inspection that awaits review can be returned. Correct it by a revision."))
    if not note.strip():
        raise ValidationError(_("Say what the inspector should correct."))
    _record(inspection, Status.RETURNED, engineer, note)


def grade_kept(inspection: Inspection, versions: Sequence[Inspection]) -> str:
    """The grade that approval confirms unless the engineer chooses another.

    A revision carries forward that of the approved version. An import may propose one too, and then the worse is kept.
    """
    approved = [one for one in versions if one.pk < inspection.pk and one.status == Status.APPROVED]
    grade = max(version.grade for version in (inspection, *approved))  # blank sorts before A, and D last
    if not grade or not any(_finds_worse(inspection, one) for one in approved):
        return grade
    # The grade was given to the earlier values, and must not hide what the worse ones earn.
    is_too_kind = grade == Grade.A or any(grader(inspection, versions) > grade for grader in _graders)
    return "" if is_too_kind else grade


def last_change(versions: Sequence[Inspection]) -> int:
    """A number that rises whenever a version of this visit arrives or changes."""
    return _changes(versions).aggregate(last=Max("pk"))["last"] or 0


def confirmed_inspections() -> QuerySet[Inspection]:
    return Inspection.objects.filter(status=Status.APPROVED).exclude(grade="")


def _finds_worse(revision: Inspection, earlier: Inspection) -> bool:
    def severity(inspection: Inspection, item: Item) -> float:
        return max(item.severity(inspection.answers.get(item.code, NOT_PRESENT)), 0)

    return any(severity(revision, item) > severity(earlier, item) for item in checklist_in_use().of_health)


def _lock(inspection: Inspection, seen: int | None) -> Sequence[Inspection]:
    """Wait for any other writer of this visit's slopes, and refuse if it has overtaken us. Returns the versions."""
    touch({version.slope_id for version in inspection.versions()})
    inspection.refresh_from_db()
    versions = inspection.versions()
    if seen is not None and (unseen := _changes(versions).filter(pk__gt=seen).select_related("user").order_by("pk")):
        headline = _("Your review was not saved, because this has changed since you opened it. Check it again.")
        raise ValidationError([headline, *dict.fromkeys(_in_words(entry, inspection) for entry in unseen)])
    if inspection.status == Status.SUPERSEDED:
        raise ValidationError(_("A revision has superseded this inspection. Review that one."))
    if inspection.status == Status.WITHDRAWN:
        raise ValidationError(_("This inspection is withdrawn. Reinstate it first."))
    return versions


def _changes(versions: Sequence[Inspection]) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(
        slope__in={version.slope_id for version in versions},
        kind=Inspection._meta.label_lower,
        record_id__in=[str(version.pk) for version in versions],
    )


def _in_words(entry: AuditEntry, reviewed: Inspection) -> str:
    after = {name: value for name, (_before, value) in entry.changes.items()}
    if entry.action == AuditEntry.Action.CREATED:
        sentence = _("%(person)s sent a revision at %(time)s.")
    elif entry.record_id != str(reviewed.pk):
        sentence = _("%(person)s changed another version of it at %(time)s.")
    elif after.get("status") == Status.SUPERSEDED:
        sentence = _("%(person)s approved a revision of it at %(time)s.")
    elif after.get("withdrawn_at") or after.get("status") == Status.WITHDRAWN:
        sentence = _("%(person)s withdrew it at %(time)s.")
    elif "withdrawn_at" in after or "status_set_aside" in after:
        sentence = _("%(person)s let it count again at %(time)s.")
    elif after.get("status") == Status.RETURNED:
        sentence = _("%(person)s returned it at %(time)s.")
    elif after.get("status") == Status.APPROVED:
        sentence = _("%(person)s approved it at %(time)s.")
    elif "reviewed_at" in after:
        sentence = _("%(person)s reviewed its grade at %(time)s.")
    else:
        sentence = _("%(person)s changed its values at %(time)s.")
    time = date_format(timezone.localtime(entry.at), "DATETIME_FORMAT")
    return sentence % {"person": entry.user or _("An administrator"), "time": time}


def _record(inspection: Inspection, status: str, engineer: User, note: str) -> None:
    inspection.review_note = note if note or status != inspection.status else inspection.review_note
    inspection.status, inspection.reviewed_by, inspection.reviewed_at = status, engineer, timezone.now()
    inspection.save()
