from django.conf import settings
from django.contrib import admin
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import LoginView, PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.generic import FormView
from unfold.widgets import INPUT_CLASSES

from slopeasset.accounts import lockout
from slopeasset.accounts.access import user_of
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.types import Context


class ThemedFormView(FormView):
    """A form outside the admin that looks like one inside it."""

    def get_context_data(self, **kwargs: object) -> Context:
        context = admin.site.each_context(self.request) | super().get_context_data(**kwargs)
        for field in context["form"].fields.values() if context["form"] else ():
            field.widget.attrs["class"] = " ".join(INPUT_CLASSES)
        return context


def first_page(user: User, wanted: str) -> str:
    # The admin would only send an inspector back to sign in.
    return reverse("home") if wanted.startswith(reverse("admin:index")) and not user.is_staff else wanted


class SignIn(ThemedFormView, LoginView):
    """One sign-in page for the admin and the field app."""

    template_name = "slopeasset/sign_in.html"

    def get_success_url(self) -> str:
        return first_page(user_of(self.request), super().get_success_url())

    def get_context_data(self, **kwargs: object) -> Context:
        own = {
            "title": _("Sign in"),
            "app_path": self.request.get_full_path(),
            "username": self.request.user.get_username(),
            "has_single_sign_on": bool(settings.OIDC_ISSUER),
        }
        return super().get_context_data(**kwargs) | own


class ChangePassword(SuccessMessageMixin, ThemedFormView, PasswordChangeView):
    """For every role: inspectors cannot open the admin's own page."""

    template_name = "slopeasset/change_password.html"
    success_url = reverse_lazy("password_change")
    success_message = gettext_lazy("Your password was changed. Your other devices must sign in again.")


class ResetPassword(SuccessMessageMixin, ThemedFormView, PasswordResetConfirmView):
    """Where the link in a mail from notices/password_reset.py leads."""

    template_name = "slopeasset/reset_password.html"
    success_url = reverse_lazy("login")
    success_message = gettext_lazy("Your password was changed. Sign in with it now.")

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if user and user.is_active and user.may_use_password else None

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        with audit.acting(form.user, reverse("password_reset")):
            return super().form_valid(form)


def locked_out(request: HttpRequest, *_args: object) -> HttpResponse:
    wait = settings.AXES_COOLOFF_TIME.seconds
    context = {"minutes": wait // 60, "is_whole_address": lockout.is_guessing_from(request)}
    response = render(request, "slopeasset/locked_out.html", context, status=429)
    response["Retry-After"] = wait
    return response
