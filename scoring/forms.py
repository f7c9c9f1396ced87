from dataclasses import replace

import orjson
from django import forms
from django.db.models import QuerySet
from django.forms.renderers import BaseRenderer
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from scoring.engine.learning.catalogue import TRAINABLE, USABLE
from scoring.section_labels import in_words
from scoring.services import flags
from scoring.services.sections import checked_joints, checked_section
from scoring.services.training import wording
from scoring.verdicts.state import JointSurveyFacts
from slopeasset.common.forms import date_field
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Context, Words
from slopes import quantities
from slopes.models import CrossSection, JointSurvey, RuleSet, Slope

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

    template = "scoring/sections/editor.html"
    context: Context = {}  # what else the page gives its template

    class Media:
        css = {"all": ("scoring/sections.css",)}
        js = ("scoring/fragments.js", "scoring/section_editor.js")

    def render(
        self, name: str, value: object, attrs: Context | None = None, renderer: BaseRenderer | None = None
    ) -> SafeString:
        return render_to_string(self.template, {**self.context, "textarea": super().render(name, value, attrs)})


class JointsEditor(SectionEditor):
    template = "scoring/joints/editor.html"


class GeometryEditor(SectionEditor):
    class Media:
        js = ("scoring/section_editor.js", "scoring/section_tools.js", "scoring/section_points.js")


class EditorField(forms.CharField):
    """The JSON that an editor's tables write. A refusal names the value at fault as the tables do."""

    def __init__(self, label: Words) -> None:
        # The script would be stopped by `required` on a text area that is folded away.
        super().__init__(label=label, max_length=LONGEST_GEOMETRY, required=False)

    def prepare_value(self, value: object) -> str | None:
        return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()

    def checked(self, data: object) -> object:
        raise NotImplementedError

    def clean(self, value: object) -> object:
        try:
            data = orjson.loads(super().clean(value) or "{}")
        except orjson.JSONDecodeError as error:
            raise forms.ValidationError(_("This is not JSON: %(reason)s"), params={"reason": error}) from error
        try:
            return self.checked(data)
        except forms.ValidationError as refusal:
            if refusal.params and (path := refusal.params.get("where")):
                refusal.params = {**refusal.params, "where": in_words(path), "path": path}
            raise


class GeometryField(EditorField):
    widget = GeometryEditor

    def __init__(self) -> None:
        super().__init__(_("geometry"))

    def checked(self, data: object) -> object:
        return checked_section(data).to_dict()


class JointsField(EditorField):
    """The editor keeps its list under the key `joints`."""

    widget = JointsEditor

    def __init__(self) -> None:
        super().__init__(_("joint sets"))

    def prepare_value(self, value: object) -> str | None:
        return super().prepare_value({"joints": value} if isinstance(value, list) else value)

    def checked(self, data: object) -> object:
        return checked_joints(data.get("joints", []) if isinstance(data, dict) else data)


class JointSurveyForm(forms.ModelForm):
    joints = JointsField()

    class Meta:
        model = JointSurvey
        fields = ("slope", "face_direction", "joints", "retired")


class JointsPreviewForm(forms.Form):
    face_direction = forms.FloatField(validators=[quantities.FACE_DIRECTION.validate])
    joints = JointsField()

    def __init__(self, data: QueryDict, slopes: QuerySet[Slope]) -> None:
        super().__init__(data)
        self.fields["slope"] = forms.ModelChoiceField(slopes)

    @property
    def survey(self) -> JointSurveyFacts:
        return {"face_direction": self.cleaned_data["face_direction"], "joints": self.cleaned_data["joints"]}


class SectionForm(forms.ModelForm):
    geometry = GeometryField()

    class Meta:
        model = CrossSection
        fields = ("slope", "geometry", "includes_supports", "retired")


class WhatIfForm(forms.Form):
    """Every field is optional: a blank one leaves the slope as it is."""

    def __init__(self, data: QueryDict | None = None, *, stored: bool, slope: Slope) -> None:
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


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"), max_length=flags.LONGEST_REASON, widget=UnfoldAdminTextareaWidget({"rows": 4})
    )


class DeferralForm(ReasonForm):
    field_order = ["until"]
    until = date_field(_("Defer until"))


class DraftForm(forms.Form):
    name = forms.CharField(label=_("Name of the new version"), max_length=100, widget=UnfoldAdminTextInputWidget)


def method_choices() -> list[tuple[Words, list[tuple[str, str]]]]:
    titles = [(name, wording.worded(method.title)) for name, method in TRAINABLE.items()]
    return [
        (_("May be put in use"), [(name, title) for name, title in titles if name in USABLE.values()]),
        (_("For comparison"), [(name, title) for name, title in titles if name not in USABLE.values()]),
    ]


class TrainingForm(forms.Form):
    method = forms.ChoiceField(label=_("Method"), choices=method_choices, widget=UnfoldAdminSelectWidget)


class BacktestForm(forms.Form):
    as_of = date_field(label=_("The list as of"))
    years = forms.IntegerField(
        label=_("Years of failures to count"),
        required=False,
        help_text=_("When blank, every failure until today counts."),
        widget=UnfoldAdminIntegerFieldWidget,
    )
    draft = forms.ModelChoiceField(
        RuleSet.objects.order_by("-pk"),
        label=_("Another rule set to compare"),
        required=False,
        help_text=_("Such as a draft, before you put it in use."),
        widget=UnfoldAdminSelectWidget,
    )
