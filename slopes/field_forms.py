"""The inputs of custom fields: on the slope form, and as filters. The API checks its values with the same ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold import widgets

from slopeasset.common.forms import date_field
from slopeasset.common.types import Values
from slopeasset.tabular.options import FieldType
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.values.kept import LONGEST_KEPT_TEXT
from slopes.models import CustomField, Slope
from slopes.models.custom_fields import LARGEST_NUMBER, indexed_number, indexed_text
from slopes.services.search import Condition

PREFIX = "cf_"
RANGE_ENDS = ("__gte", "__lte")


class Lines(forms.CharField):
    """A browser sends line ends in its own way, which must not count as an edit."""

    def to_python(self, value: str | None) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def input_of(field: CustomField, label: str = "", blank: str = "–", **options: Any) -> forms.Field:
    label, options["required"] = label or capfirst(field.title), False
    if field.type == FieldType.NUMBER:
        number = widgets.UnfoldAdminDecimalFieldWidget({"step": "any"})
        return forms.FloatField(
            label=label, min_value=-LARGEST_NUMBER, max_value=LARGEST_NUMBER, widget=number, **options
        )
    if field.type == FieldType.DATE:
        return date_field(label, **options)
    if choices := field.options:
        select = widgets.UnfoldAdminSelectWidget
        return forms.ChoiceField(label=label, choices=[("", blank), *choices.items()], widget=select, **options)
    has_lines = "\n" in options.get("initial", "")
    box = widgets.UnfoldAdminTextareaWidget if has_lines else widgets.UnfoldAdminTextInputWidget
    return Lines(label=label, max_length=LONGEST_KEPT_TEXT, widget=box, **options)


def slope_inputs(fields: Iterable[CustomField], slope: Slope) -> dict[str, forms.Field]:
    inputs = {}
    for field in fields:
        value, misfit = field.kept_by(slope)
        initial = value if field.is_ordered else cell_text(value).replace("\r\n", "\n")
        inputs[PREFIX + field.name] = one = input_of(field, initial=initial)
        if misfit:
            # Django shows a help text as HTML.
            message = _("It holds “{text}”, which does not fit. That stays until you give a value.")
            one.help_text = format_html(message, text=misfit[:200])
    return inputs


def filter_inputs(fields: Iterable[CustomField]) -> dict[str, forms.Field]:
    inputs = {}
    for field in fields:
        name, title = PREFIX + field.name, {"field": capfirst(field.title)}
        inputs[name] = input_of(field, blank=_("Any"))
        if field.is_ordered:
            inputs[name].widget = forms.HiddenInput()  # for the API. People choose a range.
            inputs[f"{name}__gte"] = input_of(field, _("%(field)s from") % title)
            inputs[f"{name}__lte"] = input_of(field, _("%(field)s to") % title)
        elif not field.options:
            inputs[name].widget.attrs["placeholder"] = _("The whole text")
    return inputs


def conditions_of(fields: Iterable[CustomField], chosen: Values) -> list[Condition]:
    """What the checked values of `filter_inputs` ask for."""
    conditions = []
    for field in fields:
        given = {end: chosen.get(f"{PREFIX}{field.name}{end}") for end in ("", *RANGE_ENDS)}
        lookups: dict[str, str | float] = {}
        for end, value in given.items():
            if value is not None and field.is_ordered:
                lookups[f"number{end}"] = indexed_number(value)
            elif value:
                lookups["text"] = indexed_text(value)
        if lookups:
            conditions.append(Condition(field, lookups))
    return conditions


class FieldFilterForm(forms.Form):
    def __init__(self, query: Mapping[str, object], custom_fields: Sequence[CustomField]) -> None:
        super().__init__(query)
        self.custom_fields = custom_fields
        self.fields.update(filter_inputs(custom_fields))

    def conditions(self) -> list[Condition]:
        return conditions_of(self.custom_fields, self.cleaned_data)
