import re
from decimal import Decimal

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from maintenance.forms import OrderForm, money_field
from maintenance.models import MultiYearProgramme
from maintenance.models.multi_year import MOST_METRES_APART, MOST_YEARS
from maintenance.services.multi_year.saving import MustDo, must_do_seen_by
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.forms import date_field
from slopeasset.common.types import Values
from slopes.models import District, Route

BUDGET_FIELDS = [f"budget_{number}" for number in range(1, MOST_YEARS + 1)]
WITH_A_YEAR = re.compile(r"(.+?)\s*[,，\t]\s*([0-9]{4})")


class MultiYearForm(forms.Form):
    """Its cleaned values are the arguments of `saving.save`."""

    name = forms.CharField(label=_("Name"), max_length=200, widget=UnfoldAdminTextInputWidget)
    district = forms.ModelChoiceField(
        District.objects.none(),
        label=_("District"),
        required=False,
        empty_label=_("All"),
        widget=UnfoldAdminSelectWidget,
        help_text=_("Its engineers and managers share the programme, and its managers are told."),
    )
    route = forms.ModelChoiceField(
        Route.objects.all(), label=_("Route"), required=False, empty_label=_("All"), widget=UnfoldAdminSelectWidget
    )
    first_year = forms.IntegerField(label=_("First year"), widget=UnfoldAdminIntegerFieldWidget)
    must_do = forms.CharField(
        label=_("Must-do slopes"),
        required=False,
        max_length=50_000,
        widget=UnfoldAdminTextareaWidget({"rows": 3}),
        help_text=_(
            "One code on each line. To have it done by a year, add a comma and that year. "
            "Failures, alarms and urgent reports are always must-do."
        ),
    )
    neighbours_within = forms.IntegerField(
        label=_("Do neighbours together, within (m)"),
        required=False,
        min_value=0,
        max_value=MOST_METRES_APART,
        widget=UnfoldAdminIntegerFieldWidget,
        help_text=MultiYearProgramme.neighbours_within.field.help_text,
    )
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, user: User, programme: MultiYearProgramme) -> None:
        super().__init__(data, initial=_stored(programme, user) if programme.pk else _new(user))
        self.fields["district"].queryset = visible(District.objects.all(), user)  # type: ignore[attr-defined]
        if not user.sees_all_districts:
            self.fields["district"].required = True
            self.fields["district"].empty_label = None  # type: ignore[attr-defined]
        last_fixed = programme.pk and programme.last_fixed_year
        for name in ("district", "route", "first_year"):
            self.fields[name].disabled = bool(last_fixed)
        for ahead, name in enumerate(BUDGET_FIELDS):
            if last_fixed:
                year = programme.first_year + ahead
                self.fields[name] = money_field(str(year), required=False, disabled=year <= last_fixed)
            else:
                self.fields[name] = money_field(_("Year %(number)s") % {"number": ahead + 1}, required=not ahead)

    def budget_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in BUDGET_FIELDS]

    def clean_must_do(self) -> list[MustDo]:
        lines = filter(None, map(str.strip, self.cleaned_data["must_do"].splitlines()))
        return [(found[1], int(found[2])) if (found := WITH_A_YEAR.fullmatch(line)) else (line, None) for line in lines]

    def clean(self) -> Values:
        budgets: list[Decimal | None] = [self.cleaned_data.pop(name, None) for name in BUDGET_FIELDS]
        while budgets and budgets[-1] is None:
            budgets.pop()
        if None in budgets and not self.errors:
            raise ValidationError(_("A year before the last has no budget. Write 0 for a year with no money."))
        return self.cleaned_data | {"budgets": budgets}


def _new(user: User) -> Values:
    return {
        "first_year": timezone.localdate().year,
        "district": None if user.sees_all_districts else user.districts.first(),
    }


def _stored(programme: MultiYearProgramme, user: User) -> Values:
    values = forms.model_to_dict(programme, ["name", "district", "route", "first_year", "neighbours_within", "version"])
    must_do = (f"{code}, {year}" if year else code for code, year in must_do_seen_by(programme, user))
    return values | dict(zip(BUDGET_FIELDS, programme.budgets, strict=False)) | {"must_do": "\n".join(must_do)}


class AcceptYearForm(OrderForm):
    deadline = date_field(
        _("Deadline"),
        required=False,
        help_text=_(
            "When blank, each measure has the days that the catalogue allows. "
            "The orders of a year that has not begun have until its end."
        ),
    )
