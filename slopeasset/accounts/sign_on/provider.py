"""Asking the provider who somebody is.

Authlib checks the state, and the ID token's signature, issuer, audience, times and nonce. It is imported only when
somebody signs in, and nothing is kept between calls, so a change of the provider's keys needs no restart.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import BoundedSemaphore
from typing import TYPE_CHECKING, ClassVar, TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from slopeasset.common import deadline
from slopeasset.common.types import Values

if TYPE_CHECKING:
    from authlib.integrations.django_client import DjangoOAuth2App

T = TypeVar("T")
# A provider that hangs must leave most of the server's threads to everybody else.
_turns = BoundedSemaphore(3)
SECONDS_FOR_A_TURN = 1
# Of the errors with which a provider sends a browser back, these are no doing of the visitor's.
REFUSALS_OF_SITE = {
    "invalid_client",
    "unauthorized_client",
    "invalid_scope",
    "unsupported_response_type",
    "server_error",
}
# Of those with which it answers a code, only these are: the code is stale, or made up.
REFUSALS_OF_CODE = {"invalid_grant", "invalid_request"}


class Unusable(Exception):
    """It is busy, gave no answer in time, refused this site, or sent an answer that fails the checks."""


class Fault:
    """One that an administrator must hear of. A rush of sign-ins is none."""

    at: ClassVar[datetime | None] = None  # of the last in this process, unless somebody has been identified since


class NotProved(Exception):
    """This one sign-in was cancelled, or is stale."""


@dataclass(frozen=True)
class Identity:
    subject: str
    groups: frozenset[str]
    username: str = ""
    email: str = ""
    is_email_verified: bool = False
    first_name: str = ""
    last_name: str = ""


def send_there(request: HttpRequest, callback: str, must_sign_in_afresh: bool) -> HttpResponse:
    def ask(client: "DjangoOAuth2App") -> HttpResponse:
        # Some providers send groups only for this scope, and others refuse a scope that they do not list.
        has_scope = "groups" in client.load_server_metadata().get("scopes_supported", ())
        scope = "openid profile email groups" if has_scope else "openid profile email"
        return client.authorize_redirect(
            request, callback, scope=scope, prompt="login" if must_sign_in_afresh else None
        )

    return _call(request, ask)


def identify(request: HttpRequest) -> Identity:
    """Who the provider has sent back."""
    from authlib.integrations.django_client import OAuthError

    def ask(client: "DjangoOAuth2App") -> Identity:
        if not client.framework.get_state_data(request.session, request.GET.get("state")):
            raise NotProved("This browser did not ask, or asked too long ago.")
        refusal = request.GET.get("error")
        if refusal not in REFUSALS_OF_SITE and (refusal or not request.GET.get("code")):
            raise NotProved(repr([refusal, request.GET.get("error_description")]))
        try:
            token = client.authorize_access_token(request)
        except OAuthError as error:
            if error.error in REFUSALS_OF_CODE:
                raise NotProved(repr(error)) from error
            raise
        if "id_token" not in token or not _text(claims := token["userinfo"], "sub"):
            raise ValueError("The answer names nobody.")
        if {"groups", "email"} <= claims.keys() or "userinfo_endpoint" not in client.server_metadata:
            return _identity(claims, {})
        return _identity(claims, client.userinfo(token=token))

    identity = _call(request, ask)
    Fault.at = None
    return identity


def _identity(id_token: Values, userinfo: Values) -> Identity:
    claims = userinfo | id_token
    groups, email = claims.get("groups"), _text(claims, "email")
    return Identity(
        subject=claims["sub"],
        groups=frozenset(name for name in (groups if isinstance(groups, list) else [groups]) if isinstance(name, str)),
        username=_text(claims, "preferred_username"),
        email=email,
        is_email_verified=any(
            part.get("email") == email and part.get("email_verified") is True for part in (id_token, userinfo)
        ),
        first_name=_text(claims, "given_name") or _text(claims, "name"),
        last_name=_text(claims, "family_name") if _text(claims, "given_name") else "",
    )


def _text(claims: Values, name: str) -> str:
    """The claim, if it is text that can be stored."""
    value = claims.get(name)
    return value if isinstance(value, str) and len(value) <= 255 and "\0" not in value else ""


def _call(request: HttpRequest, ask: Callable[["DjangoOAuth2App"], T]) -> T:
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth
    from joserfc.errors import JoseError

    client = OAuth().register(
        "provider",
        issuer=settings.OIDC_ISSUER,
        server_metadata_url=settings.OIDC_ISSUER.rstrip("/") + "/.well-known/openid-configuration",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        client_kwargs={"code_challenge_method": "S256", "default_timeout": deadline.SECONDS},
    )
    request.session.keys()  # loads it here, so that the deadline's thread needs no database
    if not _turns.acquire(timeout=SECONDS_FOR_A_TURN):
        raise Unusable("Earlier calls are still waiting for it.")
    try:
        return deadline.within_deadline(lambda: ask(client))
    # Timeouts, and every error of `requests`, are OSErrors.
    except (OSError, AuthlibBaseError, JoseError, RuntimeError, ValueError) as error:
        Fault.at = timezone.now()
        raise Unusable(repr(error)) from error
    finally:
        _turns.release()
