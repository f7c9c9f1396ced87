"""The audit log: who changed which record, from what to what."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import models
from django.http import HttpRequest, HttpResponse

from slopeasset.common import bulk
from slopeasset.common.models import AuditEntry

Changes = dict[str, list[Any]]  # field name: [before, after]

# The user is looked up late, because the API signs a request in after the middleware has run.
_actor: ContextVar[tuple[Callable[[], Any], str]] = ContextVar("actor", default=(lambda: None, ""))


@contextmanager
def _attributed(find_user: Callable[[], Any], source: str) -> Iterator[None]:
    token = _actor.set((find_user, source))
    try:
        yield
    finally:
        _actor.reset(token)


def acting(user: Any, source: str) -> Any:
    """A context in which changes are put down to `user` (None for the system) and `source`, such as a file."""
    return _attributed(lambda: user, source)


def attribute_changes(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with _attributed(lambda: request.user, request.path):
            return get_response(request)

    return middleware


def log_many(model: type[models.Model], action: str, entries: Iterable[tuple[Any, str, int | None, Changes]]) -> None:
    """Log `created` or `changed` for many records, each given as (id, label, slope id, changes)."""
    find_user, source = _actor.get()
    bulk.insert(
        AuditEntry,
        ("record_id", "label", "slope_id", "changes"),
        (
            (str(pk), label[:200], slope_id, bulk.as_json(changes) if changes else "{}")
            for pk, label, slope_id, changes in entries
        ),
        kind=model._meta.label_lower,
        action=action,
        user_id=getattr(find_user(), "pk", None),
        source=source[:300],
    )
