"""Storing notices, and sending them until they are accepted. The task may be lost or repeated."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta
from threading import Event, Lock, Thread

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac

from slopeasset.accounts.access import may
from slopeasset.common.claims import bring_forward, claim_due
from slopeasset.common.task_queue import app, enqueue
from slopeasset.notices import channels
from slopeasset.notices.audience import address_new_notices
from slopeasset.notices.models import Delivery, Escalation, Notice, Webhook
from slopeasset.notices.protocols import PROTOCOLS, Letter
from slopeasset.notices.wording import word

logger = logging.getLogger(__name__)
Status, Kind = Delivery.Status, Notice.Kind
SECONDS_IN_A_COMMAND = 25  # what is left then waits for a worker
SECONDS_BETWEEN_LOOKS = 0.5  # for new notices, while a receiver is slow
RECEIVERS_AT_ONCE = 64
WORTH_WAITING = timedelta(seconds=5)  # for a rate limit; a later pass sees to longer waits
CLAIM = timedelta(minutes=2)  # longer than any send can take
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
WARN_AFTER_ATTEMPTS = 3
MOST_ATTEMPTS = 78  # about three days
STILL_NEWS = timedelta(days=3)
# These go last. The rest keep their order, so that a correction follows what it corrects.
CAN_WAIT = (Kind.SILENT_INSTRUMENT, Kind.DIGEST, Kind.RUN_FAILED, Kind.UNDELIVERED, Kind.SYSTEM)

# In each process one thread sends, and at most one waits to follow it.
is_server = Event()  # this process outlives its requests, so a thread of it can send
_sending, _next_in_line = Lock(), Lock()


def notify(
    kind: Notice.Kind,
    event: object,
    slope_id: int | None = None,
    district_ids: Iterable[int | None] = (),
    **values: object,
) -> None:
    """Store a notice, in the transaction that stores its cause, and send it after. The same event again adds nothing.

    News of many slopes names their districts instead of a slope. A value `to` lists the only people to be sent it.
    """
    store(kind, event, district_ids, slope_id=slope_id, values=values)


def notify_urgently(
    kind: Notice.Kind,
    event: object,
    slope_id: int | None = None,
    district_ids: Iterable[int | None] = (),
    **values: object,
) -> None:
    """As `notify`, and it escalates until it is acknowledged. See also `escalation.register_dealt_with`."""
    escalates_at = timezone.now() + Escalation.in_force().wait
    store(kind, event, district_ids, slope_id=slope_id, values=values, is_urgent=True, escalates_at=escalates_at)
    if is_server.is_set():
        # The workers may all be in tasks that wait for an import.
        transaction.on_commit(send_notices.run)


@transaction.atomic
def store(kind: Notice.Kind, event: object, district_ids: Iterable[int | None], **fields: object) -> None:
    notice, is_new = Notice.objects.get_or_create(key=f"{kind}:{event}"[:200], defaults={"kind": kind, **fields})
    if is_new:
        notice.districts.add(*{pk for pk in district_ids if pk is not None})
        enqueue(send_notices)


@app.task
def send_notices() -> None:
    """A worker leaves the sending to a thread, because alarms and the scoring run share its queue."""
    if app.conf.task_always_eager:
        _send_all(SECONDS_IN_A_COMMAND)
    elif _next_in_line.acquire(blocking=False):
        Thread(target=_send_in_turn, name="notices", daemon=True).start()


def try_again(deliveries: QuerySet[Delivery]) -> int:
    count = deliveries.filter(status=Status.FAILED).update(
        status=Status.WAITING, attempts=0, next_try_at=timezone.now()
    )
    count += (
        deliveries.filter(status=Status.WAITING, attempts__gt=0).exclude(error="").update(next_try_at=timezone.now())
    )
    enqueue(send_notices)
    return count


def try_mended(webhook: Webhook) -> int:
    """Its settings were changed, so send again the recent notices that it did not accept."""
    return try_again(Delivery.objects.filter(webhook=webhook, notice__created_at__gte=timezone.now() - STILL_NEWS))


def _send_in_turn() -> None:
    with _sending:
        _next_in_line.release()
        try:
            _send_all(math.inf)
        except Exception:
            logger.exception("Sending notices was cut short, and the next pass will go on")
        finally:
            connection.close()


def _send_all(seconds: float) -> None:
    """Keep one delivery on its way to each receiver, so that a slow one holds up only its own.

    A receiver is a webhook's id, or None for the mail server. The pool's threads never touch the database.
    """
    stop_at = time.monotonic() + seconds
    _forget_waits_set_by_a_wrong_clock()
    on_their_way: dict[Future[object], Delivery] = {}
    with ThreadPoolExecutor(RECEIVERS_AT_ONCE) as pool:
        while True:
            address_new_notices()
            receivers = _receivers_with_news() if time.monotonic() < stop_at else set()
            if not receivers and not on_their_way:
                return
            for receiver in receivers - {delivery.webhook_id for delivery in on_their_way.values()}:
                if started := _start_next(receiver):
                    delivery, send = started
                    on_their_way[pool.submit(send)] = delivery
            if not on_their_way and _receivers_with_news():
                time.sleep(SECONDS_BETWEEN_LOOKS)  # for a rate limit
            for finished in wait(on_their_way, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                _note_outcome(on_their_way.pop(finished), finished)


def _forget_waits_set_by_a_wrong_clock() -> None:
    waiting = Delivery.objects.filter(status=Status.WAITING)
    bring_forward(waiting.filter(attempts=0), "next_try_at", FIRST_WAIT)
    bring_forward(waiting, "next_try_at", LONGEST_WAIT)
    bring_forward(Webhook.objects.all(), "next_send_at", timedelta(seconds=channels.LONGEST_PAUSE))


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Status.WAITING, next_try_at__lte=timezone.now())


def _receivers_with_news() -> set[int | None]:
    is_free_soon = Q(webhook__next_send_at=None) | Q(webhook__next_send_at__lte=timezone.now() + WORTH_WAITING)
    return set(_due().filter(is_free_soon).values_list("webhook", flat=True).distinct())


def _start_next(receiver: int | None) -> tuple[Delivery, Callable[[], object]] | None:
    """Claim the receiver's next delivery, if its rate limit allows one now."""
    if receiver is not None and not _take_turn(Webhook.objects.get(pk=receiver)):
        return None
    last = Case(When(notice__kind__in=CAN_WAIT, then=1), default=0)
    in_order = _due().filter(webhook=receiver).order_by(last, "next_try_at", "pk").values_list("pk", flat=True)
    while delivery_id := in_order.first():
        row = Delivery.objects.filter(pk=delivery_id)
        waiting = row.filter(status=Status.WAITING).select_related("notice__slope__route", "user", "webhook")
        delivery = claim_due(waiting, "next_try_at", CLAIM, attempts=F("attempts") + 1, error="")
        if delivery is None:
            continue  # another process came to this one first
        if not _is_still_wanted(delivery):
            row.update(status=Status.WITHDRAWN)
            continue
        try:
            with translation.override(delivery.reader.language or settings.LANGUAGE_CODE):
                return delivery, channels.prepare(_letter(delivery), delivery.webhook, delivery.reader.email)
        except Exception as error:
            _note_failure(delivery, error)
    return None


