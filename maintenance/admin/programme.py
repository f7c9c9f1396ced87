from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from maintenance.admin.actions import OrderForm
from maintenance.admin.orders import money_field
from maintenance.models import Programme
from maintenance.services.orders import SECONDS_TO_SIZE
from slopeasset.accounts.access import may, visible
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopes.models import District, Route, Slope

ITEMS_SHOWN = 100


class PlanForm(forms.Form):
    budget = money_field(_("Budget"))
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

    def __init__(self, request: Any) -> None:
        super().__init__(request.GET or None)
        self.user = request.user
        self.fields["district"].queryset = visible(District.objects.all(), self.user)  # type: ignore[attr-defined]
        self.still_sizing = False

    def plan(self) -> Any:
        """The plan that the form asks for, or None, with the reason among the form's errors."""
        # Imported late, as they load the solver.
        from maintenance.services import programme, quantities

        if not self.is_valid():
            return None
        area = {name: self.cleaned_data[name] for name in ("district", "route") if self.cleaned_data[name]}
        codes = filter(None, map(str.strip, self.cleaned_data["must_do"].replace("，", ",").split(",")))
        slopes = visible(Slope.objects.filter(**area), self.user)
        try:
            return programme.plan(slopes, self.cleaned_data["budget"], list(codes), SECONDS_TO_SIZE)
        except ValidationError as refusal:
            self.still_sizing = isinstance(refusal, quantities.TooSlow)
            self.add_error(None, refusal.messages)
            return None


@admin.register(Programme)
class ProgrammeAdmin(ReadOnlyAdmin):
    menu = (
        MenuItem(MenuGroup.WORKS, 10, "savings", _("Programme"), "admin:maintenance_programme_plan"),
        MenuItem(MenuGroup.WORKS, 25, "fact_check"),
    )
    list_display = ("__str__", "accepted_at", "accepted_by", "budget", "cost", "risk_reduction")
    list_select_related = ("accepted_by",)

    def get_urls(self) -> list[URLPattern]:
        views = {"plan": self.plan_view, "accept": self.accept_view, "csv": self.csv_view}
        ours = [
            path(f"{name}/", self.admin_site.admin_view(view), name=f"maintenance_programme_{name}")
            for name, view in views.items()
        ]
        return ours + super().get_urls()

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(_orders_of(self.visible_object(request, object_id)))

    def plan_view(self, request: Any) -> HttpResponse:
        form = self._form(request, "view")
        context = _shown(plan) if (plan := form.plan()) else {}
        may_accept = may(request.user, "add", Programme)
        page = self.page(
            request, "maintenance/programme.html", _("Programme"), form=form, may_accept=may_accept, **context
        )
        if form.still_sizing:
            # What was sized is kept, so each reload goes on from there.
            page["Refresh"] = "1"
        return page

    def csv_view(self, request: HttpRequest) -> HttpResponse:
        from maintenance.services.programme import COLUMNS
        from slopeasset.tabular.writers import CONTENT_TYPES, csv_text

        if (plan := self._form(request, "view").plan()) is None:
            return _back_to_plan(request)
        text = "\ufeff" + "".join(csv_text([str(label) for label in COLUMNS.values()], plan.rows()))
        disposition = {"Content-Disposition": 'attachment; filename="programme.csv"'}
        return HttpResponse(text, CONTENT_TYPES["csv"], headers=disposition)

    def accept_view(self, request: Any) -> HttpResponse:
        from maintenance.services import programme

        if (plan := self._form(request, "add").plan()) is None:
            return _back_to_plan(request)

        def act(**values: Any) -> HttpResponse:
            accepted = programme.accept(plan, request.GET.get("shown", ""), request.user, **values)
            messages.success(request, _("The programme is accepted, and these are its work orders."))
            return redirect(_orders_of(accepted))

        count = sum(len(proposal.lines) for proposal in plan.funded)
        text = ngettext(
            "This raises %(count)s work order, estimated at %(cost)s.",
            "This raises %(count)s work orders, estimated at %(cost)s.",
            count,
        )
        explanation = " ".join([text % {"count": count, "cost": f"{plan.cost:,.2f}"}, *plan.warnings])
        return self.ask(request, _("Accept the programme"), act, partial(OrderForm, user=request.user), explanation)

    def _form(self, request: HttpRequest, action: str) -> PlanForm:
        if not may(request.user, action, Programme):
            raise PermissionDenied
        return PlanForm(request)


def _shown(plan: Any) -> dict[str, Any]:
    from maintenance.charts import risk_against_budget
    from maintenance.services.programme import Outcome

    def part(title: str, *outcomes: Outcome) -> dict[str, Any]:
        items = [item for item in plan.items if item.outcome in outcomes]
        costs = [item.proposal.cost for item in items]
        return {
            "title": title,
            "count": len(items),
            "items": items[:ITEMS_SHOWN],
            "cost": None if None in costs else sum(costs),
        }

    return {
        "plan": plan,
        "gain": plan.risk_reduction - plan.worst_first_reduction,
        "chart": risk_against_budget(plan),
        "parts": [
            part(gettext("Funded"), Outcome.MUST_DO, Outcome.FUNDED),
            part(gettext("Unfunded"), Outcome.UNFUNDED),
            part(gettext("Unpriced"), Outcome.UNPRICED),
            part(gettext("Deferred"), Outcome.DEFERRED),
        ],
    }


def _orders_of(accepted: Programme) -> str:
    return f"{reverse('admin:maintenance_workorder_changelist')}?programme__id__exact={accepted.pk}"


def _back_to_plan(request: HttpRequest) -> HttpResponse:
    return redirect(f"{reverse('admin:maintenance_programme_plan')}?{request.GET.urlencode()}")
