"""Who may see and change what. A model that declares no `access` is shown to nobody."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest

from slopeasset.accounts.choices import Role

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from slopeasset.accounts.models import User

M = TypeVar("M", bound=models.Model)


EVERYONE = frozenset(Role)
FIELD_STAFF = frozenset({Role.INSPECTOR, Role.ENGINEER, Role.MANAGER})
OFFICE_STAFF = frozenset({Role.ENGINEER, Role.MANAGER})
ENGINEERS = frozenset({Role.ENGINEER})
MANAGERS = frozenset({Role.MANAGER})
READING_POSTERS = OFFICE_STAFF
ADMINISTRATORS_ONLY: frozenset[Role] = frozenset()


@dataclass(frozen=True)
class Access:
    """A model's rules. Its rows belong to a district, or to a user, or else to the whole agency."""

    district: str | None = None  # the lookup from a row to its district
    owner: str | None = None  # the lookup from a row to the one user who may see it
    view: frozenset[Role] = EVERYONE
    add: frozenset[Role] = ADMINISTRATORS_ONLY
    change: frozenset[Role] = ADMINISTRATORS_ONLY


def user_of(request: HttpRequest) -> "User":
    """The user of a page or API request that needs a sign-in."""
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user


def may(user: "User | AnonymousUser", action: str, model: type[models.Model]) -> bool:
    """Whether the user may `view`, `add` or `change` this kind of record. Nobody may delete."""
    access = getattr(model, "access", None)
    if access is None or not user.is_authenticated or not user.is_active or action not in ("view", "add", "change"):
        return False
    if user.is_superuser:
        return True
    agency_wide = access.district is None and access.owner is None
    if action == "change" and agency_wide and not user.all_districts:
        return False
    return user.role in getattr(access, action)


def visible(rows: models.QuerySet[M], user: "User | AnonymousUser") -> models.QuerySet[M]:
    """Narrow a queryset to what the user may see. Every query made for a user passes through here."""
    if not user.is_authenticated or not may(user, "view", rows.model):
        return rows.none()
    access: Access = rows.model.access  # type: ignore[attr-defined]
    if access.owner and not user.is_superuser:
        return rows.filter(**{access.owner: user})
    if access.district and not user.sees_all_districts:
        return rows.filter(**{f"{access.district}__in": user.district_ids})
    return rows
