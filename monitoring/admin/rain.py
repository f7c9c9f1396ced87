"""Rain triggers, their fitting, and forecasts."""

from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.core import signing
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from monitoring.choices import RainLevel
from monitoring.engine.rain import Trigger
from monitoring.models import Gauge, RainForecast, RainTrigger
from monitoring.rain_forms import FitForm, TriggerForm
from monitoring.services import fitting, forecasts, triggers
from monitoring.tables import FORECASTS
from slopeasset.accounts.access import may, require, user_of
from slopeasset.common.admin.base import ReadOnlyAdmin, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopeasset.tabular.buttons import import_button

FIT_SALT = "fitted rain triggers"


@admin.register(RainTrigger)
class RainTriggerAdmin(ScopedAdmin[RainTrigger]):
    menu = (MenuItem(MenuGroup.MONITORING, 45, "rule"),)
    when_empty = _("Add the amounts of rain at which to watch, patrol or close a road.")
    list_display = ("rain", "level", "holds_for", "origin", "standing")
    list_filter = ("level", "retired")
    list_select_related = ("gauge", "stretch__route")
    list_before_template = "monitoring/_about_triggers.html"
    search_fields = ("gauge__code", "stretch__route__name")
    ordering = ("retired", "stretch", "gauge", "-level", "hours")
    actions_list = ("fit",)
    form = TriggerForm
    autocomplete_fields = ("gauge", "stretch")
    fields = (
        ("gauge", "stretch"),
        "level",
        ("millimetres", "hours"),
        ("share", "earlier_hours"),
        "hourly",
        "source",
        "retired",
    )

    def get_urls(self) -> list[URLPattern]:
        adopt = path("adopt/", self.admin_site.admin_view(self.adopt), name="monitoring_raintrigger_adopt")
        return [adopt, *super().get_urls()]

    def get_form(
        self, request: HttpRequest, obj: RainTrigger | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (form,), {"user": user_of(request)})

    def get_readonly_fields(self, request: HttpRequest, obj: RainTrigger | None = None) -> tuple[str, ...]:
        return ("gauge", "stretch") if obj else ()

    def has_change_permission(self, request: HttpRequest, obj: RainTrigger | None = None) -> bool:
        return triggers.may_set(user_of(request), obj) if obj else may(request.user, "change", RainTrigger)

    @action(description=_("Fit to our own failures"), permissions=["add"], icon="query_stats")
    def fit(self, request: HttpRequest) -> HttpResponse:
        form, fit, proposal = FitForm(request.POST or None, request.FILES or None, user_of(request)), None, ""
        if form.is_valid():
            try:
                fit = form.fit(form.cleaned_data["failures"])
            except ValidationError as refusal:
                form.add_error(None, refusal.messages)
        if fit and triggers.may_set(user_of(request), RainTrigger(gauge=fit.gauge)):
            fitted = {"until": str(fit.until), "gauge": fit.gauge and fit.gauge.pk, "triggers": fit.triggers}
            proposal = signing.dumps(fitted, salt=FIT_SALT)
        return self.page(request, "monitoring/fit.html", _("Fit rain triggers"), form=form, fit=fit, proposal=proposal)

    def adopt(self, request: HttpRequest) -> HttpResponse:
        require(request.user, "add", RainTrigger)
        try:
            proposal = signing.loads(request.GET.get("fit", ""), salt=FIT_SALT)
        except signing.BadSignature:
            return redirect(reverse("admin:monitoring_raintrigger_fit"))
        fitted = [Trigger(*values) for values in proposal["triggers"]]
        gauge = get_object_or_404(Gauge, pk=proposal["gauge"]) if proposal["gauge"] else None

        def act() -> HttpResponse:
            source = fitting.source_of_fit(date.fromisoformat(proposal["until"]))
            triggers.adopt(fitted, gauge, source, user_of(request))
            return self.back_to_list(request, _("The fitted triggers are now in force."))

        listed = " ".join(f"{RainLevel.of_rank(one.level).label}: {triggers.in_words(one)}." for one in fitted)
        effect = _(
            "They replace the watch and patrol triggers with windows of a day or more. "
            "Shorter windows, and the triggers to close, stay."
        )
        title = _("Adopt the fitted triggers for: %(place)s") % {"place": gauge or _("The whole agency")}
        return self.ask(request, title, act, explanation=f"{listed} {effect}")

    @admin.display(description=_("rain"))
    def rain(self, trigger: RainTrigger) -> str:
        return str(trigger)

    @admin.display(description=_("holds for"))
    def holds_for(self, trigger: RainTrigger) -> str:
        return str(trigger.stretch or trigger.gauge or _("The whole agency"))

    @admin.display(description=_("source"))
    def origin(self, trigger: RainTrigger) -> str:
        return trigger.source_text

    @admin.display(description=_("status"))
    def standing(self, trigger: RainTrigger) -> Words:
        return _("Retired") if trigger.retired else _("In use")


@admin.register(RainForecast)
class RainForecastAdmin(ReadOnlyAdmin[RainForecast]):
    menu = (MenuItem(MenuGroup.MONITORING, 46, "rainy"),)
    when_empty = _("Import forecast rain for your gauges, or have a program send it.")
    list_display = ("gauge", "issued_at", "ends_at", "total", "standing")
    list_select_related = ("gauge",)
    list_before_template = "monitoring/_about_forecasts.html"
    search_fields = ("gauge__code",)
    ordering = ("-issued_at", "-pk")
    fields = list_display
    actions_list = ("import_file",)
    import_file = import_button(FORECASTS)
    actions_detail = ("withdraw",)
    offered_while = {"withdraw": lambda forecast: not forecast.withdrawn}

    def get_queryset(self, request: HttpRequest) -> QuerySet[RainForecast]:
        return super().get_queryset(request).annotate(is_in_use=Q(pk__in=forecasts.in_use()))

    def has_withdraw_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", RainForecast)

    @action(description=_("Withdraw"), permissions=["withdraw"])
    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        forecast = self.visible_object(request, object_id)

        def act() -> HttpResponse:
            forecasts.withdraw(forecast, user_of(request))
            return self.back_to_list(request, _("Withdrawn"))

        return self.ask(request, _("Withdraw"), act, explanation=_("The forecast before it comes back into use."))

    @admin.display(description=_("forecast up to"))
    def ends_at(self, forecast: RainForecast) -> object:
        return forecast.ends_at

    @admin.display(description=_("rain (mm)"))
    def total(self, forecast: RainForecast) -> float:
        return forecast.total

    @admin.display(description=_("status"))
    def standing(self, forecast: RainForecast) -> Words:
        if not forecast.is_in_use:  # type: ignore[attr-defined]
            return _("Withdrawn") if forecast.withdrawn else _("Replaced by a newer forecast")
        return _("Stale forecast") if forecast.is_stale else _("In use")
