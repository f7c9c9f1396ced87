"""Request ids: each response carries one, and so does every line logged while it was made."""

import logging
import secrets
import time
from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

logger = logging.getLogger("slopeasset.requests")
_request_id = ContextVar("request_id", default="-")


class RequestIdFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.request_id = _request_id.get()
        return True


def identify_request(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        # Not reset afterwards: Django logs a failed response once the middleware has returned.
        _request_id.set(secrets.token_hex(8))
        began = time.perf_counter()
        response = get_response(request)
        response["X-Request-ID"] = _request_id.get()
        milliseconds = 1000 * (time.perf_counter() - began)
        logger.info("%s %r %s %.0f ms", request.method, request.path, response.status_code, milliseconds)
        return response

    return middleware
