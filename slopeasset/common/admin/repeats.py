"""A form that is posted twice, by a double click or a reload, acts once."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.cookie import MessageDecoder, MessageEncoder
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from slopeasset.common.models import Submission
from slopeasset.common.types import Words


def once(request: HttpRequest, respond: Callable[[], HttpResponse], home: str, if_repeated: Words = "") -> HttpResponse:
    """Call `respond` in a transaction, unless this very post has been carried out already.

    A repeat is sent where the first was sent, with the same messages and one that says when it was done.
    A page is never stored, as it may hold a secret: if the first answer was one, the repeat is sent to `home`.
    An answer that shows the form again (its context has `form` or `adminform`) did nothing, and is not remembered.
    """
    if not (digest := _digest(request)):
        with transaction.atomic():
            return respond()

    # No page can be posted again once its session has ended.
    Submission.objects.filter(at__lt=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
    with transaction.atomic():
        # A twin that arrives at the same moment waits here, on the key, until the first has committed or failed.
        submission, is_first = Submission.objects.get_or_create(digest=digest)
        if not is_first:
            return _answer_again(request, submission, if_repeated)
        response = respond()
        if _shows_form(response):
            submission.delete()
            return response
        said = [Message(each.level, str(each.message)) for each in messages.get_messages(request)]
        _say(request, said)  # reading them used them up
        submission.location = response.get("Location", home)
        submission.messages = json.dumps(said, cls=MessageEncoder)
        submission.save()
        return response


def _digest(request: HttpRequest) -> str | None:
    """Tells a repeat from the same values typed anew, because Django masks the CSRF token afresh for each page."""
    if "csrfmiddlewaretoken" not in request.POST:
        return None
    files = [(name, file.name, _checksum(file)) for name in request.FILES for file in request.FILES.getlist(name)]
    post = json.dumps([request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files])
    return salted_hmac("submission", post, algorithm="sha256").hexdigest()


def _checksum(file: UploadedFile) -> str:
    """A mended file may have the name and size of the first, and be sent from the same page after Back."""
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    file.seek(0)
    return checksum.hexdigest()


def _shows_form(response: HttpResponse) -> bool:
    return isinstance(response, TemplateResponse) and not {"form", "adminform"}.isdisjoint(response.context_data or ())


def _answer_again(request: HttpRequest, first: Submission, advice: Words) -> HttpResponse:
    said = json.loads(first.messages, cls=MessageDecoder)
    # The browser may or may not have kept the messages of the first answer.
    _say(request, [message for message in messages.get_messages(request) if message not in said] + said)
    when = date_format(timezone.localtime(first.at), "DATETIME_FORMAT")
    text = _("This form was sent more than once. It was carried out only the first time, at %(time)s.") % {"time": when}
    messages.info(request, f"{text} {advice}".strip())
    return HttpResponseRedirect(first.location)


def _say(request: HttpRequest, said: list[Message]) -> None:
    for message in said:
        messages.add_message(request, message.level, message.message)
