from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import user_of
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopes.models import District
from slopes.services.districts import check_rights, save_district


class DistrictForm(forms.ModelForm):
    user: User  # set by the admin

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            given = {"parent": self.instance.parent} | self.cleaned_data
            check_rights(District(pk=self.instance.pk, **given), self.user)


@admin.register(District)
class DistrictAdmin(ScopedAdmin[District]):
    menu = (MenuItem(MenuGroup.REGISTER, 80, "flag_circle"),)
    when_empty = _("Add a district, or import a ledger that has a district column.")
    list_display = ("path",)
    search_fields = ("path",)
    form = DistrictForm
    fields = ("name", "parent")
    autocomplete_fields = ("parent",)

    def get_readonly_fields(self, request: HttpRequest, obj: District | None = None) -> tuple[str, ...]:
        may_move = obj is None or user_of(request).works_in(obj.parent_id)
        return () if may_move else ("parent",)

    def get_form(
        self, request: HttpRequest, obj: District | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (form,), {"user": user_of(request)})

    def save_model(self, request: HttpRequest, obj: District, form: forms.ModelForm, change: bool) -> None:
        save_district(obj, user_of(request))
        if change and "parent" in form.changed_data:
            advice = _(
                "Those who had it only through its old place no longer see it. "
                "Their visits there fall to whoever now works in it, and their work orders need a new owner."
            )
            messages.warning(request, advice)
