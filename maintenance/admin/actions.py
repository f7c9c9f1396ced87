"""List actions for any ScopedAdmin whose rows are slopes or scores."""

from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from maintenance.models import Visit, WorkOrder
from maintenance.services import locks, orders, visits
from slopeasset.accounts.access import FIELD_STAFF, may
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import date_field


def person_field(label: Any, **options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(User.objects.none(), label=label, widget=UnfoldAdminSelectWidget, **options)


class PeopleForm(forms.Form):
    """Offers the user's colleagues in its `owner` or `assignee` field."""

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, initial={"owner": user})
        for name in self.fields.keys() & {"owner", "assignee"}:
            self.fields[name].queryset = locks.colleagues(user, FIELD_STAFF)  # type: ignore[attr-defined]


class OrderForm(PeopleForm):
    owner = person_field(_("Owner"))
    deadline = date_field(
        _("Deadline"), required=False, help_text=_("When blank, each measure has the days that the catalogue allows.")
    )


class AssignForm(PeopleForm):
    assignee = person_field(_("Assign to"), required=False, empty_label=_("Nobody: anyone in the district"))
    due_on = date_field(_("Due on"), required=False, help_text=_("This can bring a visit forward, but not put it off."))


class RoundForm(PeopleForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=200,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("For example: before the flood season."),
    )
    due_on = date_field(_("Due on"), initial=lambda: timezone.localdate() + timedelta(days=14))
    assignee = person_field(_("Assign to"), required=False, empty_label=_("Nobody: anyone in the district"))


def may_order(request: Any) -> bool:
    return may(request.user, "add", WorkOrder)


def may_assign(request: Any) -> bool:
    return may(request.user, "add", Visit)


def _chosen(slopes: QuerySet) -> str:
    count = slopes.order_by()[: locks.MOST_SLOPES + 1].count()
    return ngettext("%(count)s slope is chosen.", "%(count)s slopes are chosen.", count) % {"count": count}


@admin.action(description=_("Raise work orders"), permissions=["order"])
def raise_work_orders(model_admin: Any, request: Any, slopes: QuerySet, back: str = "") -> HttpResponse:
    def act(**values: Any) -> HttpResponse:
        if not (count := orders.raise_orders(slopes, **values)):
            messages.warning(request, _("Nothing was ordered: no open flag here is without its work orders."))
            return redirect(back or request.get_full_path())
        text = ngettext("%(count)s work order was raised.", "%(count)s work orders were raised.", count)
        messages.success(request, text % {"count": count})
        return redirect(back or "admin:maintenance_workorder_changelist")

    explanation = _chosen(slopes) + " " + gettext("Each measure that an open flag calls for gets a work order.")
    return model_admin.ask(request, _("Raise work orders"), act, partial(OrderForm, user=request.user), explanation)


@admin.action(description=_("Assign visits"), permissions=["assign"])
def assign_visits(model_admin: Any, request: Any, slopes: QuerySet, back: str = "") -> HttpResponse:
    def act(**values: Any) -> HttpResponse:
        count = visits.assign_visits(slopes, **values)
        text = ngettext("The visit to %(count)s slope is set.", "The visits to %(count)s slopes are set.", count)
        messages.success(request, text % {"count": count})
        return redirect(back or request.get_full_path())

    return model_admin.ask(request, _("Assign visits"), act, partial(AssignForm, user=request.user), _chosen(slopes))


@admin.action(description=_("Call a round"), permissions=["assign"])
def call_round(model_admin: Any, request: Any, slopes: QuerySet) -> HttpResponse:
    def act(**values: Any) -> HttpResponse:
        return redirect(visits.call_round(slopes, user=request.user, **values))

    return model_admin.ask(request, _("Call a round"), act, partial(RoundForm, user=request.user), _chosen(slopes))
