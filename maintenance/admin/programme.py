from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from maintenance.choices import Funding
from maintenance.forms import OrderForm, PlanForm
from maintenance.models import Programme
from slopeasset.accounts.access import MANAGERS, may, require, user_of
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context

if TYPE_CHECKING:
    from maintenance.services.programme import Plan

ITEMS_SHOWN = 100


@admin.register(Programme)
class ProgrammeAdmin(ReadOnlyAdmin[Programme]):
    menu = (
        MenuItem(
            MenuGroup.WORKS,
            10,
            "savings",
            _("One year's programme"),
            "admin:maintenance_programme_plan",
            daily_for=MANAGERS,
        ),
        MenuItem(MenuGroup.WORKS, 25, "fact_check"),
    )
    when_empty = _(
        "Plan a budget in a programme of one year or of several. The programmes that you accept are kept here."
    )
    list_display = ("__str__", "accepted_at", "accepted_by", "year", "budget", "cost", "risk_reduction")
    list_select_related = ("accepted_by",)

    def get_urls(self) -> list[URLPattern]:
        views = {"plan": self.plan_view, "accept": self.accept_view, "csv": self.csv_view}
        ours = [
            path(f"{name}/", self.admin_site.admin_view(view), name=f"maintenance_programme_{name}")
            for name, view in views.items()
        ]
        return ours + super().get_urls()

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        return redirect(self.visible_object(request, object_id).orders_url)

    def plan_view(self, request: HttpRequest) -> HttpResponse:
        form = self._form(request, "view")
        context = _shown(plan) if (plan := form.plan()) else {}
        may_accept = may(request.user, "add", Programme)
        page = self.page(
            request,
            "maintenance/programme.html",
            _("One year's programme"),
            form=form,
            may_accept=may_accept,
            **context,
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

    def accept_view(self, request: HttpRequest) -> HttpResponse:
        from maintenance.services import programme

        if (plan := self._form(request, "add").plan()) is None:
            return _back_to_plan(request)

        def act(owner: User, deadline: date | None) -> HttpResponse:
            accepted = programme.accept(plan, request.GET.get("shown", ""), user_of(request), owner, deadline)
            messages.success(request, _("The programme is accepted, and these are its work orders."))
            return redirect(accepted.orders_url)

        count = sum(len(proposal.lines) for proposal in plan.funded)
        text = ngettext(
            "This raises %(count)s work order, estimated at %(cost)s.",
            "This raises %(count)s work orders, estimated at %(cost)s.",
            count,
        )
        explanation = " ".join([text % {"count": count, "cost": f"{plan.cost:,.2f}"}, *plan.warnings])
        return self.ask(request, _("Accept the programme"), act, partial(OrderForm, user=user_of(request)), explanation)

    def _form(self, request: HttpRequest, action: str) -> PlanForm:
        require(request.user, action, Programme)
        return PlanForm(request)


def _shown(plan: "Plan") -> Context:
    from maintenance.charts import risk_against_budget

    def part(title: str, *outcomes: Funding, finds_out: bool = False) -> Context:
        items = [item for item in plan.items if item.outcome in outcomes and item.proposal.finds_out == finds_out]
        costs = [item.proposal.cost for item in items]
        return {
            "title": title,
            "finds_out": finds_out,
            "is_example": any(item.proposal.is_example for item in items),
            "count": len(items),
            "items": items[:ITEMS_SHOWN],
            "cost": None if None in costs else sum(filter(None, costs)),
        }

    return {
        "plan": plan,
        "is_example": any(proposal.is_example for proposal in plan.funded),
        "is_finding_out_example": any(proposal.is_example for proposal in plan.finding_out),
        "gain": plan.risk_reduction - plan.worst_first_reduction,
        "chart": risk_against_budget(plan),
        "parts": [
            part(gettext("Funded"), Funding.MUST_DO, Funding.FUNDED),
            part(gettext("Funded, to find out"), Funding.MUST_DO, Funding.FUNDED, finds_out=True),
            part(gettext("Unfunded"), Funding.UNFUNDED),
            part(gettext("Unpriced"), Funding.UNPRICED),
            part(gettext("Deferred"), Funding.DEFERRED),
            part(gettext("Next to find out, and not funded"), Funding.UNFUNDED, Funding.UNPRICED, finds_out=True),
        ],
    }


def _back_to_plan(request: HttpRequest) -> HttpResponse:
    return redirect(f"{reverse('admin:maintenance_programme_plan')}?{request.GET.urlencode()}")
