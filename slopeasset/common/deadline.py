"""Talking to another server for a limited time. A socket's timeout is no limit: each byte starts it again."""

import http.client
import smtplib
import socket
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from threading import Thread
from typing import Any, TypeVar

from django.core.mail.backends import smtp

T = TypeVar("T")
SECONDS = 10  # for all of it: finding the host, connecting, sending, and reading the answer


class Call:
    """The connections that one piece of work has opened, so that another thread can cut them."""

    def __init__(self) -> None:
        self._sockets: list[socket.socket] = []
        self._is_over = False

    def watch(self, opened: socket.socket) -> None:
        # A copy, because starting TLS makes the original unusable.
        self._sockets.append(socket.fromfd(opened.fileno(), opened.family, opened.type))
        if self._is_over:
            self.hang_up()

    def hang_up(self) -> None:
        self._is_over = True
        for copy in self._sockets:
            with suppress(OSError), copy:
                copy.shutdown(socket.SHUT_RDWR)


_call: ContextVar[Call] = ContextVar("call")


def within_deadline(work: Callable[[], T]) -> T:
    """Raises what the work raises, or TimeoutError. Connections by `open_url` or `MailBackend` are then cut."""
    call = Call()
    outcome: Future[T] = Future()

    def run() -> None:
        _call.set(call)
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    # In a thread, because looking up a host name cannot be interrupted.
    Thread(target=run, daemon=True).start()
    try:
        return outcome.result(SECONDS)
    finally:
        call.hang_up()


class _Http(http.client.HTTPConnection):
    def connect(self) -> None:
        super().connect()
        _call.get().watch(self.sock)


class _Https(_Http, http.client.HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_Http, request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_Https, request)


def open_url(request: urllib.request.Request) -> http.client.HTTPResponse:
    """The answer, whatever its status. No redirect is followed: a notice goes only where an administrator said."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(_Handler())
    return opener.open(request, timeout=SECONDS)


class _Smtp(smtplib.SMTP):
    def _get_socket(self, *address: object) -> socket.socket:
        opened = super()._get_socket(*address)  # type: ignore[misc]  # smtplib's hook for subclasses
        _call.get().watch(opened)
        return opened

    def quit(self) -> Any:
        # The reply is not awaited. If it were slow, an accepted mail would count as failed and be sent again.
        with suppress(OSError):
            self.putcmd("quit")
        self.close()


class _SmtpOverTls(_Smtp, smtplib.SMTP_SSL):
    pass


class MailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SmtpOverTls if self.use_ssl else _Smtp
