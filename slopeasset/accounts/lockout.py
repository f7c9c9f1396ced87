"""Limits on guessing passwords. django-axes locks one username at one address, and this adds a limit for the address.

The limit counts usernames, not tries, so one person's mistakes never reach it. An office or a proxy may share the
address with whoever is guessing, so those who have signed in from it before still can, with fewer tries.
"""

from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from axes.handlers.database import AxesDatabaseHandler
from axes.helpers import get_client_username
from axes.models import AccessAttempt, AccessLog
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from slopeasset.accounts.models import User
from slopeasset.common.types import Values

MOST_USERNAMES = 10  # with a wrong password, and no right one since
TRIES_MEANWHILE = 2
KNOWN_FOR = timedelta(days=90)


def address_of(request: HttpRequest) -> str | None:
    """One IPv6 machine may use any address of its /64 network, so that counts as one address."""
    text = request.META.get("REMOTE_ADDR")
    try:
        address = IPv6Address(text)
    except ValueError:
        return text
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)


def is_guessing_from(request: HttpRequest) -> bool:
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    failures = AccessAttempt.objects.filter(ip_address=address_of(request), attempt_time__gte=since)
    return failures.values("username").distinct().count() >= MOST_USERNAMES


def _is_expected(request: HttpRequest, username: str) -> bool:
    """Whether this user has signed in from here before, or has just had their password reset."""
    now = timezone.now()
    from_here = AccessLog.objects.filter(ip_address=address_of(request), attempt_time__gte=now - KNOWN_FOR)
    just_reset = User.objects.filter(password_reset_at__gte=now - settings.AXES_COOLOFF_TIME)
    return from_here.filter(username=username).exists() or just_reset.filter(username=username).exists()


class Handler(AxesDatabaseHandler):
    def is_locked(self, request: HttpRequest, credentials: Values | None = None) -> bool:
        if not is_guessing_from(request):
            return super().is_locked(request, credentials)
        is_expected = _is_expected(request, get_client_username(request, credentials))
        return not is_expected or self.get_failures(request, credentials) >= TRIES_MEANWHILE

    def user_login_failed(
        self, sender: object, credentials: Values, request: HttpRequest | None = None, **kwargs: object
    ) -> None:
        super().user_login_failed(sender, credentials, request, **kwargs)
        if request and is_guessing_from(request):
            # Every failure then gets the same page, which so tells nobody which usernames are known here.
            request.axes_locked_out = True  # type: ignore[attr-defined]  # how django-axes asks for that page
