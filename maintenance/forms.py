from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from maintenance.models import Measure
from maintenance.models.measures import MOST_MONEY
from maintenance.models.orders import MOST_QUANTITY
from slopeasset.accounts.access import FIELD_STAFF, ORDER_OWNERS, user_of, visible
from slopeasset.accounts.models import User
from slopeasset.common.forms import date_field
from slopeasset.common.types import Words
from slopes.models import District, Route

if TYPE_CHECKING:
    from maintenance.services.programme import Plan


def person_field(label: Words, **options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(User.objects.none(), label=label, widget=UnfoldAdminSelectWidget, **options)


def money_field(label: Words, **options: Any) -> forms.DecimalField:
    widget = UnfoldAdminDecimalFieldWidget
    return forms.DecimalField(
        label=label, min_value=0, max_value=MOST_MONEY, decimal_places=2, widget=widget, **options
    )


class MeasureField(forms.ModelChoiceField):
    """A measure in use, shown with the unit that it is counted in."""

    def __init__(self, **options: Any) -> None:
        measures = Measure.objects.filter(retired=False).order_by("pk")
        super().__init__(measures, label=_("Measure"), widget=UnfoldAdminSelectWidget, **options)

    def label_from_instance(self, measure: Measure) -> str:
        return f"{measure} ({measure.unit})"


class PeopleForm(forms.Form):
    """Offers the user's colleagues in its `owner` or `assignee` field, and contractors too as owners."""

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(data, initial={"owner": user})
        for name in self.fields.keys() & {"owner", "assignee"}:
            people = User.with_role(ORDER_OWNERS if name == "owner" else FIELD_STAFF)
            self.fields[name].queryset = visible(people, user, "assign")  # type: ignore[attr-defined]


class OrderForm(PeopleForm):
    owner = person_field(_("Owner"))
    deadline = date_field(
        _("Deadline"), required=False, help_text=_("When blank, each measure has the days that the catalogue allows.")
    )


class MeasureOrderForm(OrderForm):
    measure = MeasureField(required=False, empty_label=_("All that each slope needs"))
    quantity = forms.FloatField(
        label=_("Quantity on each slope"),
        required=False,
        min_value=0,
        max_value=MOST_QUANTITY,
        widget=UnfoldAdminDecimalFieldWidget,
        help_text=_("In the measure's unit. When blank, it is worked out for each slope where that can be done."),
    )
    instructions = forms.CharField(
        label=_("Instructions"), required=False, max_length=2000, widget=UnfoldAdminTextareaWidget({"rows": 3})
    )
    field_order = ["measure", "quantity"]


class AssignForm(PeopleForm):
    assignee = person_field(_("Assign to"), required=False, empty_label=_("Nobody: anyone in the district"))
    due_on = date_field(
        _("Due on"),
        required=False,
        help_text=_(
            "This can bring a visit forward, but not put it off. With no date, a slope whose inspection "
            "awaits review is left out."
        ),
    )


class RoundForm(PeopleForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=200,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("For example: before the flood season."),
    )
    due_on = date_field(_("Due on"), initial=lambda: timezone.localdate() + timedelta(days=14))
    assignee = person_field(_("Assign to"), required=False, empty_label=_("Nobody: anyone in the district"))


class FinishForm(forms.Form):
    finished_on = date_field(_("Finished on"), initial=timezone.localdate)
    actual_cost = money_field(_("Actual cost"), required=False, help_text=_("It can also be entered later."))
    notes = forms.CharField(label=_("Notes"), required=False, max_length=2000, widget=UnfoldAdminTextareaWidget)


class AcceptReportForm(FinishForm):
    finished_on = None  # type: ignore[assignment]  # the report gives it


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=2000, widget=UnfoldAdminTextareaWidget)


class PlanForm(forms.Form):
    budget = money_field(_("Budget"))
    set_aside = money_field(
        _("Of which, to find out"),
        required=False,
        help_text=_("When blank, visits and investigations get what the works leave."),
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
    must_do = forms.CharField(
        label=_("Must-do slopes"),
        required=False,
        max_length=3000,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("Codes, with commas between. Failures, alarms and urgent reports are always must-do."),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET or None)
        self.user = user_of(request)
        self.fields["district"].queryset = visible(District.objects.all(), self.user)  # type: ignore[attr-defined]
        self.still_sizing = False

    def clean_must_do(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cleaned_data["must_do"].replace("，", ",").split(","))))

    def plan(self) -> "Plan | None":
        """The plan that the form asks for, or None, with the reason among the form's errors."""
        # Imported late, as they load the solver.
        from maintenance.services import programme, quantities

        if not self.is_valid():
            return None
        try:
            return programme.plan_for(self.user, **self.cleaned_data)
        except ValidationError as refusal:
            self.still_sizing = isinstance(refusal, quantities.TooSlow)
            self.add_error(None, refusal.messages)
            return None
