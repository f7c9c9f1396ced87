from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from slopeasset.accounts.models import User
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.values.chainage import read_point, written_point
from slopes import quantities
from slopes.services.register import duplicate_warning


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
    user: User  # set by the admin

    chainage_start = ChainageField(quantities.CHAINAGE_START)
    chainage_end = ChainageField(quantities.CHAINAGE_END)
    # It stays hidden until there is a warning to overrule.
    allow_duplicate = forms.BooleanField(
        label=_("This is a different slope: save it anyway"), required=False, widget=forms.HiddenInput
    )

    def visible_fields(self) -> list[forms.BoundField]:
        """The check for a colleague's edits watches these, and would take the box's coming and going for one."""
        return [field for field in super().visible_fields() if field.name != "allow_duplicate"]

    def clean(self) -> None:
        super().clean()
        if "code" in self.cleaned_data and (warning := duplicate_warning(self.instance, self.cleaned_data, self.user)):
            self.fields["allow_duplicate"].widget = UnfoldBooleanWidget()
            if not self.cleaned_data.get("allow_duplicate"):
                self.add_error("code", warning)
