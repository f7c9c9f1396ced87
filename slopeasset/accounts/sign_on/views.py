import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from slopeasset.accounts.sign_on import provider
from slopeasset.accounts.sign_on.admission import admit
from slopeasset.accounts.sign_on.signed_out import SIGNED_OUT_COOKIE, note_sign_out
from slopeasset.accounts.views import first_page
from slopeasset.common import audit

logger = logging.getLogger(__name__)
# Groups are read only at sign-in, so this is how long somebody keeps what they have lost there.
# Those who work only in the field app get longer, since they may be days without signal.
OFFICE_SESSION, FIELD_SESSION = timedelta(hours=24), timedelta(days=7)
WANTED = "page_after_sign_on"  # in the session


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        return redirect("login")
    wanted = request.GET.get("next", "")
    request.session[WANTED] = wanted if url_has_allowed_host_and_scheme(wanted, None) else reverse("home")
    try:
        return provider.send_there(
            request, callback_address(request), must_sign_in_afresh=SIGNED_OUT_COOKIE in request.COOKIES
        )
    except provider.Unusable as error:
        return _unusable(request, error)


@login_not_required
@never_cache
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        return redirect("login")
    try:
        identity = provider.identify(request)
    except provider.Unusable as error:
        return _unusable(request, error)
    except provider.NotProved as error:
        logger.warning("A single sign-on was not accepted: %s", error)
        why = _("The sign-in was cancelled, took too long, or could not be checked. Try again.")
        return _refuse(request, why, 400)
    try:
        with audit.acting(None, request.path):
            user = admit(identity)
    except ValidationError as refusal:
        logger.warning("Subject %r, in the groups %r, was not let in.", identity.subject, sorted(identity.groups))
        # Otherwise the provider would send the same refused account back, whoever tried next in this browser.
        note_sign_out(request)
        return _refuse(request, refusal.messages[0], 403)
    wanted = request.session.pop(WANTED, reverse("home"))
    login(request, user, "slopeasset.accounts.backends.RoleBackend")
    request.session.set_expiry(OFFICE_SESSION if user.is_staff else FIELD_SESSION)
    response = HttpResponseRedirect(first_page(user, wanted))
    response.delete_cookie(SIGNED_OUT_COOKIE)
    return response


def callback_address(request: HttpRequest) -> str:
    path = reverse("sign_on_callback")
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def _unusable(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The single sign-on provider cannot be used: %s", error)
    why = _(
        "The service that checks work accounts cannot be used now. Try again later. "
        "Anybody who has a password for this site, such as its administrator, can still sign in."
    )
    return _refuse(request, why, 503)


def _refuse(request: HttpRequest, why: str, status: int) -> HttpResponse:
    return render(request, "slopeasset/not_signed_on.html", {"why": why}, status=status)
