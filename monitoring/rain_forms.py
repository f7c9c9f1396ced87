"""The forms for rain triggers and their fitting."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminFileFieldWidget,
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
)

from monitoring.models import Gauge, RainTrigger
from monitoring.services import fitting
from monitoring.services.triggers import check_may_set
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.forms import date_field
from slopeasset.common.types import Values
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.copies import temporary_copy


class TriggerForm(forms.ModelForm):
    user: User  # set by the admin

    def clean(self) -> None:
        super().clean()
        if self.instance.pk is None:
            place = RainTrigger(gauge=self.cleaned_data.get("gauge"), stretch=self.cleaned_data.get("stretch"))
            check_may_set(self.user, place)


class FitForm(forms.Form):
    until = date_field(_("Fit up to"), help_text=_("Later days play no part in the fit, and are used to test it."))
    gauge = forms.ModelChoiceField(
        Gauge.objects.none(),
        to_field_name="code",
        label=_("Rain gauge"),
        required=False,
        empty_label=_("All: the wettest on each day"),
        widget=UnfoldAdminSelectWidget,
    )
    failures = forms.FileField(
        label=_("Daily counts of failures"),
        required=False,
        help_text=_("A table of dates and counts. With no file, the stored failures are counted."),
        widget=UnfoldAdminFileFieldWidget,
    )
    least_failures = forms.IntegerField(
        label=_("Failures that make a bad day"),
        required=False,
        min_value=1,
        max_value=100_000,
        help_text=_("When blank, 5, or fewer if such days are rare."),
        widget=UnfoldAdminIntegerFieldWidget,
    )
    false_days = forms.FloatField(
        label=_("False patrols a year"),
        required=False,
        min_value=0.1,
        max_value=50,
        help_text=_("Days that reach the trigger and are not bad. When blank, 3.5. A watch may have triple."),
        widget=UnfoldAdminDecimalFieldWidget,
    )

    def __init__(self, data: QueryDict | Values | None, files: MultiValueDict | None, user: User) -> None:
        super().__init__(data, files)
        self.user = user
        self.fields["gauge"].queryset = visible(Gauge.objects.order_by("code"), user)  # type: ignore[attr-defined]

    def clean_failures(self) -> fitting.Counts | None:
        if not (upload := self.cleaned_data["failures"]):
            return None
        with temporary_copy(upload) as path:
            return fitting.read_counts(path, Options())

    def fit(self, counts: fitting.Counts | None) -> fitting.Fit:
        given = {name: self.cleaned_data[name] for name in ("until", "gauge", "least_failures", "false_days")}
        if not (given["gauge"] or self.user.sees_all_districts):
            # Rain elsewhere would be set against this district's failures alone.
            raise ValidationError(_("Choose a gauge. A fit for the whole agency needs every district's failures."))
        return fitting.fit(user=self.user, counts=counts, **given)
