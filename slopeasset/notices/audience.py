"""Who is sent each notice, and by which channels."""

from collections.abc import Iterator

from django.conf import settings
from django.db import transaction

from slopeasset.accounts.access import FIELD_STAFF, OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.notices.models import Delivery, Notice, NoticeQuerySet, Webhook

Kind = Notice.Kind
BATCH = 500


def address_new_notices() -> None:
    while ids := list(Notice.objects.filter(addressed=False).order_by("pk").values_list("pk", flat=True)[:BATCH]):
        notices = Notice.objects.filter(pk__in=among(ids))
        deliveries = list(_deliveries(notices))
        # Another worker may be addressing the same notices. The unique constraints keep one delivery of each.
        with transaction.atomic():
            notices.update(addressed=True)
            Delivery.objects.bulk_create(deliveries, ignore_conflicts=True)


def _deliveries(notices: NoticeQuerySet) -> Iterator[Delivery]:
    by_id = notices.in_bulk()

    def seen_by(reader: User) -> list[Notice]:
        return [by_id[pk] for pk in notices.sendable_to(reader).order_by("pk").values_list("pk", flat=True)]

    gateways: dict[Webhook, set[Notice]] = {}
    for webhook in Webhook.objects.filter(is_active=True):
        if webhook.is_sms:
            gateways[webhook] = {notice for notice in seen_by(webhook.reader) if _is_worth_an_sms(notice)}
        else:
            yield from (Delivery(notice=notice, webhook=webhook) for notice in seen_by(webhook.reader))
    named = {pk for notice in by_id.values() for pk in notice.values.get("to", ())}
    people = User.with_role(FIELD_STAFF) | User.objects.filter(pk__in=named, is_active=True)
    for user in people if settings.EMAIL_URL or gateways else ():
        by_mail, their_gateways = settings.EMAIL_URL and user.email, gateways if user.mobile else {}
        if not (by_mail or their_gateways):
            continue
        theirs = [notice for notice in seen_by(user) if _is_meant_for(user, notice)]
        if by_mail:
            yield from (Delivery(notice=notice, user=user) for notice in theirs)
        for gateway, carried in their_gateways.items():
            yield from (Delivery(notice=notice, user=user, webhook=gateway) for notice in theirs if notice in carried)


def _is_meant_for(user: User, notice: Notice) -> bool:
    if "to" in notice.values:
        return user.pk in notice.values["to"]
    if not user.has_role(FIELD_STAFF):
        return False
    is_named = user.pk in notice.values.get("also_to", ())
    return is_named or user.has_role(OFFICE_STAFF) or _bears_on_urgent_visits(notice)


def _bears_on_urgent_visits(notice: Notice) -> bool:
    """Whether it calls such a visit, or takes back what called one."""
    if notice.kind in (Kind.RAIN, Kind.RAIN_CORRECTED):
        return notice.values.get("calls_visits", True)
    takes_back = notice.kind in (Kind.REPORT_WITHDRAWN, Kind.ALARM_CORRECTED)
    return notice.slope_id is not None and (notice.is_urgent or takes_back)


def _is_worth_an_sms(notice: Notice) -> bool:
    pressing = (
        Kind.ESCALATION,
        Kind.URGENT_VISIT,
        Kind.OWN_ORDER,
        Kind.PATROL,
        Kind.ROAD_CLOSED,
        Kind.ROAD_REOPENED,
        Kind.CLOSURE_CORRECTED,
    )
    return notice.is_urgent or notice.kind in pressing or _bears_on_urgent_visits(notice)
