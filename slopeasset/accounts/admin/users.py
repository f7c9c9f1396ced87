from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words

# Roles take the place of groups.
admin.site.unregister(Group)


@admin.register(User)
class UserAdmin(DjangoUserAdmin, ScopedAdmin):  # type: ignore[misc]
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 10, "group"),)
    form, add_form, change_password_form = UserChangeForm, UserCreationForm, AdminPasswordChangeForm
    list_display = ("username", "get_full_name", "role_name", "reach", "is_active")
    list_filter = ("role", "is_active")
    filter_horizontal = ()
    autocomplete_fields = ("districts",)
    add_fieldsets = (
        (None, {"fields": ("username", "password1", "password2", "email")}),
        (_("Access"), {"fields": ("role", "districts", "all_districts")}),
    )
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email", "language")}),
        (_("Access"), {"fields": ("role", "districts", "all_districts", "is_superuser", "is_active")}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("districts")

    @admin.display(description=_("role"))
    def role_name(self, user: User) -> Words:
        return _("Administrator") if user.is_superuser else user.get_role_display()

    @admin.display(description=_("districts"))
    def reach(self, user: User) -> Words:
        return _("All") if user.sees_all_districts else ", ".join(map(str, user.districts.all()))

    @admin.display(description=_("name"))
    def get_full_name(self, user: User) -> str:
        return user.get_full_name()
