from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join
from django.utils.text import smart_split
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import RelatedDropdownFilter

from slopeasset.accounts.access import ENGINEERS, user_of
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Json, Words
from slopeasset.tabular.buttons import import_button
from slopes.admin.custom_fields import FieldsFilter, SlopeList
from slopes.field_forms import PREFIX, slope_inputs
from slopes.forms import SlopeForm
from slopes.models import CustomField, Route, Slope
from slopes.samples import SAMPLE_LEDGER
from slopes.services.register import needs_district, save_slope
from slopes.services.search import mentions
from slopes.tables import SLOPES, SLOPES_EXPORT


@admin.register(Route)
class RouteAdmin(ScopedAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 70, "route"),)
    when_empty = _("Add a road, railway or waterway, or import a ledger that has a route column.")
    search_fields = ("name",)


@admin.register(Slope)
class SlopeAdmin(ScopedAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 10, "landscape", daily_for=ENGINEERS, daily_for_administrators=True),)
    when_empty = _("Import your ledger, or add slopes one by one. Each is scored as soon as it is stored.")
    list_display = ("code", "name", "district", "where", "material", "height", "slope_angle", "standing", "page_link")
    list_select_related = ("district", "route")
    list_filter = (DistrictFilter, ("route", RelatedDropdownFilter), "slope_type", "material", "retired", FieldsFilter)
    search_fields = ("code", "name")
    actions = SLOPES_EXPORT.actions()
    actions_list = ("import_file",)
    import_file = import_button(SLOPES)
    ordering = ("code",)
    form = SlopeForm
    autocomplete_fields = ("route",)
    change_form_before_template = "slopes/_section_notice.html"
    readonly_fields = ("custom_values", "other_columns", "interpreted")
    fieldsets = (
        (
            _("Where"),
            {
                "fields": (
                    ("code", "name"),
                    "allow_duplicate",
                    ("district", "route"),
                    ("chainage_start", "chainage_end"),
                    "side",
                    ("longitude", "latitude"),
                )
            },
        ),
        (
            _("Kind"),
            {
                "fields": (
                    ("slope_type", "material"),
                    ("length", "temporary"),
                    ("safety_class", "consequence"),
                    ("prior_likelihood", "prior_rated_on"),
                )
            },
        ),
        (
            _("The six parameters"),
            {
                "description": _("Leave blank what is not known. The slope is then listed as needing assessment."),
                "fields": (("height", "slope_angle"), ("unit_weight", "cohesion"), ("friction_angle", "ru")),
            },
        ),
        (
            _("Protection works"),
            {"fields": (("drains", "surface"), ("wall", "anchors"), ("datum_reset_on", "stabilised_on"))},
        ),
        (_("Benches"), {"classes": ["collapse"], "fields": (("benches", "berm_width"),)}),
        (
            _("In a storm"),
            {
                "classes": ["collapse"],
                "fields": (("storm_ru", "saturated_unit_weight"), ("saturated_cohesion", "saturated_friction_angle")),
            },
        ),
        (_("Earthquake and firm base"), {"classes": ["collapse"], "fields": (("kh", "firm_base_depth"),)}),
        (
            _("Expansive soil"),
            {
                "classes": ["collapse"],
                "fields": (
                    ("free_swell", "weathered_depth"),
                    ("softened_cohesion", "softened_friction_angle"),
                ),
            },
        ),
        (
            _("Scatter of the parameters"),
            {
                "classes": ["collapse"],
                "fields": (("unit_weight_sd", "cohesion_sd"), ("friction_angle_sd", "ru_sd")),
            },
        ),
        (_("Record"), {"classes": ["collapse"], "fields": ("retired", "other_columns", "interpreted")}),
    )

    def get_urls(self) -> list[URLPattern]:
        sample = path("sample/", self.admin_site.admin_view(download_sample), name="slopes_sample_ledger")
        return [sample, *super().get_urls()]

    def get_form(
        self, request: HttpRequest, obj: Slope | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        fields = CustomField.in_use()
        given = {"user": user_of(request), "custom_fields": fields}
        kwargs["form"] = type(self.form.__name__, (self.form,), given | slope_inputs(fields, obj or Slope()))
        return super().get_form(request, obj, change, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Slope | None = None) -> list:
        ours = list(super().get_fieldsets(request, obj))
        names = [PREFIX + field.name for field in CustomField.in_use()]
        if not names:
            return ours
        rows = [tuple(names[start : start + 2]) for start in range(0, len(names), 2)]
        is_editable = obj is None or self.has_change_permission(request, obj)
        first_folded = next(place for place, (_title, options) in enumerate(ours) if "classes" in options)
        ours.insert(first_folded, (_("Custom fields"), {"fields": rows if is_editable else ["custom_values"]}))
        return ours

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[SlopeList]:
        return SlopeList

    def get_search_results(
        self, request: HttpRequest, queryset: models.QuerySet[Slope], search_term: str
    ) -> tuple[models.QuerySet[Slope], bool]:
        words = (word.strip('"') for word in smart_split(search_term))
        return queryset.filter(*map(mentions, words)), False

    def formfield_for_foreignkey(
        self, db_field: models.ForeignKey, request: HttpRequest, **kwargs: Any
    ) -> forms.ModelChoiceField | None:
        if db_field.name == "district":
            kwargs["required"] = needs_district(user_of(request))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Slope, form: SlopeForm, change: bool) -> None:
        obj.pk = save_slope(obj.pk, form.slope_values(), user_of(request)).pk

    def response_post_save_add(self, request: HttpRequest, obj: Slope) -> HttpResponse:
        return redirect(obj)

    response_post_save_change = response_post_save_add

    @admin.display(description=_("status"))
    def standing(self, slope: Slope) -> Words:
        return _("Retired") if slope.retired else _("In use")

    @admin.display(description="")
    def page_link(self, slope: Slope) -> str:
        return format_html('<a class="link" href="{}">{}</a>', slope.get_absolute_url(), _("Slope page"))

    @admin.display(description=_("place"))
    def where(self, slope: Slope) -> str:
        return slope.place

    @admin.display(description=_("other columns"))
    def other_columns(self, slope: Slope) -> str:
        shown = {field.header for field in CustomField.in_use()}
        return _pairs({header: text for header, text in slope.extra.items() if header not in shown})

    @admin.display(description=_("custom fields"))
    def custom_values(self, slope: Slope) -> str:
        return _pairs({field.title: field.in_words(slope) or "–" for field in CustomField.in_use()})

    @admin.display(description=_("original text of interpreted values"))
    def interpreted(self, slope: Slope) -> str:
        return _pairs(slope.original_text)


def download_sample(request: HttpRequest) -> FileResponse:
    return FileResponse(SAMPLE_LEDGER.open("rb"), as_attachment=True, filename="sample-ledger.csv")


def _pairs(values: dict[str, Json]) -> str:
    return format_html_join("", "<p><b>{}</b>: {}</p>", values.items()) or "–"
