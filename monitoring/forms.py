from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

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


class ReadingQueryForm(forms.Form):
    """What the pages of readings take from their address."""

    time = forms.IntegerField(required=False, min_value=EARLIEST, max_value=LATEST)
    until = forms.IntegerField(required=False, min_value=EARLIEST, max_value=LATEST)
    day = forms.DateField(required=False)
    value = forms.FloatField(required=False)
    discarded = forms.BooleanField(required=False)
