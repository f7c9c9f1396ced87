from typing import Any

from django.contrib import admin
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from unfold.widgets import INPUT_CLASSES


class SignInForm(AuthenticationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["class"] = " ".join(INPUT_CLASSES)


class SignIn(LoginView):
    """One sign-in page for the admin and the field app."""

    template_name = "slopeasset/sign_in.html"
    authentication_form = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        theme = admin.site.each_context(self.request)
        own = {
            "title": _("Sign in"),
            "app_path": self.request.get_full_path(),
            "username": self.request.user.get_username(),
        }
        return theme | super().get_context_data(**kwargs) | own


def home(request: Any) -> HttpResponse:
    return redirect("admin:index" if request.user.is_staff else "/field/")
