from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from slopeasset.accounts.models import Token, User, digest_of


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        found = super().authenticate(request)
        if found is None:
            return None
        user, token = found
        # Checked here, not in a permission class, which a view could replace.
        if token.scope == Token.Scope.READINGS:
            view = (request.parser_context or {}).get("view")
            if getattr(view, "action", None) not in getattr(view, "readings_token_actions", ()):
                raise PermissionDenied(_("This token can only post readings."))
        return user, token

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest_of(key)).first()
        if token is None or not token.user.is_active:
            raise AuthenticationFailed(_("This token is not known."))
        if token.revoked_at:
            raise AuthenticationFailed(_("This token was revoked."))
        if token.has_expired:
            raise AuthenticationFailed(_("This token has expired."))
        token.note_use()
        if token.user.language:
            translation.activate(token.user.language)
        return token.user, token
