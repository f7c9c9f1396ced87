from datetime import datetime

from django import forms
from django.contrib import admin
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminSelect2MultipleWidget

from slopeasset.accounts.access import may
from slopeasset.accounts.forms import RenewalForm
from slopeasset.accounts.models import OVERLAP, Logger, Token
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Values, Words


class LoggerForm(forms.ModelForm):
    # The admin's own search of instruments leaves out rain gauges. Only administrators, who see them all, get here.
    instruments = forms.ModelMultipleChoiceField(
        Logger.instruments.field.related_model._default_manager.order_by("code"),
        required=False,
        label=capfirst(_("instruments")),
        help_text=_("It may send for these too, wherever they are. An inclinometer includes its depths."),
        widget=UnfoldAdminSelect2MultipleWidget,
    )

    class Meta:
        model = Logger
        fields = ("username", "districts", "all_districts", "instruments", "is_active")
        labels = {"username": _("Name")}
        help_texts = {
            "username": _("As the audit log will show it, such as cut-7-logger. No spaces."),
            "districts": _("It may send for every instrument and gauge that these districts look after."),
            "all_districts": _("It may send for every instrument and gauge."),
            "is_active": _("Unticking this revokes its tokens for good, and its readings are then refused."),
        }

    def clean(self) -> Values:
        super().clean()
        if not any(self.cleaned_data.get(name) for name in ("districts", "all_districts", "instruments")):
            raise forms.ValidationError(_("Choose the instruments or districts for which it sends readings."))
        return self.cleaned_data


@admin.register(Logger)
class LoggerAdmin(ScopedAdmin[Logger]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 15, "sensors"),)
    when_empty = _("Add a logger for each device or program that sends readings.")
    form = LoggerForm
    list_display = ("name", "reach", "last_call", "token_expires", "is_active")
    list_before_template = "slopeasset/_about_loggers.html"
    ordering = search_fields = ("username",)
    autocomplete_fields = ("districts",)
    actions_detail = ("new_token",)
    offered_while = {"new_token": lambda logger: logger.is_active}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Logger]:
        loggers = super().get_queryset(request).prefetch_related("districts", "instruments")
        return loggers.annotate(
            last_call=Max("tokens__last_used_at"),
            token_expires=Max("tokens__expires_at", filter=Q(tokens__revoked_at=None)),
        )

    def response_add(self, request: HttpRequest, obj: Logger, post_url_continue: str | None = None) -> HttpResponse:
        return redirect("admin:slopeasset_logger_new_token", obj.pk)

    def has_new_token_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", Logger)

    @action(description=_("New token"), icon="key", permissions=["new_token"])
    def new_token(self, request: HttpRequest, object_id: str) -> HttpResponse:
        logger = self.visible_object(request, object_id)

        def act(days: int) -> HttpResponse:
            token, secret = Token.issue(logger, days=days)
            context = {"token": token, "secret": secret, "older_tokens": logger.tokens.in_use()}
            return self.page(request, "slopeasset/new_token.html", _("New token"), **context)

        explanation = _(
            "This makes a token for %(name)s. Any that it uses now goes on working for at least %(days)s days, "
            "so that no reading is lost while you change over."
        ) % {"name": logger, "days": OVERLAP.days}
        advice = _("A token is shown only once. If you did not copy it, revoke it and make another.")
        return self.ask(request, _("New token"), act, RenewalForm, explanation, if_repeated=advice)

    @admin.display(description=_("name"), ordering="username")
    def name(self, logger: Logger) -> str:
        return logger.username

    @admin.display(description=_("sends for"))
    def reach(self, logger: Logger) -> Words:
        names = ", ".join(map(str, [*logger.districts.all(), *logger.instruments.all()]))
        return _("All") if logger.all_districts else Truncator(names).chars(80)

    @admin.display(description=_("last used"), ordering="last_call")
    def last_call(self, logger: Logger) -> datetime | None:
        return logger.last_call  # type: ignore[attr-defined]

    @admin.display(description=_("newest token expires"), ordering="token_expires")
    def token_expires(self, logger: Logger) -> datetime | None:
        return logger.token_expires  # type: ignore[attr-defined]
