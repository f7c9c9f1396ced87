from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.sign_on.models import SignOnGroup
from slopeasset.accounts.sign_on.views import callback_address
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words


@admin.register(SignOnGroup)
class SignOnGroupAdmin(ScopedAdmin[SignOnGroup]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 12, "badge"),)
    when_empty = _("Add each group of your single sign-on provider whose members may come in.")
    list_display = ("name", "role", "reach", "is_active")
    list_before_template = "slopeasset/_about_sign_on_groups.html"
    fields = ("name", "role", "districts", "all_districts", "is_active")
    autocomplete_fields = ("districts",)
    ordering = search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[SignOnGroup]:
        return super().get_queryset(request).prefetch_related("districts")

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        return super().changelist_view(request, {"issuer": settings.OIDC_ISSUER, "callback": callback_address(request)})

    @admin.display(description=_("districts"))
    def reach(self, group: SignOnGroup) -> Words:
        return _("All") if group.all_districts else ", ".join(map(str, group.districts.all()))
