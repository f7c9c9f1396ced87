from datetime import datetime

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES, UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from maintenance.forms import PeopleForm, person_field
from maintenance.models import Closure, Patrol
from slopeasset.common.types import Values, Words

LONGEST_REASON = 2000


def _text_field(label: Words, required: bool) -> forms.CharField:
    widget = UnfoldAdminTextareaWidget({"rows": 3})
    return forms.CharField(label=label, required=required, max_length=LONGEST_REASON, widget=widget)


def _time_field(label: Words, help_text: Words = "", required: bool = False) -> forms.DateTimeField:
    looks = {"type": "datetime-local", "step": 1, "class": " ".join(INPUT_CLASSES)}
    widget = forms.DateTimeInput(looks, "%Y-%m-%dT%H:%M:%S")
    return forms.DateTimeField(label=label, required=required, help_text=help_text, widget=widget)


class DecisionForm(forms.Form):
    """For closing, and for reopening."""

    reason = _text_field(_("Reason"), required=False)
    at = _time_field(_("When"), _("When blank, now."))


class TimesForm(forms.Form):
    closed_at = _time_field(_("Closed at"), required=True)
    reopened_at = _time_field(_("Reopened at"), _("Leave it blank if the stretch is still closed."))
    reason = _text_field(_("Reason"), required=True)

    def __init__(self, data: QueryDict | None, closure: Closure) -> None:
        super().__init__(data, initial={"closed_at": closure.closed_at, "reopened_at": closure.reopened_at})

    def clean(self) -> Values:
        # The form shows whole seconds, so a time that was left alone would seem to have moved.
        for name in self.initial.keys() & self.cleaned_data.keys():
            stored: datetime | None = self.initial[name]
            if stored and stored.replace(microsecond=0) == self.cleaned_data[name]:
                self.cleaned_data[name] = stored
        return self.cleaned_data


class PatrolForm(PeopleForm):
    assignee = person_field(_("Who patrols"))


class ReportForm(forms.Form):
    finding = forms.ChoiceField(
        label=_("What was found"), choices=[("", "–"), *Patrol.Finding.choices], widget=UnfoldAdminSelectWidget
    )
    notes = _text_field(_("Notes"), required=False)