def _take_turn(webhook: Webhook) -> bool:
    """One UPDATE both tests and marks the row, so that the rate limit holds however many processes send."""
    now = timezone.now()
    free = Webhook.objects.filter(Q(next_send_at=None) | Q(next_send_at__lte=now), pk=webhook.pk)
    return bool(free.update(next_send_at=now + timedelta(seconds=PROTOCOLS[webhook.service].seconds_apart)))


def _is_still_wanted(delivery: Delivery) -> bool:
    """Asked at each try, as a person may have left the district, or a channel been changed, since the first."""
    user, webhook, original = delivery.user, delivery.webhook, delivery.notice.original
    if webhook is None:
        has_address = bool(user and user.email)
    elif webhook.is_sms:
        has_address = bool(webhook.is_active and user and user.mobile)
    else:
        has_address = user is None
    if not has_address or (original and original.acknowledged_at):
        return False
    return Notice.objects.filter(pk=delivery.notice_id).sendable_to(delivery.reader).exists()


def _letter(delivery: Delivery) -> Letter:
    notice, user = delivery.notice, delivery.user
    message = word(notice, delivery.reader)
    # The same on every try, so that a receiver can drop a repeat after a reply was lost.
    identity = salted_hmac("delivery", f"{notice.key} {delivery.user_id} {delivery.webhook_id}", algorithm="sha256")
    # Anybody in a chat group may be an engineer.
    can_acknowledge = (notice.is_urgent or notice.original_id) and (user is None or may(user, "change", Notice))
    # An inspector cannot open the admin. Their home is the field app, which lists their visits.
    path = (message.phone_path or reverse("home")) if user and not user.is_staff else message.path
    return Letter(
        id=identity.hexdigest()[:32],
        kind=notice.kind,
        time=notice.created_at,
        slope=notice.slope.code if notice.slope else None,
        subject=message.subject,
        lines=message.lines,
        link=_link(path),
        acknowledge_link=_link(notice.acknowledge_path) if can_acknowledge else None,
        mobile=user.mobile if user else "",
    )


def _link(path: str) -> str | None:
    return settings.SITE_URL + path if settings.SITE_URL else None


def _note_outcome(delivery: Delivery, sending: Future[object]) -> None:
    try:
        sending.result()
    except Exception as error:
        _note_failure(delivery, error)
    else:
        Delivery.objects.filter(pk=delivery.pk).update(status=Status.SENT, sent_at=timezone.now())


def _note_failure(delivery: Delivery, error: Exception) -> None:
    trouble, now = channels.explain(error, delivery.webhook), timezone.now()
    logger.warning("Delivery %s was not accepted: %s", delivery.pk, trouble.words)
    Delivery.objects.filter(pk=delivery.pk).update(
        status=Status.FAILED if trouble.is_lasting or delivery.attempts >= MOST_ATTEMPTS else Status.WAITING,
        next_try_at=now + min(FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), LONGEST_WAIT),
        error=trouble.words,
    )
    if trouble.pause and delivery.webhook:
        Webhook.objects.filter(pk=delivery.webhook.pk).update(next_send_at=now + timedelta(seconds=trouble.pause))
    if trouble.is_out_of_reach:
        # Each of its other notices would wait out the deadline too.
        _due().filter(webhook=delivery.webhook_id).update(next_try_at=now + FIRST_WAIT)
    if (trouble.is_lasting or delivery.attempts == WARN_AFTER_ATTEMPTS) and delivery.notice.kind != Kind.UNDELIVERED:
        notify(Kind.UNDELIVERED, timezone.localdate())


app.add_periodic_task(30, send_notices.s(), name="send-notices")
