from copy import copy

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from monitoring import quantities
from monitoring.models import Instrument
from monitoring.models.instruments import FileChoices
from monitoring.services.imports.memory import choices_for, mapping_in_words
from monitoring.services.imports.rows import reference_level
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Values
from slopeasset.tabular.forms import layout_fields, reading_fields
from slopeasset.tabular.options import NONE
from slopeasset.tabular.values import units
from slopeasset.tabular.values.numbers import unknown_unit
from slopeasset.tabular.values.zones import chosen_zone

LONGEST_REASON = 2000
EARLIEST, LATEST = -6 * 10**10, 10**11  # seconds since 1970, well within the calendar


def reason_field() -> forms.CharField:
    return forms.CharField(label=_("Reason"), max_length=LONGEST_REASON, widget=UnfoldAdminTextareaWidget({"rows": 3}))


class ClearingForm(forms.Form):
    note = forms.CharField(label=_("What was found"), max_length=10_000, widget=UnfoldAdminTextareaWidget)


class SurveyClearingForm(ClearingForm):
    with_other_depths = forms.BooleanField(
        label=_("Also clear the alarms that this survey raised at other depths"),
        required=False,
        widget=UnfoldBooleanWidget,
    )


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


class FileChoicesForm(forms.Form):
    """What an instrument remembers of its files. Its cleaned data is all that it is then to remember."""

    def __init__(self, instrument: Instrument, data: QueryDict | None) -> None:
        super().__init__(data, initial=instrument.file_choices.copy())
        self.instrument, offered = instrument, reading_fields() | layout_fields()
        for name in choices_for(instrument):
            field = self.fields[name] = offered[name]
            if isinstance(field, forms.ChoiceField):
                field.widget = UnfoldAdminSelectWidget(choices=field.widget.choices)
            else:
                field.widget = UnfoldAdminTextInputWidget(field.widget.attrs)
        self.fields["header"] = forms.CharField(
            label=_("Only under the header"),
            required=False,
            max_length=200,
            help_text=_("The unit, and what each value is, hold for this column alone. When blank, for any column."),
            widget=UnfoldAdminTextInputWidget,
        )
        if mapping := " · ".join(mapping_in_words(instrument.file_choices)):
            label = _("Keep reading these columns so: %(columns)s") % {"columns": mapping}
            self.fields["mapping"] = forms.BooleanField(label=label, required=False, widget=UnfoldBooleanWidget)
            self.initial["mapping"] = True

    def clean_zone(self) -> str:
        if zone := self.cleaned_data["zone"]:
            chosen_zone(zone)
        return zone

    def clean_unit(self) -> str:
        unit = self.cleaned_data["unit"]
        if not units.converter(unit, self.instrument.unit):
            raise unknown_unit(unit, self.instrument.unit)
        return unit

    def clean_depth_from(self) -> str:
        if (level := self.cleaned_data["depth_from"]) not in ("", NONE):
            reference_level(level)
        return level

    def clean_mapping(self) -> dict[str, str]:
        return self.instrument.file_choices["mapping"] if self.cleaned_data["mapping"] else {}

    def clean(self) -> FileChoices:
        choices = {name: choice for name, choice in self.cleaned_data.items() if choice}
        return {} if choices.keys() == {"header"} else choices
