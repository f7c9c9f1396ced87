from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import RelatedDropdownFilter

from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopeasset.tabular.buttons import import_button
from slopes import quantities
from slopes.forms import StretchForm
from slopes.models import Stretch
from slopes.services.stretches import OVERLAP, gauge_codes, overlapping, save_stretch
from slopes.stretch_table import STRETCHES, STRETCHES_EXPORT


@admin.register(Stretch)
class StretchAdmin(ScopedAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 75, "add_road"),)
    when_empty = _("Add or import lengths of road, each with its class, traffic and detour.")
    list_display = ("where", "road_class", "traffic", "usual_speed", "detour", "rain_gauge", "standing")
    list_select_related = ("route",)
    list_filter = (("route", RelatedDropdownFilter), "road_class", "retired")
    list_before_template = "slopes/_about_stretches.html"
    search_fields = ("route__name", "gauge")
    ordering = ("retired", "route__name", "chainage_start")
    actions = STRETCHES_EXPORT.actions()
    actions_list = ("import_file",)
    import_file = import_button(STRETCHES)
    form = StretchForm
    autocomplete_fields = ("route",)
    fields = (
        "route",
        ("chainage_start", "chainage_end"),
        ("road_class", "aadt"),
        ("speed", "detour_km"),
        "gauge",
        "retired",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Stretch]:
        return super().get_queryset(request).annotate(gauge_is_known=Q(gauge__in=gauge_codes() | {""}))

    def get_form(
        self, request: HttpRequest, obj: Stretch | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (form,), {"user": user_of(request)})

    def save_model(self, request: HttpRequest, obj: Stretch, form: forms.ModelForm, change: bool) -> None:
        obj.pk = save_stretch(obj.pk, form.cleaned_data, user_of(request)).pk
        for other in overlapping(obj)[:5]:
            messages.warning(request, str(OVERLAP) % {"one": obj, "other": other})

    @admin.display(description=_("stretch"))
    def where(self, stretch: Stretch) -> str:
        return str(stretch)

    @admin.display(description=quantities.AADT.title, ordering="aadt")
    def traffic(self, stretch: Stretch) -> str | None:
        return _number(stretch.aadt)

    @admin.display(description=quantities.SPEED.title, ordering="speed")
    def usual_speed(self, stretch: Stretch) -> str | None:
        return _number(stretch.speed)

    @admin.display(description=quantities.DETOUR.title, ordering="detour_km")
    def detour(self, stretch: Stretch) -> str | None:
        return _number(stretch.detour_km)

    @admin.display(description=_("rain gauge"), ordering="gauge")
    def rain_gauge(self, stretch: Stretch) -> str:
        if stretch.gauge_is_known:  # type: ignore[attr-defined]
            return stretch.gauge
        return format_html('{} <span class="badge level-4">{}</span>', stretch.gauge, _("No longer in use"))

    @admin.display(description=_("status"))
    def standing(self, stretch: Stretch) -> Words:
        return _("Retired") if stretch.retired else _("In use")


def _number(value: float | None) -> str | None:
    return None if value is None else f"{value:,.10g}"
