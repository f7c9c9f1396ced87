from dataclasses import replace
from typing import Any

import orjson
from django import forms
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from scoring.services.sections import checked_section
from slopeasset.common.quantities import Quantity
from slopes import quantities
from slopes.models import CrossSection

LONGEST_GEOMETRY = 200_000
WATER_LEVEL = Quantity("water_level", _("water level above the toe"), "m", -1000, 4000)
REGISTER_CHANGES = (*quantities.SIX_PARAMETERS, quantities.KH, quantities.FIRM_BASE_DEPTH, WATER_LEVEL)
SECTION_CHANGES = (
    replace(quantities.SLOPE_ANGLE, label=_("cut back to")),
    replace(quantities.HEIGHT, label=_("unload to a height of")),
    Quantity("anchor_force", _("added anchor force"), "kN/m", 0, 1_000_000),
    replace(quantities.RU, label=_("ru in every layer, with no water table")),
    quantities.KH,
    WATER_LEVEL,
)


class SectionEditor(forms.Textarea):
    """Tables beside a drawing. Their script keeps the section in this one text area, as JSON."""

    class Media:
        css = {"all": ("scoring/sections.css",)}
        js = ("scoring/fragments.js", "scoring/section_editor.js")

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        return render_to_string("scoring/sections/editor.html", {"textarea": super().render(name, value, attrs)})


class GeometryField(forms.CharField):
    widget = SectionEditor

    def __init__(self) -> None:
        # The script would be stopped by `required` on a text area that is folded away.
        super().__init__(label="", max_length=LONGEST_GEOMETRY, required=False)

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            data = orjson.loads(super().clean(value) or "{}")
        except orjson.JSONDecodeError as error:
            raise forms.ValidationError(_("This is not JSON: %(reason)s"), params={"reason": error}) from error
        return checked_section(data).to_dict()


class SectionForm(forms.ModelForm):
    geometry = GeometryField()

    class Meta:
        model = CrossSection
        fields = ("slope", "geometry", "includes_supports", "retired")


class WhatIfForm(forms.Form):
    """Every field is optional: a blank one leaves the slope as it is."""

    def __init__(self, data: Any = None, *, stored: bool, slope: Any) -> None:
        super().__init__(data, auto_id="what_if_%s")
        for quantity in SECTION_CHANGES if stored else REGISTER_CHANGES:
            present = None if stored else getattr(slope, quantity.name, None)
            self.fields[quantity.name] = forms.FloatField(
                label=quantity.title,
                required=False,
                min_value=quantity.low,
                max_value=quantity.high,
                initial=present,
            )

    @property
    def changes(self) -> dict[str, float]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None}
