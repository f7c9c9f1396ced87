"""List actions for any ScopedAdmin whose rows are slopes or scores."""

from collections.abc import Callable
from datetime import date
from functools import partial

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from maintenance.forms import AssignForm, MeasureOrderForm, RoundForm
from maintenance.models import Measure, Visit, WorkOrder
from maintenance.models.visits import VisitQuerySet
from maintenance.services import ordering, schedules, selection, visits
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
    def act(
        owner: User, deadline: date | None, measure: Measure | None, quantity: float | None, instructions: str
    ) -> HttpResponse:
        count, left_out = ordering.order_on_slopes(slopes, owner, deadline, measure, quantity, instructions)
        if left_out:
            messages.warning(request, left_out)
        if not count:
            return redirect(back or request.get_full_path())
        text = ngettext("%(count)s work order was raised.", "%(count)s work orders were raised.", count)
        messages.success(request, text % {"count": count})
        return redirect(back or "admin:maintenance_workorder_changelist")

    explanation = (
        _chosen(slopes)
        + " "
        + gettext(
            "Choose a measure to order it on each, flagged or not. Otherwise each measure that an open flag calls for "
            "gets a work order, and so does the visit, investigation or assessment of a slope that needs assessment."
        )
    )
    return model_admin.ask(
        request, _("Raise work orders"), act, partial(MeasureOrderForm, user=user_of(request)), explanation
    )


@admin.action(description=_("Schedule upkeep"), permissions=["order"])
def schedule_upkeep(model_admin: ScopedAdmin, request: HttpRequest, slopes: QuerySet) -> HttpResponse:
    """Opens a new schedule with these slopes filled in."""
    ids = list(slopes.order_by().values_list("pk", flat=True)[: schedules.MOST_CHOSEN + 1])
    if len(ids) > schedules.MOST_CHOSEN:
        messages.error(request, _("Choose at most %(most)s slopes at a time.") % {"most": schedules.MOST_CHOSEN})
        return redirect(request.get_full_path())
    query = urlencode({"slopes": ",".join(map(str, ids))})
    return redirect(f"{reverse('admin:maintenance_upkeepschedule_add')}?{query}")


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
