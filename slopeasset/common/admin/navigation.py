"""The admin's sidebar, gathered from the `menu` of each admin that the user may view.

The user's daily work comes first. Below it every page is in a folded group, the same for all roles.
"""

from dataclasses import dataclass
from functools import cache
from typing import TypedDict

from django.contrib import admin
from django.db import models
from django.db.models.options import Options
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import User
from slopeasset.common.types import Context, Words


class MenuGroup(models.IntegerChoices):
    RISK = 1, _("Risk")
    WORKS = 2, _("Measures")
    FIELD = 3, _("Inspections")
    MONITORING = 4, _("Monitoring")
    REGISTER = 5, _("Register")
    SCORING = 6, _("Rules and models")
    ADMINISTRATION = 7, _("Administration")


@dataclass(frozen=True)
class MenuItem:
    group: MenuGroup
    position: int
    icon: str  # a Material Symbols name
    title: Words = ""  # by default the model's plural name
    url_name: str = ""  # by default the model's list
    query: str = ""
    when_empty: Words = ""  # with a query: what would fill that part of the list
    daily_for: frozenset[Role] = frozenset()
    daily_for_administrators: bool = False

    def is_daily_for(self, user: User) -> bool:
        """An administrator has a role too, and gets the daily work of both."""
        return user.role in self.daily_for or (user.is_superuser and self.daily_for_administrators)


class Link(TypedDict):
    title: str
    icon: str
    link: str
    active: bool


def sidebar(request: HttpRequest) -> list[Context]:
    if not request.user.is_authenticated:
        return []
    entries = [
        (item, _link(item, model_admin.opts))
        for model_admin in admin.site._registry.values()
        if model_admin.has_view_permission(request)
        for item in getattr(model_admin, "menu", ())
    ]
    entries.sort(key=lambda entry: (entry[0].group, entry[0].position))
    current = _current([link["link"] for _item, link in entries], request)
    daily: list[Link] = []
    by_group: dict[MenuGroup, list[Link]] = {}
    for item, link in entries:
        by_group.setdefault(item.group, []).append(link)
        # A group opens for its active link, which it need not do for a page that is in sight already.
        if item.is_daily_for(request.user):
            link = link.copy()
            daily.append(link)
        link["active"] = link["link"] == current
    folded = [{"title": group.label, "items": links, "collapsible": True} for group, links in by_group.items()]
    return [{"title": _("Daily work"), "items": daily}, *folded]


def _link(item: MenuItem, opts: Options) -> Link:
    path = _path_of(item.url_name or f"admin:{opts.app_label}_{opts.model_name}_changelist")
    title = capfirst(str(item.title or opts.verbose_name_plural))
    return Link(title=title, icon=item.icon, link=f"{path}?{item.query}".rstrip("?"), active=False)


@cache
def _path_of(url_name: str) -> str:
    return reverse(url_name)


def _current(addresses: list[str], request: HttpRequest) -> str | None:
    """The longest that the page's address begins with. All begin with the dashboard's, so that must match whole."""
    matches = (address for address in addresses if request.get_full_path().startswith(address))
    longest = max(matches, key=len, default=None)
    return None if longest == reverse("admin:index") != request.path else longest
