from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied

from slopeasset.accounts.models import Token, digest_of


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Any) -> tuple[Any, Token] | None:
        found = super().authenticate(request)
        # Checked here, not in a permission class, which a view could replace.
        if found and found[1].scope == Token.Scope.READINGS:
            view = request.parser_context["view"]
            if getattr(view, "action", None) not in getattr(view, "readings_token_actions", ()):
                raise PermissionDenied(_("This token can only post readings."))
        return found

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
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
