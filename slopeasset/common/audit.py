"""The audit log: who changed which record, from what to what."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from django.db import models
from django.http import HttpRequest, HttpResponse

from slopeasset.common import bulk
from slopeasset.common.models import AuditEntry

if TYPE_CHECKING:
    from slopeasset.accounts.models import User

Changes = dict[str, list[Any]]  # field name: [before, after]
HIDDEN = "(hidden)"  # stands for the value of a secret

# The user is looked up late, because the API signs a request in after the middleware has run.
_actor: ContextVar[tuple[Callable[[], int | None], str]] = ContextVar("actor", default=(lambda: None, ""))


@contextmanager
def _attributed(find_user_id: Callable[[], int | None], source: str) -> Iterator[None]:
    token = _actor.set((find_user_id, source))
    try:
        yield
    finally:
        _actor.reset(token)


def acting(user: "User | None", source: str) -> AbstractContextManager[None]:
    """A context in which changes are put down to `user` (None for the system) and `source`, such as a file."""
    return _attributed(lambda: user.pk if user else None, source)


def attribute_changes(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with _attributed(lambda: request.user.pk, request.path):
            return get_response(request)

    return middleware


def changes_within(before: dict[str, Any] | None, after: dict[str, Any] | None) -> Changes:
    """What changed in a record's other columns, header by header."""
    before, after = before or {}, after or {}
    return {key: [before.get(key), after.get(key)] for key in before | after if before.get(key) != after.get(key)}


def log_many(
    model: type[models.Model], action: str, entries: Iterable[tuple[object, str, int | None, Changes]]
) -> None:
    """Log `created` or `changed` for many records, each given as (id, label, slope id, changes)."""
    find_user_id, source = _actor.get()
    bulk.insert(
        AuditEntry,
        ("record_id", "label", "slope_id", "changes"),
        (
            (str(pk), label[:200], slope_id, bulk.as_json(changes) if changes else "{}")
            for pk, label, slope_id, changes in entries
        ),
        kind=model._meta.label_lower,
        action=action,
        user_id=find_user_id(),
        source=source[:300],
    )
