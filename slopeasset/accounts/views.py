from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.generic import FormView
from unfold.widgets import INPUT_CLASSES

from slopeasset.common.types import Context


class ThemedFormView(FormView):
    """A form outside the admin that looks like one inside it."""

    def get_context_data(self, **kwargs: object) -> Context:
        context = admin.site.each_context(self.request) | super().get_context_data(**kwargs)
        for field in context["form"].fields.values():
            field.widget.attrs["class"] = " ".join(INPUT_CLASSES)
        return context


class SignIn(ThemedFormView, LoginView):
    """One sign-in page for the admin and the field app."""

    template_name = "slopeasset/sign_in.html"

    def get_success_url(self) -> str:
        url = super().get_success_url()
        # The admin would only send an inspector back here.
        return reverse("home") if url.startswith(reverse("admin:index")) and not self.request.user.is_staff else url

    def get_context_data(self, **kwargs: object) -> Context:
        own = {
            "title": _("Sign in"),
            "app_path": self.request.get_full_path(),
            "username": self.request.user.get_username(),
        }
        return super().get_context_data(**kwargs) | own


class ChangePassword(SuccessMessageMixin, ThemedFormView, PasswordChangeView):
    """For every role: inspectors cannot open the admin's own page."""

    template_name = "slopeasset/change_password.html"
    success_url = reverse_lazy("password_change")
    success_message = gettext_lazy("Your password was changed. Your other devices must sign in again.")


def locked_out(request: HttpRequest, *_args: object) -> HttpResponse:
    wait = settings.AXES_COOLOFF_TIME.seconds
    response = render(request, "slopeasset/locked_out.html", {"minutes": wait // 60}, status=429)
    response["Retry-After"] = wait
    return response
