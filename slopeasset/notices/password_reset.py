"""Mailing a link by which somebody resets their own password. The answer never tells whether they exist."""

import logging
from collections.abc import Callable
from datetime import timedelta
from threading import Thread
from uuid import uuid4

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.tokens import default_token_generator
from django.contrib.messages.views import SuccessMessageMixin
from django.db import connection
from django.db.models import Q
from django.http import HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac
from django.utils.decorators import method_decorator
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.accounts.lockout import address_of
from slopeasset.accounts.models import User
from slopeasset.accounts.views import ThemedFormView
from slopeasset.common.types import Context
from slopeasset.notices import channels
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice, ResetRequest
from slopeasset.notices.protocols import Letter

logger = logging.getLogger(__name__)
COUNTED_FOR = timedelta(hours=1)
MOST_FOR_A_NAME, MOST_FROM_AN_ADDRESS = 3, 20


class ResetForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Username or email address"), max_length=254)


@method_decorator(login_not_required, name="dispatch")
class AskForReset(SuccessMessageMixin, ThemedFormView):
    form_class = ResetForm
    template_name = "slopeasset/ask_for_reset.html"
    success_url = reverse_lazy("login")
    success_message = gettext_lazy(
        "If that is an account with an email address, a link is on its way. It works once, for an hour. "
        "If none comes, ask your administrator."
    )

    def get_context_data(self, **kwargs: object) -> Context:
        return super().get_context_data(**kwargs) | {"title": _("Reset your password"), "can_mail": _can_mail()}

    def form_valid(self, form: ResetForm) -> HttpResponse:
        name = form.cleaned_data["name"]
        if not _can_mail():
            return self.form_invalid(form)
        if not _take_turn(name, address_of(self.request) or ""):
            form.add_error("name", _("Too many links have been asked for. Try again in an hour."))
            return self.render_to_response(self.get_context_data(form=form), status=429)
        named = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name), is_active=True).exclude(email="")
        mails = [_mail_to(user) for user in named if user.may_use_password]
        # The time that a mail server takes would tell who exists.
        Thread(target=_send, args=[mails], daemon=True).start()
        return super().form_valid(form)


def _can_mail() -> bool:
    # A link built from the request's Host header could be made to lead to somebody else's server.
    return bool(settings.EMAIL_URL and settings.SITE_URL)


def _take_turn(name: str, address: str) -> bool:
    """Whether this request is within the limits. It is stored first, so that many at once count each other."""
    asked = ResetRequest.objects.all()
    asked.filter(at__lt=timezone.now() - COUNTED_FOR).delete()
    digest = salted_hmac("password reset", name.upper(), algorithm="sha256").hexdigest()
    own = asked.create(name_digest=digest, address=address)
    for_name, from_address = asked.filter(name_digest=digest).count(), asked.filter(address=address).count()
    if for_name > MOST_FOR_A_NAME or from_address > MOST_FROM_AN_ADDRESS:
        own.delete()  # trying again does not lengthen the wait
        return False
    return True


def _mail_to(user: User) -> Callable[[], object]:
    keys = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    link = settings.SITE_URL + reverse("password_reset_confirm", args=keys)
    with translation.override(user.language or translation.get_language()):
        lines = [
            _("Somebody asked to reset the password of %(name)s. The link below works once, for an hour.")
            % {"name": user},
            _("If it was not you, do nothing. Your password stays as it is."),
        ]
        letter = Letter(uuid4().hex, "password_reset", timezone.now(), None, _("Reset your password"), lines, link)
        return channels.prepare(letter, None, user.email)


def _send(mails: list[Callable[[], object]]) -> None:
    for send in mails:
        try:
            send()
        except Exception as error:
            logger.error("A link to reset a password was not sent: %s", channels.explain(error, None).words)
            notify(Notice.Kind.UNDELIVERED, timezone.localdate())
            connection.close()
