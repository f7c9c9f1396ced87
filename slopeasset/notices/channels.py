"""Putting one worded notice on the wire, and saying why it was not accepted."""

import smtplib
import urllib.request
import uuid
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.utils import timezone, translation
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.common import deadline
from slopeasset.common.audit import HIDDEN
from slopeasset.notices.models import Webhook
from slopeasset.notices.protocols import PROTOCOLS, Letter, Protocol, Reply

DJANGOS_SMTP = "django.core.mail.backends.smtp.EmailBackend"
LONGEST_REPLY = 20_000  # bytes that are read
LONGEST_ERROR = 1000  # characters that are kept
LONGEST_PAUSE = 3600


class Refusal(Exception):
    """The receiver answered, and did not take the message."""

    def __init__(self, reply: Reply, is_lasting: bool, pause: int) -> None:
        super().__init__(f"HTTP {reply.status}: {reply.text}")
        self.reply, self.is_lasting, self.pause = reply, is_lasting, pause


class Trouble(NamedTuple):
    words: str  # with no secret in them
    is_out_of_reach: bool = False  # so the receiver's other messages would fail too
    is_lasting: bool = False  # trying again cannot help until a setting is changed
    pause: int = 0  # seconds for which the receiver wants nothing more


def prepare(letter: Letter, webhook: Webhook | None, email: str) -> Callable[[], object]:
    """A function that sends it, by mail if there is no webhook, or raises. Any thread may call it."""
    return partial(deadline.within_deadline, _post(letter, webhook) if webhook else _mail(letter, email))


def send_test(webhook: Webhook | None, user: User) -> None:
    """Send a test now, by mail if there is no webhook. Raises a ValidationError that says why it failed."""
    if webhook is None and not settings.EMAIL_URL:
        raise ValidationError(_("No mail server is set, so nobody is sent email. Notices are shown here."))
    if webhook is None and not user.email:
        raise ValidationError(_("Your account has no email address, so you are sent no email."))
    if webhook and webhook.is_sms and not user.mobile:
        raise ValidationError(_("The test goes to your own mobile number, and your account has none."))
    try:
        with translation.override((webhook or user).language or settings.LANGUAGE_CODE):
            lines = [_("%(person)s is checking that notices arrive here. Nothing has happened.") % {"person": user}]
            link = settings.SITE_URL or None
            letter = Letter(uuid.uuid4().hex, "test", timezone.now(), None, _("Test"), lines, link, mobile=user.mobile)
            send = prepare(letter, webhook, user.email)
        send()
    except Exception as error:
        raise ValidationError(_("It was not accepted. %(why)s") % {"why": explain(error, webhook).words}) from None


def explain(error: Exception, webhook: Webhook | None) -> Trouble:
    if isinstance(error, Refusal):
        words = str(error)
        if webhook and webhook.service == Webhook.Service.WEBHOOK and error.reply.is_success:
            words = _("If this is a chat robot's address, choose its service.") + " " + words
        trouble = Trouble(words, is_lasting=error.is_lasting, pause=error.pause)
    elif isinstance(error, TimeoutError):
        words = _("No whole answer came within %(seconds)s seconds.") % {"seconds": deadline.SECONDS}
        trouble = Trouble(words, is_out_of_reach=True)
    else:
        is_about_this_message = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError | ValueError)
        # An encoding error quotes the text at fault, which may be a password.
        words = error.reason if isinstance(error, UnicodeEncodeError) else str(error)
        trouble = Trouble(f"{type(error).__name__}: {words}", is_out_of_reach=not is_about_this_message)
    words = _without_secrets(trouble.words, webhook).replace("\0", "")
    return trouble._replace(words=" ".join(words.split())[:LONGEST_ERROR])


def _without_secrets(text: str, webhook: Webhook | None) -> str:
    """A receiver may quote what it was sent, and a chat service's key is a part of its address."""
    secrets = [settings.EMAIL_HOST_PASSWORD]
    if webhook:
        address = urlsplit(webhook.url)
        values = [pair.partition("=")[2] or pair for pair in address.query.split("&")]
        secrets = [webhook.secret, webhook.account, address.query, address.path.strip("/")]
        secrets += [part for part in (*address.path.split("/"), *values) if len(quote(part)) >= 8]
    spellings = {spell(secret) for secret in secrets if secret for spell in (str, unquote, iri_to_uri)}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, HIDDEN)
    return text


def _mail(letter: Letter, address: str) -> Callable[[], object]:
    links = [letter.link] if letter.link != letter.acknowledge_link else []
    if letter.acknowledge_link:
        links.append(f"{letter.link_label}: {letter.acknowledge_link}")
    # A slope's code is a user's text, and may hold a line break.
    subject = " ".join(letter.subject.split())
    return EmailMessage(
        f"[slopeasset] {subject}",
        "\n".join([*letter.lines, "", *filter(None, links)]).strip(),
        to=[address],
        headers={"Message-ID": f"<{letter.id}@slopeasset>", "Auto-Submitted": "auto-generated"},
        connection=deadline.MailBackend() if settings.EMAIL_BACKEND == DJANGOS_SMTP else None,
    ).send


def _post(letter: Letter, webhook: Webhook) -> Callable[[], None]:
    protocol = PROTOCOLS[webhook.service]
    post = protocol.write(webhook, letter)
    headers = {"User-Agent": "slopeasset", **post.headers}
    request = urllib.request.Request(_in_ascii(webhook.url, post.query), post.body.encode(), headers)
    return partial(_exchange, request, protocol)


def _in_ascii(url: str, more_query: str) -> str:
    """The address as it goes on the wire, whatever script its host and path are written in."""
    address = urlsplit(url)
    if not address.netloc.isascii():
        host, colon, port = address.netloc.partition(":")
        address = address._replace(netloc=host.encode("idna").decode() + colon + port)
    return iri_to_uri(address._replace(query="&".join(filter(None, (address.query, more_query)))).geturl())


def _exchange(request: urllib.request.Request, protocol: Protocol) -> None:
    with deadline.open_url(request) as response:
        reply = Reply(response.status, response.read(LONGEST_REPLY).decode(errors="replace"))
    if not (reply.is_success and protocol.is_accepted(reply)):
        code, asked = protocol.code_of(reply), response.headers.get("Retry-After", "")
        pause = min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else protocol.pauses.get(code, 0)
        raise Refusal(reply, code in protocol.lasting, pause)
