from datetime import datetime

from django import forms
from django.contrib import admin
from django.db.models import Field, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from monitoring.admin.files import FilePages
from monitoring.admin.readings import ReadingPages
from monitoring.admin.replay import ReplayPage
from monitoring.choices import Kind
from monitoring.engine import DAY
from monitoring.engine.rain import SLACK, resolves
from monitoring.models import Alarm, Gauge, Instrument, OwnGauge
from monitoring.services.charts import chart_of
from monitoring.services.depths import with_condition
from monitoring.services.gauges import slopes_served
from monitoring.services.imports.memory import in_words
from monitoring.services.triggers import Triggers, as_trigger
from monitoring.tables import INSTRUMENTS, READINGS
from monitoring.templatetags.monitoring_panel import CHART_DAYS
from slopeasset.accounts.access import may, user_of, visible
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words
from slopeasset.tabular.buttons import import_button

REPORTING = (_("Reporting"), {"fields": (("interval", "silent_after"), "retired")})


class ConditionFilter(admin.SimpleListFilter):
    title = _("condition")
    parameter_name = "condition"
    conditions = {
        "alarm": (_("In alarm"), Q(in_alarm=True)),
        "warning": (_("Warning"), Q(state__warned_at__isnull=False)),
        "accelerating": (_("Accelerating"), Q(state__accelerating=True)),
        "silent": (_("Silent"), Q(state__silent=True)),
    }

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [(name, label) for name, (label, _condition) in self.conditions.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        _label, condition = self.conditions.get(self.value() or "", ("", Q()))
        return queryset.filter(condition)


class BaseInstrumentAdmin(FilePages, ReadingPages):
    search_fields: tuple[str, ...] = ("code", "name", "slope__code")
    autocomplete_fields = ("slope",)
    ordering = ("code",)
    view_on_site = False
    actions_list = ("import_file", "import_readings")
    import_file = import_button(INSTRUMENTS)
    change_form_before_template = "monitoring/instrument.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_condition(super().get_queryset(request).select_related("slope"))

    def render_change_form(self, request: HttpRequest, context: Context, **kwargs: object) -> HttpResponse:
        if isinstance(instrument := context["original"], Instrument):
            own_or_of_depths = Q(instrument=instrument) | Q(instrument__borehole=instrument)
            context["alarms"] = visible(
                Alarm.objects.filter(own_or_of_depths, cleared_at=None), request.user
            ).select_related("instrument")
            context["file_choices"] = list(in_words(instrument.file_choices))
            if instrument.is_kept_by(user_of(request)):
                context["file_pages"] = {name: instrument.page_url(name) for name in ("file_choices", "forget_files")}
            context["may_clear"] = may(request.user, "change", Alarm)
        return super().render_change_form(request, context, **kwargs)

    @action(description=_("Import readings"), permissions=["add"], icon="upload_file")
    def import_readings(self, request: HttpRequest) -> HttpResponse:
        return redirect(f"{reverse('admin:slopeasset_import_add')}?table={READINGS.name}")

    @admin.display(description=_("condition"))
    def condition(self, instrument: Instrument) -> str:
        return render_to_string("monitoring/_condition.html", {"instrument": instrument})

    @admin.display(description=_("last reading"), ordering="state__read_at")
    def read_at(self, instrument: Instrument) -> datetime | None:
        return instrument.state.read_at


@admin.register(Instrument)
class InstrumentAdmin(ReplayPage, BaseInstrumentAdmin):
    menu = (MenuItem(MenuGroup.MONITORING, 30, "sensors"),)
    when_empty = _("Add or import the instruments that measure movement, cracks or water on your slopes.")
    list_display = ("code", "kind", "slope", "condition", "value", "velocity", "read_at")
    list_filter = (DistrictFilter, ConditionFilter, "kind", "retired")
    fieldsets = (
        (_("Where"), {"fields": (("code", "name"), ("kind", "slope"), ("longitude", "latitude"))}),
        (_("Levels"), {"fields": (("warning", "alarm"), ("rate_warning", "rate_alarm"), "datum")}),
        REPORTING,
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).exclude(kind=Kind.RAIN)

    def formfield_for_choice_field(self, db_field: Field, request: HttpRequest, **kwargs: object) -> forms.Field:
        kwargs["choices"] = [(kind.value, kind.label) for kind in Kind if kind != Kind.RAIN]
        return super().formfield_for_choice_field(db_field, request, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        chart = path("<int:pk>/chart/", self.admin_site.admin_view(self.chart), name="monitoring_instrument_chart")
        return [chart, *super().get_urls()]

    def chart(self, request: HttpRequest, pk: int) -> HttpResponse:
        """The points of one instrument's chart, or one gauge's."""
        seen = visible(Instrument.objects.select_related("state"), request.user)
        days, gauge_code = request.GET.get("days", ""), request.GET.get("gauge", "")
        if days not in CHART_DAYS or not gauge_code.isprintable():
            raise Http404
        gauge = get_object_or_404(seen, code=gauge_code, kind=Kind.RAIN) if gauge_code else None
        return JsonResponse(chart_of(get_object_or_404(seen, pk=pk), gauge, int(days) if days else None))

    @admin.display(description=_("value"), ordering="state__value")
    def value(self, instrument: Instrument) -> str | None:
        return None if instrument.state.value is None else f"{instrument.state.value:.2f} {instrument.unit}"

    @admin.display(description=_("change in a day"), ordering="state__velocity")
    def velocity(self, instrument: Instrument) -> str:
        return render_to_string("monitoring/_velocity.html", {"instrument": instrument})


@admin.register(Gauge)
class GaugeAdmin(BaseInstrumentAdmin):
    menu = (MenuItem(MenuGroup.MONITORING, 40, "water_drop"),)
    when_empty = _("Add a rain gauge and send its readings, so that heavy rain calls visits.")
    list_display = ("code", "name", "condition", "last_day", "read_at")
    list_filter = (ConditionFilter, "retired")
    search_fields = ("code", "name")
    fieldsets = (
        (_("Where"), {"fields": (("code", "name"), ("longitude", "latitude"), ("reach", "district"), "slope")}),
        REPORTING,
        (_("Levels"), {"classes": ["collapse"], "fields": (("warning", "alarm"),)}),
    )

    def has_change_permission(self, request: HttpRequest, obj: Gauge | None = None) -> bool:
        return obj is not None and obj.is_kept_by(user_of(request))

    def get_fieldsets(self, request: HttpRequest, obj: Gauge | None = None) -> tuple:
        if obj is None or self.has_change_permission(request, obj):
            return self.fieldsets
        # Its slope may be in another district.
        return ((_("Where"), {"fields": (("code", "name"), ("longitude", "latitude"), "reach")}), REPORTING)

    def save_model(self, request: HttpRequest, obj: Gauge, form: forms.ModelForm, change: bool) -> None:
        obj.district_id = obj.district_id or Instrument.keeper_for(user_of(request))
        super().save_model(request, obj, form, change)

    def render_change_form(self, request: HttpRequest, context: Context, **kwargs: object) -> HttpResponse:
        if isinstance(gauge := context["original"], Gauge):
            in_force = Triggers().rows(gauge.pk)
            context["triggers"] = [row for row in in_force if resolves(as_trigger(row), gauge.state.interval)]
            context["served"] = visible(slopes_served(gauge), request.user).count()
        return super().render_change_form(request, context, **kwargs)

    @admin.display(description=_("rain in 24 hours (mm)"), ordering="state__value")
    def last_day(self, gauge: Gauge) -> str | None:
        return None if gauge.state.value is None or gauge.state.interval > SLACK * DAY else f"{gauge.state.value:.1f}"


@admin.register(OwnGauge)
class OwnGaugeAdmin(ScopedAdmin):
    """Reached from the slope's page."""

    when_empty = _("A slope uses every rain gauge within reach, unless you name one on its page.")
    list_display = ("slope", "gauge")
    list_select_related = ("slope", "gauge")
    autocomplete_fields = ("slope", "gauge")
    search_fields = ("slope__code", "gauge__code")

    def get_readonly_fields(self, request: HttpRequest, obj: OwnGauge | None = None) -> tuple[str, ...]:
        return ("slope",) if obj else ()

    def response_post_save_add(self, request: HttpRequest, obj: OwnGauge) -> HttpResponse:
        return redirect(obj.slope)

    response_post_save_change = response_post_save_add
