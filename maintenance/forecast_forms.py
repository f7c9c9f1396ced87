import re
import unicodedata
from decimal import Decimal

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from maintenance.models import Forecast
from maintenance.services import forecasts
from maintenance.services.forecast_results import STEADY_MEANS, sum_text
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopes.models import District, Route

A_SUM = re.compile(r"([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)(\.\d{1,2})?")


class ForecastForm(forms.Form):
    budgets = forms.CharField(
        label=_("Yearly budgets"),
        required=False,
        max_length=500,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("One or more, with spaces between, such as 500,000 1,000,000."),
    )
    hold_steady = forms.BooleanField(
        label=_("Find the budget that holds the network steady"),
        required=False,
        initial=True,
        widget=UnfoldBooleanWidget,
        help_text=STEADY_MEANS,
    )
    years = forms.IntegerField(
        label=_("Years ahead"),
        min_value=1,
        max_value=forecasts.MOST_YEARS,
        initial=forecasts.USUAL_YEARS,
        widget=UnfoldAdminIntegerFieldWidget,
    )
    discount = forms.FloatField(
        label=_("Discount rate, per cent a year"),
        min_value=0,
        max_value=forecasts.MOST_DISCOUNT,
        initial=forecasts.DISCOUNT,
        widget=UnfoldAdminDecimalFieldWidget,
        help_text=_("How much less a sum counts for each year that it lies ahead. The starting value is ours."),
    )
    district = forms.ModelChoiceField(
        District.objects.none(),
        label=_("District"),
        required=False,
        empty_label=_("All"),
        widget=UnfoldAdminSelectWidget,
    )
    route = forms.ModelChoiceField(
        Route.objects.all(), label=_("Route"), required=False, empty_label=_("All"), widget=UnfoldAdminSelectWidget
    )

    def __init__(self, data: QueryDict | None, user: User, like: Forecast | None) -> None:
        initial = like.asked | {"budgets": " ".join(map(sum_text, like.asked["budgets"]))} if like else None
        super().__init__(data, initial=initial)
        self.fields["district"].queryset = visible(District.objects.all(), user)  # type: ignore[attr-defined]

    def clean_budgets(self) -> list[Decimal]:
        text = unicodedata.normalize("NFKC", self.cleaned_data["budgets"])
        sums = [word.strip(",") for word in re.split(r"[\s;、]+", text) if word.strip(",")]
        for word in sums:
            if not A_SUM.fullmatch(word):
                raise ValidationError(_("“%(text)s” is not a sum of money.") % {"text": word})
        return [Decimal(word.replace(",", "")) for word in sums]
