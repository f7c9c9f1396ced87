from copy import copy

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from monitoring import quantities
from monitoring.models import Instrument
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Values

LONGEST_REASON = 2000
EARLIEST, LATEST = -6 * 10**10, 10**11  # seconds since 1970, well within the calendar


def reason_field() -> forms.CharField:
    return forms.CharField(label=_("Reason"), max_length=LONGEST_REASON, widget=UnfoldAdminTextareaWidget({"rows": 3}))


class ClearingForm(forms.Form):
    note = forms.CharField(label=_("What was found"), max_length=10_000, widget=UnfoldAdminTextareaWidget)


class CorrectionForm(forms.Form):
    value = forms.FloatField(label=_("Right value"), widget=UnfoldAdminDecimalFieldWidget)
    reason = reason_field()


class SpanForm(forms.Form):
    """For withdrawing or restoring one reading, or a run of them."""

    until = forms.DateTimeField(
        label=_("And all later ones up to"),
        required=False,
        help_text=_("Leave it blank for this reading alone."),
        widget=UnfoldAdminTextInputWidget({"type": "datetime-local", "step": 1}),
    )
    reason = reason_field()


def level_field(quantity: Quantity) -> forms.FloatField:
    return forms.FloatField(
        label=quantity.label, required=False, validators=[quantity.validate], widget=UnfoldAdminDecimalFieldWidget
    )


class ReplayForm(forms.Form):
    """Levels to try on past readings."""

    warning = level_field(quantities.WARNING)
    alarm = level_field(quantities.ALARM)
    rate_warning = level_field(quantities.RATE_WARNING)
    rate_alarm = level_field(quantities.RATE_ALARM)
    datum = level_field(quantities.DATUM)

    def __init__(self, data: Values, instrument: Instrument) -> None:
        super().__init__(data)
        self.instrument = instrument
        for name, field in self.fields.items():
            unit = _("%(unit)s a day") % {"unit": instrument.unit} if name.startswith("rate") else instrument.unit
            field.label = f"{capfirst(field.label)} ({unit})"

    def clean(self) -> None:
        self.instrument_as_tried().check_levels()

    def instrument_as_tried(self) -> Instrument:
        """A copy, which is never saved."""
        tried = copy(self.instrument)
        for name in self.fields:
            setattr(tried, name, self.cleaned_data.get(name))
        return tried


class ReadingQueryForm(forms.Form):
    """What the pages of readings take from their address."""

    time = forms.IntegerField(required=False, min_value=EARLIEST, max_value=LATEST)
    until = forms.IntegerField(required=False, min_value=EARLIEST, max_value=LATEST)
    day = forms.DateField(required=False)
    value = forms.FloatField(required=False)
    discarded = forms.BooleanField(required=False)
