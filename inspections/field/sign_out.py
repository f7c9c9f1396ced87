"""Signing out, for a phone that may have no signal at the time."""

from collections.abc import Callable

from django.contrib.auth import logout
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token

SIGN_OUT_COOKIE = "field_sign_out"  # set by the app's server.js


def finish_sign_out(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """End the session at the browser's first request after the app signed out, whichever page it asks for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if SIGN_OUT_COOKIE not in request.COOKIES:
            return get_response(request)
        logout(request)
        response = get_response(request)
        response.delete_cookie(SIGN_OUT_COOKIE)
        return response

    return middleware


@receiver(user_logged_out)
def mark_sign_out(request: HttpRequest, **kwargs: object) -> None:
    """Django changes the CSRF cookie on each sign-in. Changing it on sign-out too lets the app notice both offline."""
    rotate_token(request)
