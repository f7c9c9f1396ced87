"""An engineer's review. Bad news counts from submission; only approval lets good news count."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.models import Inspection
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopes.models.register import touch

Status = Inspection.Status


@transaction.atomic
def approve(inspection: Inspection, engineer: User, grade: str = "", note: str = "") -> None:
    """Approve, and supersede the earlier versions. Approving again confirms a grade or changes it."""
    earlier = [version for version in versions(inspection) if version.pk < inspection.pk]
    if visible(Inspection.objects.filter(pk__in=[old.pk for old in earlier]), engineer).count() < len(earlier):
        raise ValidationError(_("This revises an inspection outside your districts."))
    _lock([inspection, *earlier])
    if inspection.status == Status.SUPERSEDED:
        raise ValidationError(_("A revision has superseded this inspection. Review that one."))
    inspection.grade = grade or inspection.grade
    _record(inspection, Status.APPROVED, engineer, note)
    for version in earlier:
        if version.status != Status.SUPERSEDED:
            version.status = Status.SUPERSEDED
            version.save(update_fields=["status"])


@transaction.atomic
def send_back(inspection: Inspection, engineer: User, note: str) -> None:
    """Return an inspection to its inspector. Its bad news stands until a revision is approved."""
    if not note.strip():
        raise ValidationError(_("Say what the inspector should correct."))
    _lock([inspection])
    if inspection.status != Status.SUBMITTED:
        raise ValidationError(_("Only an inspection that awaits review can be returned. Correct it by a revision."))
    inspection.grade = ""
    _record(inspection, Status.RETURNED, engineer, note)


def versions(inspection: Inspection) -> list[Inspection]:
    """The original and all its revisions, oldest first. Two people offline may each have revised the same one."""
    original = inspection
    while original.revises:
        original = original.revises
    found, generation = [], [original]
    while generation:
        found += generation
        generation = list(Inspection.objects.filter(revises__in=generation))
    return sorted(found, key=lambda version: version.pk)


def _lock(inspections: Sequence[Inspection]) -> None:
    """Wait for any other writer of these slopes, then read what it left."""
    touch({inspection.slope_id for inspection in inspections})
    for inspection in inspections:
        inspection.refresh_from_db()


def _record(inspection: Inspection, status: str, engineer: User, note: str) -> None:
    inspection.review_note = note if note or status != inspection.status else inspection.review_note
    inspection.status, inspection.reviewed_by, inspection.reviewed_at = status, engineer, timezone.now()
    inspection.save()


def confirmed_inspections() -> QuerySet[Inspection]:
    return Inspection.objects.filter(status=Inspection.Status.APPROVED).exclude(grade="")
