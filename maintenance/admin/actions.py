"""List actions for any ScopedAdmin whose rows are slopes or scores."""

from collections.abc import Callable
from datetime import date
from functools import partial

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from maintenance.forms import AssignForm, OrderForm, RoundForm
from maintenance.models import Visit, WorkOrder
from maintenance.models.visits import VisitQuerySet
from maintenance.services import orders, selection, visits
from slopeasset.accounts.access import may, user_of
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import M, ReadOnlyAdmin, ScopedAdmin


class SlopeActionsAdmin(ReadOnlyAdmin[M]):
    """Says who may take the actions below."""

    def has_order_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", WorkOrder)

    def has_assign_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "add", Visit)


def _chosen(slopes: QuerySet) -> str:
    count = slopes.order_by()[: selection.MOST_SLOPES + 1].count()
    return ngettext("%(count)s slope is chosen.", "%(count)s slopes are chosen.", count) % {"count": count}


@admin.action(description=_("Raise work orders"), permissions=["order"])
def raise_work_orders(model_admin: ScopedAdmin, request: HttpRequest, slopes: QuerySet, back: str = "") -> HttpResponse:
    def act(owner: User, deadline: date | None) -> HttpResponse:
        if not (count := orders.raise_orders(slopes, owner, deadline)):
            messages.warning(request, _("Nothing was ordered: all that these slopes call for is in hand."))
            return redirect(back or request.get_full_path())
        text = ngettext("%(count)s work order was raised.", "%(count)s work orders were raised.", count)
        messages.success(request, text % {"count": count})
        return redirect(back or "admin:maintenance_workorder_changelist")

    explanation = (
        _chosen(slopes)
        + " "
        + gettext(
            "Each measure that an open flag calls for gets a work order. So does the visit, investigation or "
            "assessment that a slope on the assessment list calls for."
        )
    )
    return model_admin.ask(request, _("Raise work orders"), act, partial(OrderForm, user=user_of(request)), explanation)


@admin.action(description=_("Assign visits"), permissions=["assign"])
def assign_visits(model_admin: ScopedAdmin, request: HttpRequest, slopes: QuerySet, back: str = "") -> HttpResponse:
    theirs = Visit.objects.filter(slope__in=slopes.order_by().values("pk"))
    return ask_to_assign(model_admin, request, partial(visits.assign_visits, slopes), theirs, _chosen(slopes), back)


def ask_to_assign(
    model_admin: ScopedAdmin,
    request: HttpRequest,
    assign: Callable[[User | None, date | None], int],
    affected: VisitQuerySet,
    explanation: str = "",
    back: str = "",
) -> HttpResponse:
    def act(assignee: User | None, due_on: date | None) -> HttpResponse:
        if count := assign(assignee, due_on):
            text = ngettext("The visit to %(count)s slope is set.", "The visits to %(count)s slopes are set.", count)
            messages.success(request, text % {"count": count})
        else:
            messages.warning(request, _("Nothing was assigned: each slope has an inspection that awaits review."))
        return redirect(back or request.get_full_path())

    held = affected.open().with_holder().filter(holder__isnull=False)
    if holders := ", ".join(held.order_by("holder").values_list("holder", flat=True).distinct()):
        explanation += " " + gettext("Open visits will be taken from: %(people)s.") % {"people": holders}
    return model_admin.ask(request, _("Assign visits"), act, partial(AssignForm, user=user_of(request)), explanation)


@admin.action(description=_("Call a round"), permissions=["assign"])
def call_round(model_admin: ScopedAdmin, request: HttpRequest, slopes: QuerySet) -> HttpResponse:
    def act(name: str, due_on: date, assignee: User | None) -> HttpResponse:
        called = visits.call_round(slopes, name, due_on, user_of(request), assignee)
        if called.is_new:
            messages.success(request, _("The round is called."))
        else:
            messages.warning(request, _("This round was called already. To call a second one, give it another name."))
        return redirect(called.round)

    return model_admin.ask(request, _("Call a round"), act, partial(RoundForm, user=user_of(request)), _chosen(slopes))
