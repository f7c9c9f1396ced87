"""The admin's sidebar, gathered from the `menu` of each admin that the user may view."""

from dataclasses import dataclass
from typing import TypedDict

from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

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


class Link(TypedDict):
    title: str
    icon: str
    link: str
    active: bool


def sidebar(request: HttpRequest) -> list[Context]:
    entries = [
        (item, model_admin.opts)
        for model_admin in admin.site._registry.values()
        if model_admin.has_view_permission(request)
        for item in getattr(model_admin, "menu", ())
    ]
    by_group: dict[MenuGroup, list[Link]] = {}
    for item, opts in sorted(entries, key=lambda entry: (entry[0].group, entry[0].position)):
        path = reverse(item.url_name or f"admin:{opts.app_label}_{opts.model_name}_changelist")
        title = str(item.title or opts.verbose_name_plural)
        address = f"{path}?{item.query}".rstrip("?")
        link = Link(title=capfirst(title), icon=item.icon, link=address, active=False)
        by_group.setdefault(item.group, []).append(link)

    # The longest link that the address begins with is the page that the user is on.
    links = [link for group in by_group.values() for link in group]
    if matches := [link for link in links if request.get_full_path().startswith(link["link"])]:
        best = max(matches, key=lambda link: len(link["link"]))
        best["active"] = best["link"] != reverse("admin:index") or request.path == best["link"]
    return [
        {"title": group.label, "items": items, "collapsible": group >= MenuGroup.MONITORING}
        for group, items in by_group.items()
    ]
