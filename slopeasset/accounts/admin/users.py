from functools import partial

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.forms import AdminPasswordChangeForm, UserCreationForm

from slopeasset.accounts.forms import UserForm
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.admin.repeats import once
from slopeasset.common.types import Words

# Roles take the place of groups.
admin.site.unregister(Group)


@admin.register(User)
class UserAdmin(DjangoUserAdmin, ScopedAdmin):  # type: ignore[misc]
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 10, "group", daily_for_administrators=True),)
    when_empty = _("Add each person, with their role and districts.")
    form, add_form, change_password_form = UserForm, UserCreationForm, AdminPasswordChangeForm
    list_display = ("username", "get_full_name", "role_name", "reach", "is_active")
    change_form_before_template = "slopeasset/_tokens_sending_readings.html"
    list_filter = ("role", "is_active")
    filter_horizontal = ()
    autocomplete_fields = ("districts",)
    add_fieldsets = (
        (None, {"fields": ("username", "password1", "password2", "email", "mobile")}),
        (_("Access"), {"fields": ("role", "districts", "all_districts")}),
    )
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email", "mobile", "language")}),
        (_("Access"), {"fields": ("role", "districts", "all_districts", "is_superuser", "is_active")}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).filter(is_logger=False).prefetch_related("districts")

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> list:
        sign_on = [(_("Single sign-on"), {"fields": ("sso_subject",)})] if obj and settings.OIDC_ISSUER else []
        return [*super().get_fieldsets(request, obj), *sign_on]

    def save_model(self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool) -> None:
        sending = obj.tokens_sending_readings() if change else ""
        super().save_model(request, obj, form, change)
        if sending and not obj.may_send_readings:
            warning = _(
                "Readings sent with %(name)s's tokens are now refused: %(tokens)s. "
                "Add a logger under Administration → Loggers, and put its token on each device."
            )
            messages.warning(request, warning % {"name": obj, "tokens": sending})

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        view = partial(super().user_change_password, request, id, form_url)
        return once(request, view, self.list_url) if request.method == "POST" else view()

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        if obj == request.user and not obj.is_superuser:
            # The list of users would now refuse them, and say that nothing was changed.
            messages.success(request, _("You are no longer an administrator."))
            return redirect("home")
        return super().response_change(request, obj)

    @admin.display(description=_("role"))
    def role_name(self, user: User) -> Words:
        return _("Administrator") if user.is_superuser else user.get_role_display()

    @admin.display(description=_("districts"))
    def reach(self, user: User) -> Words:
        return _("All") if user.sees_all_districts else ", ".join(map(str, user.districts.all()))

    @admin.display(description=_("name"))
    def get_full_name(self, user: User) -> str:
        return user.get_full_name()
