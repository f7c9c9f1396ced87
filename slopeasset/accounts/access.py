"""Who may see and change what. A model that declares no `access` is shown to nobody."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from django.contrib.admin.utils import lookup_spawns_duplicates
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from slopeasset.accounts.choices import Role

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from slopeasset.accounts.models import User

M = TypeVar("M", bound=models.Model)

# Everyone in the agency. A contractor is outside it, and sees a model only if its `Access` names that role.
EVERYONE = frozenset({Role.VIEWER, Role.INSPECTOR, Role.ENGINEER, Role.MANAGER})
FIELD_STAFF = frozenset({Role.INSPECTOR, Role.ENGINEER, Role.MANAGER})
OFFICE_STAFF = frozenset({Role.ENGINEER, Role.MANAGER})
ENGINEERS = frozenset({Role.ENGINEER})
MANAGERS = frozenset({Role.MANAGER})
ORDER_OWNERS = FIELD_STAFF | {Role.CONTRACTOR}
READING_POSTERS = OFFICE_STAFF
ADMINISTRATORS_ONLY: frozenset[Role] = frozenset()
ACTIONS = ("view", "add", "change", "assign")


@dataclass(frozen=True)
class Shared:
    """Rows that these roles see from every district, and other roles from none. Sharing lets nobody change one."""

    rows: Q
    roles: frozenset[Role] = EVERYONE


@dataclass(frozen=True)
class Access:
    """A model's rules. Its rows belong to a district, or to a user, or else to the whole agency."""

    district: str | None = None  # the lookup from a row to its district, or to each of its several
    district_without_slope: str | None = None  # the lookup to use instead, for a row that has no slope
    shared: Shared | None = None
    owner: str | None = None  # the lookup from a row to the one user who may see it
    view: frozenset[Role] = EVERYONE
    add: frozenset[Role] = ADMINISTRATORS_ONLY
    change: frozenset[Role] = ADMINISTRATORS_ONLY
    assign: frozenset[Role] = ADMINISTRATORS_ONLY  # of people: who may hand them work
    changed_from_districts: bool = False  # rows of the whole agency that district staff may change too


def user_of(request: HttpRequest) -> "User":
    """The user of a page or API request that needs a sign-in."""
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user


def may(user: "User | AnonymousUser", action: str, model: type[models.Model]) -> bool:
    """Whether the user may `view`, `add`, `change` or `assign` this kind of record. Nobody may delete."""
    access = getattr(model, "access", None)
    if access is None or not user.is_authenticated or not user.is_active or action not in ACTIONS:
        return False
    if user.is_superuser:
        return True
    agency_wide = access.district is None and access.owner is None
    if action == "change" and agency_wide and not (user.all_districts or access.changed_from_districts):
        return False
    return user.role in getattr(access, action)


def require(user: "User | AnonymousUser", action: str, model: type[models.Model]) -> None:
    """Refuse a page or API request with a 403, unless the user may do this."""
    if not may(user, action, model):
        raise PermissionDenied


def visible(rows: models.QuerySet[M], user: "User | AnonymousUser", action: str = "view") -> models.QuerySet[M]:
    """Narrow a queryset to what the user may see, or take another action on. Every query for a user passes here."""
    if not user.is_authenticated or not may(user, action, rows.model):
        return rows.none()
    access: Access = rows.model.access  # type: ignore[attr-defined]
    if access.owner and not user.is_superuser:
        rows = rows.filter(**{access.owner: user})
    if access.shared and not user.has_role(access.shared.roles):
        rows = rows.exclude(access.shared.rows)
    if not access.district or user.sees_all_districts:
        return rows
    theirs = in_districts(rows.model, user.district_ids)
    if access.shared and action != "change":
        theirs |= access.shared.rows
    return rows.filter(theirs)


def in_districts(model: type[models.Model], district_ids: list[int]) -> Q:
    """Matches the rows that belong to any of these districts. The model's access must go by district."""
    access: Access = model.access  # type: ignore[attr-defined]
    assert access.district
    theirs = _leads_to(model, access.district, district_ids)
    return theirs | without_slope_in(model, district_ids) if access.district_without_slope else theirs


def without_slope_in(model: type[models.Model], district_ids: list[int]) -> Q:
    """Those of them that have no slope."""
    return Q(slope=None) & _leads_to(model, model.access.district_without_slope, district_ids)  # type: ignore[attr-defined]


def _leads_to(model: type[models.Model], lookup: str, district_ids: list[int]) -> Q:
    within = Q(**{f"{lookup}__in": district_ids})
    if lookup_spawns_duplicates(model._meta, lookup):
        # A join would list the row once for each of its districts.
        return Q(Exists(model._base_manager.filter(within, pk=OuterRef("pk"))))
    return within
