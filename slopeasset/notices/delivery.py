"""Storing notices, addressing them, and sending them until they are accepted.

Each step is claimed by a conditional UPDATE, so the task may be lost, repeated or run twice at once.
"""

import logging
import smtplib
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from urllib.error import HTTPError

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation

from slopeasset.common.bulk import among
from slopeasset.common.task_queue import app, enqueue
from slopeasset.notices import audience, channels
from slopeasset.notices.models import Delivery, Notice, Webhook
from slopeasset.notices.wording import word

logger = logging.getLogger(__name__)
WAITING, SENT, FAILED, WITHDRAWN = Delivery.Status.values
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
    **values: Any,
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
        _try(delivery_id)


def try_again(deliveries: QuerySet[Delivery]) -> int:
    count = deliveries.filter(status=FAILED).update(status=WAITING, attempts=0, next_try_at=timezone.now())
    count += deliveries.filter(status=WAITING, attempts__gt=0).exclude(error="").update(next_try_at=timezone.now())
    enqueue(send_notices)
    return count


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=WAITING, next_try_at__lte=timezone.now()).order_by("next_try_at", "pk")


def _address_some() -> bool:
    ids = list(Notice.objects.filter(addressed=False).order_by("pk").values_list("pk", flat=True)[:BATCH])
    if not ids:
        return False
    readers: list[tuple[str, Any]] = [("webhook", webhook) for webhook in Webhook.objects.filter(is_active=True)]
    if settings.EMAIL_URL:
        readers += [("user", user) for user in audience.mail_readers()]
    deliveries = [
        Delivery(notice_id=notice_id, **{field: reader})
        for field, reader in readers
        for notice_id in audience.notices_for(reader).filter(pk__in=among(ids)).values_list("pk", flat=True)
    ]
    with transaction.atomic():
        Notice.objects.filter(pk__in=among(ids)).update(addressed=True)
        Delivery.objects.bulk_create(deliveries, ignore_conflicts=True)
    return True


def _try(delivery_id: int) -> None:
    if (
        not _due()
        .filter(pk=delivery_id)
        .update(next_try_at=timezone.now() + CLAIM, attempts=F("attempts") + 1, error="")
    ):
        return
    row = Delivery.objects.filter(pk=delivery_id)
    delivery = row.select_related("notice__slope__route", "user", "webhook").get()
    reader: Any = delivery.user or delivery.webhook
    # Asked again, as a person may have left the district since the first try.
    if not audience.notices_for(reader).filter(pk=delivery.notice_id).exists() or (delivery.user and not reader.email):
        row.update(status=WITHDRAWN)
        return
    try:
        with translation.override(reader.language or settings.LANGUAGE_CODE):
            message = word(delivery.notice, audience.districts_of(reader))
            if delivery.user:
                channels.mail(delivery, reader.email, message)
            else:
                channels.post(delivery, reader, message)
    except Exception as error:
        _note_failure(delivery, error)
    else:
        row.update(status=SENT, sent_at=timezone.now())


def _note_failure(delivery: Delivery, error: Exception) -> None:
    logger.warning("Delivery %s was not accepted: %s", delivery.pk, error)
    now = timezone.now()
    Delivery.objects.filter(pk=delivery.pk).update(
        status=FAILED if delivery.attempts >= MOST_ATTEMPTS else WAITING,
        next_try_at=now + min(FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), LONGEST_WAIT),
        error=f"{type(error).__name__}: {error}".replace("\0", "")[:1000],
    )
    if not isinstance(error, REFUSALS):
        # The server is out of reach. Waiting for it again for each notice would hold up all the others.
        _due().filter(webhook=delivery.webhook_id).update(next_try_at=now + FIRST_WAIT)
    if delivery.attempts == WARN_AFTER_ATTEMPTS and delivery.notice.kind != Notice.Kind.UNDELIVERED:
        notify(Notice.Kind.UNDELIVERED, timezone.localdate())


app.add_periodic_task(30, send_notices.s(), name="send-notices")
