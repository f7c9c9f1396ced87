from base64 import b64decode

from django.utils import timezone, translation
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from slopeasset.accounts.models import Token, User, digest_of


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        found = self.find(request)
        if found is None:
            return None
        user, token = found
        view = (request.parser_context or {}).get("view")
        action = getattr(view, "action", None)
        sends_readings = action in getattr(view, "readings_token_actions", ())
        is_loggers_work = user.is_logger and action in getattr(view, "logger_actions", ())
        # Checked here, not in a permission class, which a view could replace.
        if token.scope == Token.Scope.READINGS and not (sends_readings or is_loggers_work):
            raise PermissionDenied(_("This token can only post readings."))
        if token.scope == Token.Scope.MAP and not getattr(view, "serves_map_layers", False):
            raise PermissionDenied(_("This token can only read the map layers."))
        if sends_readings and token.sends_readings and not user.may_send_readings:
            token.note_refusal()  # its user's role has changed, and the view will refuse it
        else:
            token.note_use(sends_readings and user.may_send_readings)
        return user, token

    def find(self, request: Request) -> tuple[User, Token] | None:
        return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest_of(key)).first()
        if token is None:
            raise AuthenticationFailed(_("This token is not known."))
        if refusal := _refusal(token):
            token.note_refusal()
            raise AuthenticationFailed(refusal)
        if token.user.language:
            translation.activate(token.user.language)
        return token.user, token


class TokenAsPassword(TokenAuthentication):
    """HTTP Basic, for programs that can send only a name and a password. The name is not read."""

    def find(self, request: Request) -> tuple[User, Token] | None:
        scheme, _space, encoded = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return None
        try:
            _name, _colon, secret = b64decode(encoded).decode().partition(":")
        except ValueError as error:
            raise AuthenticationFailed(_("This token is not known.")) from error
        return self.authenticate_credentials(secret)

    def authenticate_header(self, request: Request) -> str:
        return 'Basic realm="slopeasset: give a token as the password"'


def _refusal(token: Token) -> str | None:
    if not token.user.is_active:
        return _("This token is not known.")
    if token.revoked_at:
        return _("This token was revoked.")
    if token.has_expired:
        return _("This token has expired.")
    if token.stops_at <= timezone.now():
        return _("This token is paused until its user signs in again.")
    return None
