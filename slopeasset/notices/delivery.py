"""Storing notices, addressing them, and sending them until they are accepted. The task may be lost or repeated."""

import logging
import smtplib
import time
from collections.abc import Iterable
from datetime import timedelta
from urllib.error import HTTPError

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation

from slopeasset.accounts.access import OFFICE_STAFF, visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.claims import claim_due
from slopeasset.common.task_queue import app, enqueue
from slopeasset.notices import channels
from slopeasset.notices.models import Delivery, Notice, Webhook
from slopeasset.notices.wording import word

logger = logging.getLogger(__name__)
Status = Delivery.Status
BATCH = 500
SECONDS_A_PASS = 25  # alarms share this task's queue
CLAIM = timedelta(minutes=5)  # longer than any send can take
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
WARN_AFTER_ATTEMPTS = 3
MOST_ATTEMPTS = 78  # about three days
REFUSALS = (HTTPError, smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError)


@transaction.atomic
def notify(
    kind: Notice.Kind,
    event: object,
    slope_id: int | None = None,
    district_ids: Iterable[int | None] = (),
    **values: object,
) -> None:
    """Store a notice, in the transaction that stores its cause, and send it after. The same event again adds nothing.

    News of many slopes names their districts instead of a slope.
    """
    defaults = {"kind": kind, "slope_id": slope_id, "values": values}
    notice, is_new = Notice.objects.get_or_create(key=f"{kind}:{event}"[:200], defaults=defaults)
    if is_new:
        notice.districts.add(*{pk for pk in district_ids if pk is not None})
        enqueue(send_notices)


@app.task
def send_notices() -> None:
    while _address_some():
        pass
    stop_at = time.monotonic() + SECONDS_A_PASS
    while time.monotonic() < stop_at and (delivery_id := _due().values_list("pk", flat=True).first()):
        _send(delivery_id)


def try_again(deliveries: QuerySet[Delivery]) -> int:
    count = deliveries.filter(status=Status.FAILED).update(
        status=Status.WAITING, attempts=0, next_try_at=timezone.now()
    )
    count += (
        deliveries.filter(status=Status.WAITING, attempts__gt=0).exclude(error="").update(next_try_at=timezone.now())
    )
    enqueue(send_notices)
    return count


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Status.WAITING, next_try_at__lte=timezone.now()).order_by("next_try_at", "pk")


def _address_some() -> bool:
    ids = list(Notice.objects.filter(addressed=False).order_by("pk").values_list("pk", flat=True)[:BATCH])
    if not ids:
        return False
    notices = Notice.objects.filter(pk__in=among(ids)).only("pk")
    deliveries: list[Delivery] = []
    for webhook in Webhook.objects.filter(is_active=True):
        deliveries += [Delivery(notice=notice, webhook=webhook) for notice in visible(notices, webhook.reader)]
    if settings.EMAIL_URL:
        for user in User.with_role(OFFICE_STAFF).exclude(email=""):
            deliveries += [Delivery(notice=notice, user=user) for notice in visible(notices, user)]
    # Another worker may be addressing the same notices. The unique constraints keep one delivery of each.
    with transaction.atomic():
        notices.update(addressed=True)
        Delivery.objects.bulk_create(deliveries, ignore_conflicts=True)
    return True


def _send(delivery_id: int) -> None:
    row = Delivery.objects.filter(pk=delivery_id)
    waiting = row.filter(status=Status.WAITING).select_related("notice__slope__route", "user", "webhook")
    delivery = claim_due(waiting, "next_try_at", CLAIM, attempts=F("attempts") + 1, error="")
    if delivery is None:
        return  # every new notice starts a pass, and another pass came to this one first
    reader = delivery.reader
    # Asked again, as a person may have left the district since the first try.
    may_read = visible(Notice.objects.filter(pk=delivery.notice_id), reader).exists()
    if not may_read or not (delivery.webhook or reader.email):
        row.update(status=Status.WITHDRAWN)
        return
    try:
        with translation.override(reader.language or settings.LANGUAGE_CODE):
            message = word(delivery.notice, reader)
            if delivery.webhook:
                channels.post(delivery, delivery.webhook, message)
            else:
                channels.mail(delivery, reader.email, message)
    except Exception as error:
        _note_failure(delivery, error)
    else:
        row.update(status=Status.SENT, sent_at=timezone.now())


def _note_failure(delivery: Delivery, error: Exception) -> None:
    logger.warning("Delivery %s was not accepted: %s", delivery.pk, error)
    now = timezone.now()
    Delivery.objects.filter(pk=delivery.pk).update(
        status=Status.FAILED if delivery.attempts >= MOST_ATTEMPTS else Status.WAITING,
        next_try_at=now + min(FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), LONGEST_WAIT),
        error=f"{type(error).__name__}: {error}".replace("\0", "")[:1000],
    )
    if not isinstance(error, REFUSALS):
        # The server is out of reach. Waiting for it again for each notice would hold up all the others.
        _due().filter(webhook=delivery.webhook_id).update(next_try_at=now + FIRST_WAIT)
    if delivery.attempts == WARN_AFTER_ATTEMPTS and delivery.notice.kind != Notice.Kind.UNDELIVERED:
        notify(Notice.Kind.UNDELIVERED, timezone.localdate())


app.add_periodic_task(30, send_notices.s(), name="send-notices")
