from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminNullBooleanSelectWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Values
from slopeasset.tabular.edits import Fields
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.values.chainage import read_point, written_point
from slopes import quantities
from slopes.field_forms import PREFIX
from slopes.models import CustomField, District, Failure, Slope
from slopes.services.failures import SEVERITY
from slopes.services.register import check_retiring, duplicate_warning, needs_district
from slopes.services.stretches import check_stretch


class ChainageField(forms.Field):
    """Shows K12+300, and takes that or metres."""

    def __init__(self, quantity: Quantity = quantities.CHAINAGE_START, **options: Any) -> None:
        self.quantity = quantity
        widget = UnfoldAdminTextInputWidget({"placeholder": "K12+300"})
        super().__init__(**{"label": capfirst(quantity.label), "required": False, "widget": widget} | options)

    def prepare_value(self, value: float | str | None) -> str | None:
        return written_point(value) if isinstance(value, int | float) else value

    def to_python(self, value: float | str | None) -> float | None:
        return read_point(value, self.quantity) if isinstance(value, str) else value

    def has_changed(self, initial: float | str | None, data: float | str | None) -> bool:
        try:
            return self.to_python(self.prepare_value(initial)) != self.to_python(data)
        except ValidationError:
            return True


class SlopeForm(forms.ModelForm):
    # The admin sets these, and adds an input for each custom field.
    user: User
    custom_fields: list[CustomField]

    chainage_start = ChainageField(quantities.CHAINAGE_START)
    chainage_end = ChainageField(quantities.CHAINAGE_END)
    # It stays hidden until there is a warning to overrule.
    allow_duplicate = forms.BooleanField(
        label=_("This is a different slope: save it anyway"), required=False, widget=forms.HiddenInput
    )

    def visible_fields(self) -> list[forms.BoundField]:
        """The check for a colleague's edits watches these, and would take the box's coming and going for one."""
        return [field for field in super().visible_fields() if field.name != "allow_duplicate"]

    def slope_values(self) -> Values:
        """For `save_slope`. A custom field that was left alone keeps its text, which may not fit it."""
        given = self.cleaned_data
        changed = (field for field in self.custom_fields if PREFIX + field.name in self.changed_data)
        custom = {field.header: cell_text(given[PREFIX + field.name]) for field in changed}
        return {name: value for name, value in given.items() if not name.startswith(PREFIX)} | {"custom_fields": custom}

    def clean(self) -> None:
        super().clean()
        _warn_of_duplicate(self, self.instance, self.cleaned_data, self.user)
        check_retiring(self.instance.pk, self.cleaned_data)


class StretchForm(forms.ModelForm):
    user: User  # set by the admin

    chainage_start = ChainageField(quantities.CHAINAGE_START, help_text=_("When blank, the start of the route."))
    chainage_end = ChainageField(quantities.CHAINAGE_END, help_text=_("When blank, the end of the route."))

    def _post_clean(self) -> None:
        # After the model's own checks, so that a mistake which both would find is told once.
        super()._post_clean()  # type: ignore[misc]
        try:
            if not self.errors:
                check_stretch(self.instance.pk, self.cleaned_data, self.user)
        except ValidationError as refusal:
            self.add_error(None, refusal)


class FailureForm(forms.ModelForm):
    chainage = ChainageField(quantities.CHAINAGE)


class SeverityForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in SEVERITY:
            field = getattr(Failure, name).field
            widget = UnfoldAdminNullBooleanSelectWidget if name == "reached_road" else UnfoldAdminDecimalFieldWidget
            self.fields[name] = field.formfield(widget=widget, validators=field.validators, show_hidden_initial=True)


class AttachForm(forms.Form):
    slope = forms.CharField(label=_("The slope's code"), max_length=100, widget=UnfoldAdminTextInputWidget)

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.user = user

    def clean_slope(self) -> Slope:
        if slope := visible(Slope.objects.filter(code=self.cleaned_data["slope"]), self.user).first():
            return slope
        raise ValidationError(_("No slope in your districts has this code."))


class NewSlopeForm(forms.Form):
    """For a slope whose place is suggested by its failures."""

    code = forms.CharField(label=_("Code"), max_length=100, widget=UnfoldAdminTextInputWidget)
    allow_duplicate = forms.BooleanField(
        label=_("This is a different slope: save it anyway"), required=False, widget=forms.HiddenInput
    )

    def __init__(self, data: QueryDict | None, user: User, suggested: Fields) -> None:
        super().__init__(data, initial=suggested)
        self.user, self.suggested = user, suggested
        self.fields["district"] = forms.ModelChoiceField(
            visible(District.objects.all(), user),
            label=_("District"),
            required=needs_district(user),
            widget=UnfoldAdminSelectWidget,
        )

    def clean(self) -> None:
        _warn_of_duplicate(self, Slope(), self.suggested | self.cleaned_data, self.user)


def _warn_of_duplicate(form: forms.BaseForm, slope: Slope, given: Fields, user: User) -> None:
    if "code" in form.cleaned_data and (warning := duplicate_warning(slope, given, user)):
        form.fields["allow_duplicate"].widget = UnfoldBooleanWidget()
        if not form.cleaned_data.get("allow_duplicate"):
            form.add_error("code", warning)
