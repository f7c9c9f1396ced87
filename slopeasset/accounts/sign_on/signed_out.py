"""The provider's session outlives a sign-out here, and would let the next person at a shared phone straight in.

So a sign-out leaves a cookie, and while it is there the provider is told to ask who they are.
"""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

SIGNED_OUT_COOKIE = "signed_out"


@receiver(user_logged_out)
def note_sign_out(request: HttpRequest, **kwargs: object) -> None:
    request.META[SIGNED_OUT_COOKIE] = True


def remember_sign_out(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if settings.OIDC_ISSUER and SIGNED_OUT_COOKIE in request.META:
            response.set_cookie(SIGNED_OUT_COOKIE, "1", settings.SESSION_COOKIE_AGE, httponly=True, samesite="Lax")
        return response

    return middleware
