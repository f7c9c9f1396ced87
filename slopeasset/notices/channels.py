"""Putting one worded notice on the wire. Either function raises if it was not accepted."""

import hashlib
import hmac
import time
import urllib.request

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.crypto import salted_hmac

from slopeasset.common.bulk import as_json
from slopeasset.notices.models import Delivery, Webhook
from slopeasset.notices.wording import Message

WEBHOOK_TIMEOUT = 10


class NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: object, **kwargs: object) -> None:
        """A notice goes only to the address that an administrator gave."""


def mail(delivery: Delivery, address: str, message: Message) -> None:
    body = "\n".join([*message.lines, "", _link(message) or ""]).strip()
    headers = {"Message-ID": f"<{_identity(delivery)}@slopeasset>", "Auto-Submitted": "auto-generated"}
    # A slope's code is a user's text, and may hold a line break.
    subject = " ".join(message.subject.split())
    EmailMessage(f"[slopeasset] {subject}", body, to=[address], headers=headers).send()


def post(delivery: Delivery, webhook: Webhook, message: Message) -> None:
    notice, sent_at = delivery.notice, str(int(time.time()))
    body = as_json(
        {
            "id": _identity(delivery),
            "kind": notice.kind,
            "time": notice.created_at,
            "slope": notice.slope and notice.slope.code,
            "subject": message.subject,
            "text": "\n".join([message.subject, *message.lines]),
            "url": _link(message),
        }
    ).encode()
    signature = hmac.new(webhook.secret.encode(), sent_at.encode() + b"." + body, hashlib.sha256).hexdigest()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "slopeasset",
        "X-Slopeasset-Timestamp": sent_at,
        "X-Slopeasset-Signature": f"sha256={signature}",
    }
    request = urllib.request.Request(webhook.url, body, headers)
    urllib.request.build_opener(NoRedirects).open(request, timeout=WEBHOOK_TIMEOUT).close()


def _identity(delivery: Delivery) -> str:
    """The same on every try, so that a receiver can drop a repeat after a reply was lost."""
    names = f"{delivery.notice.key} {delivery.user_id} {delivery.webhook_id}"
    return salted_hmac("delivery", names, algorithm="sha256").hexdigest()[:32]


def _link(message: Message) -> str | None:
    return settings.SITE_URL + message.path if settings.SITE_URL else None
