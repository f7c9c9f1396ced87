from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import translation


def use_chosen_language(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """A user's own choice of language stands over their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if language := getattr(request.user, "language", ""):
            translation.activate(language)
        return get_response(request)

    return middleware
