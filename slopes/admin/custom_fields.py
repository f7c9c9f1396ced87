"""The pages of custom fields, and their filter on the list of slopes."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.views import ChangeList as UnfoldChangeList
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Values
from slopeasset.tabular.values.kept import OwnChoice
from slopes.field_forms import FieldFilterForm
from slopes.models import CustomField, Slope
from slopes.services.custom_fields import complete, kept_headers, misfits, save_field
from slopes.services.search import through_index

MISFITS_SHOWN = 100


class ChoicesField(forms.Field):
    widget = UnfoldAdminTextareaWidget({"rows": 5})

    def prepare_value(self, value: list[str] | str | None) -> str | None:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: str | None) -> list[str]:
        line = forms.CharField(max_length=OwnChoice.longest)
        return [line.clean(text) for text in (value or "").splitlines() if text.strip()]


class CustomFieldForm(forms.ModelForm):
    choices = ChoicesField(
        label=_("Choices"),
        required=False,
        help_text=_("Of a choice, one to a line. When blank, they are taken from the values that slopes have."),
    )

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if not self.errors:
            header = given.get("header", self.instance.header)
            named = CustomField(label=given["label"], name=given["name"], header=header)
            complete(named, CustomField.objects.exclude(pk=self.instance.pk))
            given["name"] = named.name
            self.instance.header = named.header


@admin.register(CustomField)
class CustomFieldAdmin(ScopedAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 85, "view_column"),)
    when_empty = _("Add a field for anything else that your agency records about each slope.")
    form = CustomFieldForm
    list_display = ("label", "name", "type", "unit", "in_use")
    list_before_template = "slopes/_about_fields.html"
    change_form_after_template = "slopes/_misfits.html"

    def get_fields(self, request: HttpRequest, obj: CustomField | None = None) -> list:
        return [("label", "name"), "header", ("type", "unit"), "choices", *["retired"] * bool(obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: CustomField | None = None) -> tuple[str, ...]:
        return ("header",) if obj else ()

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        if db_field.name != "header":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        kept = [
            (header, _("%(header)s (slopes: %(count)s)") % {"header": header, "count": count})
            for header, count in kept_headers(user_of(request)).most_common()
        ]
        return forms.ChoiceField(
            label=_("Kept column"),
            choices=[("", _("None: a new field")), *kept],
            required=False,
            help_text=db_field.help_text,
            widget=UnfoldAdminSelectWidget,
        )

    def save_model(self, request: HttpRequest, obj: CustomField, form: forms.ModelForm, change: bool) -> None:
        user = user_of(request)
        if count := misfits(save_field(obj, user), user).count():
            message = _("Slopes whose kept text does not fit “%(field)s”: %(count)s. The field's page lists them.")
            page = reverse("admin:slopes_customfield_change", args=[obj.pk])
            link = format_html('<a class="link" href="{}">{}</a>', page, message % {"field": obj, "count": count})
            messages.warning(request, link)

    def render_change_form(self, request: HttpRequest, context: Values, **options: Any) -> HttpResponse:
        if (record := options.get("obj")) and (field := CustomField.objects.filter(pk=record.pk).first()):
            slopes = misfits(field, user_of(request))
            context["misfits"] = [(slope, field.kept_by(slope).misfit) for slope in slopes[:MISFITS_SHOWN]]
            context["misfit_count"] = slopes.count()
        return super().render_change_form(request, context, **options)

    @admin.display(description=_("In use"), boolean=True)
    def in_use(self, field: CustomField) -> bool:
        return not field.retired


class FieldsFilter(admin.ListFilter):
    title = _("custom fields")
    template = "slopes/_field_filters.html"

    def __init__(
        self, request: HttpRequest, params: dict[str, list[str]], model: type[Slope], model_admin: admin.ModelAdmin
    ) -> None:
        super().__init__(request, params, model, model_admin)
        self.form = FieldFilterForm(request.GET, CustomField.in_use())
        for name in self.form.fields:
            params.pop(name, None)

    def has_output(self) -> bool:
        return bool(self.form.fields)

    def expected_parameters(self) -> list[str | None]:
        return list(self.form.fields)

    def choices(self, changelist: ChangeList) -> Iterator[Any]:
        yield {"form": self.form}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Slope]) -> QuerySet[Slope]:
        if self.form.is_valid():
            return through_index(queryset, self.form.conditions())
        messages.error(request, _("Nothing is shown, because a filter is wrong."))
        return queryset.none()


class SlopeList(UnfoldChangeList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Slope]) -> list:
        """A list that is filtered by a custom field keeps that index's order, unless the user sorts it."""
        if "field_code" in queryset.query.annotations and ORDER_VAR not in self.params:
            return list(queryset.query.order_by)
        return super().get_ordering(request, queryset)
