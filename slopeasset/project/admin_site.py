"""The admin's site: the theme's, less some work that no page of ours needs."""

from functools import partial
from typing import cast

from django.contrib.admin import apps
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from unfold.sites import UnfoldAdminSite

from slopeasset.common.types import Context


class AdminConfig(apps.AdminConfig):
    default_site = f"{__name__}.Site"


class Site(UnfoldAdminSite):
    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Context]:
        """Django makes this list of every model for each page, though our own menu stands in its place."""
        return cast(list[Context], SimpleLazyObject(partial(super().get_app_list, request, app_label)))
