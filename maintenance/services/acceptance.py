"""An order's owner reports the work done, and somebody else accepts the report or returns it."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.services import images
from maintenance.choices import Decision, OrderNews
from maintenance.models import WorkOrder, WorkPhoto, WorkReport
from maintenance.services import order_notices, orders, selection
from slopeasset.accounts.models import User

MOST_PHOTOS = 12


class SentPhoto(NamedTuple):
    file: UploadedFile
    exif: bytes = b""  # the original's, where the file is a smaller copy that has lost it


@transaction.atomic
def start_own(order: WorkOrder, user: User) -> WorkOrder:
    _lock_own(order, user)
    return orders.start(order)


def report_done(
    order: WorkOrder,
    user: User,
    report_id: UUID,
    quantity: float,
    note: str = "",
    finished_on: date | None = None,
    photos: Sequence[SentPhoto] = (),
) -> tuple[WorkReport, bool]:
    """Store the report with all its photos, or nothing. Also says whether it is new: a repeat stores nothing."""
    examined = _examined(photos)
    with transaction.atomic():
        selection.lock([order.slope_id])
        if stored := WorkReport.objects.filter(pk=report_id).first():
            said = (stored.order_id, stored.reported_by_id, stored.quantity, stored.note, stored.photos.count())
            is_same_day = finished_on in (None, stored.finished_on)
            if said != (order.pk, user.pk, quantity, note, len(photos)) or not is_same_day:
                raise ValidationError(_("This report has already arrived, without your latest changes."))
            return stored, False
        _lock_own(order, user)
        if order.reports.filter(status=Decision.WAITING).exists():
            raise ValidationError(_("This work is already reported, and awaits acceptance."))
        finished_on = finished_on or timezone.localdate()
        # An earlier date would let an inspection from before the work pass for its evidence.
        if finished_on < timezone.localdate(order.raised_at):
            raise ValidationError({"finished_on": _("The work cannot have been finished before it was ordered.")})
        orders.check_finishing_date(order, finished_on)
        orders.start(order)
        report = WorkReport.objects.create(
            id=report_id, order=order, finished_on=finished_on, quantity=quantity, note=note, reported_by=user
        )
        for sent, image in zip(photos, examined, strict=True):
            photo = WorkPhoto(report=report, **image.time_and_place)
            photo.file.save(f"{photo.pk}.{image.extension}", sent.file)
        order_notices.tell_office(report)
    return report, True


def _examined(photos: Sequence[SentPhoto]) -> list[images.Examined]:
    if len(photos) > MOST_PHOTOS:
        raise ValidationError({"photos": _("A record can have at most %(limit)s photos.") % {"limit": MOST_PHOTOS}})
    examined = []
    for photo in photos:
        try:
            examined.append(images.examine(photo.file, photo.exif))
        except ValidationError as refusal:
            raise ValidationError({"photos": [f"{photo.file.name}: {why}" for why in refusal.messages]}) from refusal
    return examined


def _lock_own(order: WorkOrder, user: User) -> None:
    orders.lock_unfinished(order)
    if order.owner_id != user.pk:
        raise ValidationError(_("This order is now somebody else's."))


@transaction.atomic
def accept(report: WorkReport, user: User, actual_cost: Decimal | None = None, notes: str = "") -> WorkReport:
    """Finish the order, on the report's date and with its quantity."""
    _lock_waiting(report)
    if report.reported_by_id == user.pk:
        raise ValidationError(_("Nobody accepts their own report. Ask another engineer or manager."))
    report.status, report.decided_by = Decision.ACCEPTED, user
    report.save()
    order = orders.finish(report.order, report.finished_on, actual_cost, notes, report.quantity)
    order_notices.tell(report.reported_by, OrderNews.ACCEPTED, order)
    return report


@transaction.atomic
def send_back(report: WorkReport, user: User, reason: str) -> WorkReport:
    _lock_waiting(report)
    orders.require_reason(reason)
    report.status, report.decided_by, report.reason = Decision.RETURNED, user, reason.strip()
    report.save()
    order_notices.tell(report.reported_by, OrderNews.RETURNED, report.order, report.reason)
    return report


def _lock_waiting(report: WorkReport) -> None:
    selection.lock([report.order.slope_id])
    report.refresh_from_db()
    if report.status != Decision.WAITING:
        decision = report.get_status_display() + (f" ({report.decided_by})" if report.decided_by else "")
        raise ValidationError(_("This report no longer awaits acceptance: %(decision)s") % {"decision": decision})
