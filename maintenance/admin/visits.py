from datetime import timedelta
from functools import partial
from typing import Any, cast

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance.admin import actions
from maintenance.choices import Whose
from maintenance.models import DueVisit, Round, Visit
from maintenance.models.visits import VisitQuerySet
from maintenance.services import visits
from maintenance.services.agenda import DAYS_AHEAD
from maintenance.templatetags.works_panel import dated, held_by
from scoring.templatetags.badges import grade_badge, ground_badge
from slopeasset.accounts.access import MANAGERS, visible
from slopeasset.common.admin.base import ROWS_COUNTED_AHEAD, BoundedPaginator, DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words

STOPS_SHOWN = 100


class VisitsAdmin(actions.SlopeActionsAdmin[Visit | DueVisit]):
    """A list whose rows lead to their slope's page."""

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        return redirect(self.visible_object(request, object_id).slope)

    @admin.display(description=_("assigned to"))
    def assigned_to(self, row: Visit | DueVisit) -> Words:
        return held_by(row)


class HolderFilter(admin.SimpleListFilter):
    title = _("assigned to")
    parameter_name = "whose"
    NO_INSPECTOR = "no_inspector"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [*Whose.choices, (self.NO_INSPECTOR, _("No inspector"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        conditions = {
            Whose.MINE.value: Q(holder=None) | Q(holder=request.user.get_username()),
            Whose.NOBODY.value: Q(holder=None),
            self.NO_INSPECTOR: Q(holder=None, has_inspector=False),
        }
        if (condition := conditions.get(self.value() or "")) is None:
            return queryset
        return (queryset.open() if isinstance(queryset, VisitQuerySet) else queryset).filter(condition)


class DueFilter(admin.SimpleListFilter):
    title = _("due")
    parameter_name = "due"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [("overdue", _("Overdue")), ("soon", _("Overdue, or due within 30 days"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "soon":
            return queryset.filter(visits.due_before(timezone.localdate() + timedelta(days=DAYS_AHEAD + 1)))
        return queryset.filter(visits.overdue()) if self.value() else queryset


@admin.register(DueVisit)
class DueVisitAdmin(VisitsAdmin):
    menu = (MenuItem(MenuGroup.FIELD, 40, "event_upcoming", daily_for=MANAGERS),)
    when_empty = _("Each slope is listed with the date of its next visit, once it is registered and scored.")
    list_display = ("code", "place", "next_visit", "assigned_to", "ground", "health", "risk")
    list_filter = (DueFilter, HolderFilter, DistrictFilter, "ground_grade", "health_grade")
    list_select_related = ("slope__route",)
    search_fields = ("code",)
    sortable_by = ()
    ordering = (visits.next_visit_on().asc(), "code")
    actions = (actions.assign_visits, actions.call_round)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visits.with_next_visit(super().get_queryset(request))

    def get_paginator(self, request: HttpRequest, queryset: QuerySet, per_page: int, **options: Any) -> Paginator:
        paginator = super().get_paginator(request, queryset, per_page, **options)
        assert isinstance(paginator, BoundedPaginator)
        # The count is taken, and kept, before the rows are narrowed to those up to the end of this page.
        if paginator.count > per_page:
            paginator.object_list = visits.first_due(queryset, max(per_page, paginator.most - ROWS_COUNTED_AHEAD))
        return paginator

    @admin.display(description=_("place"))
    def place(self, score: DueVisit) -> str:
        return score.slope.place

    @admin.display(description=_("due on"))
    def next_visit(self, score: DueVisit) -> str:
        text = dated(score.due_on)
        if score.awaits_review:
            text = format_html('{} <span class="badge">{}</span>', text, _("Awaiting review"))
        if score.purpose:
            tone = "badge level-4" if score.purpose in Visit.AT_ONCE else "quiet"
            text = format_html(
                '{}<div><span class="{}">{}</span></div>', text, tone, Visit.Purpose(score.purpose).label
            )
        return text

    @admin.display(description=_("ground grade"))
    def ground(self, score: DueVisit) -> str:
        return ground_badge(score)

    @admin.display(description=_("Health of the works"))
    def health(self, score: DueVisit) -> str:
        return grade_badge(score.health_grade, score.partial)


@admin.register(Visit)
class VisitAdmin(VisitsAdmin):
    menu = (MenuItem(MenuGroup.FIELD, 42, "person_pin_circle"),)
    when_empty = _(
        "Visits are called by alarms, urgent reports, failures and heavy rain, or assigned from the risk list."
    )
    list_display = ("slope", "why", "due", "assigned_to", "state", "inspection")
    list_filter = ("status", "purpose", HolderFilter, DistrictFilter)
    list_select_related = ("slope", "round__storm", "inspection__slope")
    search_fields = ("slope__code", "holder")
    ordering = ("-called_at", "position")
    actions = ("assign", "cancel")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible(Visit.objects.with_holder(), request.user)

    @admin.display(description=_("status"), ordering="status")
    def state(self, visit: Visit) -> Words:
        return visit.progress

    @admin.display(description=_("purpose"))
    def why(self, visit: Visit) -> str:
        return visit.why

    @admin.display(description=_("due on"), ordering="due_on")
    def due(self, visit: Visit) -> str:
        return dated(visit.due_on, visit.is_overdue)

    @admin.action(description=_("Assign visits"), permissions=["assign"])
    def assign(self, request: HttpRequest, chosen: VisitQuerySet) -> HttpResponse:
        return actions.ask_to_assign(self, request, partial(visits.hand_over, chosen), chosen)

    @admin.action(description=_("Call off visits"), permissions=["assign"])
    def cancel(self, request: HttpRequest, chosen: QuerySet) -> HttpResponse:
        return _ask_to_cancel(self, request, chosen)


@admin.register(Round)
class RoundAdmin(actions.SlopeActionsAdmin[Round]):
    menu = (MenuItem(MenuGroup.FIELD, 41, "route"),)
    when_empty = _("A round is a call to visit many slopes. Heavy rain calls one, or you can from the risk list.")
    list_display = ("__str__", "progress", "due", "called_at", "called_by")
    ordering = ("-pk",)
    actions_detail = ("assign", "cancel")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visits.with_progress(super().get_queryset(request), request.user).order_by("-pk")

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        called = self.visible_object(request, object_id)
        theirs = _visits_of(called, request).exclude(status=Visit.Status.CANCELLED).with_holder()
        people = theirs.values("holder").order_by("holder")
        stops = theirs.select_related("slope__score", "slope__route", "inspection")
        return self.page(
            request,
            "maintenance/round.html",
            str(called),
            round=called,
            corrected=_visits_of(called, request).filter(lapse=Visit.Lapse.NO_CAUSE).count(),
            people=people.annotate(total=Count("pk"), done=Count("pk", filter=Q(status=Visit.Status.DONE))),
            stops=stops.order_by("-status", "position")[:STOPS_SHOWN],
            all_url=f"{reverse('admin:maintenance_visit_changelist')}?round__id__exact={called.pk}",
            may_assign=self.has_assign_permission(request),
        )

    @action(description=_("Assign visits"), permissions=["assign"])
    def assign(self, request: HttpRequest, object_id: str) -> HttpResponse:
        called = self.visible_object(request, object_id)
        theirs = _visits_of(called, request)
        return actions.ask_to_assign(
            self, request, partial(visits.hand_over, theirs), theirs, back=called.get_absolute_url()
        )

    @action(description=_("Call off visits"), permissions=["assign"])
    def cancel(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return _ask_to_cancel(self, request, _visits_of(self.visible_object(request, object_id), request))

    @admin.display(description=_("progress"))
    def progress(self, called: Round) -> Words:
        if not called.total:
            return _("No longer called for")
        text = _("%(done)s of %(total)s visited") % {"done": called.done, "total": called.total}
        return format_html(
            '<progress style="width: 8rem" value="{}" max="{}"></progress> {}', called.done, called.total, text
        )

    @admin.display(description=_("due on"), ordering="due_on")
    def due(self, called: Round) -> str:
        return dated(called.due_on, called.done < called.total and called.due_on < timezone.localdate())


def _visits_of(called: Round, request: HttpRequest) -> VisitQuerySet:
    return cast(VisitQuerySet, visible(called.visits.all(), request.user))


def _ask_to_cancel(model_admin: ScopedAdmin, request: HttpRequest, chosen: QuerySet[Visit]) -> HttpResponse:
    def act() -> HttpResponse:
        if not (count := visits.cancel_visits(chosen)):
            messages.warning(request, _("Nothing was called off: these visits are closed, or are to be made at once."))
            return redirect(model_admin.list_url)
        return model_admin.back_to_list(request, _("Visits called off: %(count)s") % {"count": count})

    explanation = _(
        "Routine visits still fall due. A visit for an alarm, an urgent report or a failure stays until it is made, "
        "or its cause is resolved."
    )
    return model_admin.ask(request, _("Call off visits"), act, explanation=explanation)
