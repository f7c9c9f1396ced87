from datetime import timedelta

from django.contrib import admin
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance.admin import actions
from maintenance.models import DueVisit, Round, Visit
from maintenance.services import visits
from maintenance.services.agenda import DAYS_AHEAD
from maintenance.templatetags.works_panel import dated
from scoring.templatetags.badges import grade_badge
from slopeasset.accounts.access import visible
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopes.models import Slope

STOPS_SHOWN = 100


class VisitsAdmin(actions.SlopeActionsAdmin[Visit | DueVisit]):
    """A list whose rows lead to their slope's page."""

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        return redirect(self.visible_object(request, object_id).slope)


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
    menu = (MenuItem(MenuGroup.FIELD, 40, "event_upcoming"),)
    list_display = ("code", "place", "next_visit", "assigned_to", "health", "risk")
    list_filter = (DueFilter, DistrictFilter, "health_grade")
    list_select_related = ("slope__route",)
    search_fields = ("code",)
    sortable_by = ()
    ordering = ("visit_due_on", "code")
    actions = (actions.assign_visits, actions.call_round)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        called = visits.open_visits().filter(slope=OuterRef("pk")).order_by("due_on")
        assignee = Subquery(called.values("assignee__username")[:1])
        return super().get_queryset(request).annotate(due_on=visits.next_visit_on(), assignee=assignee)

    @admin.display(description=_("place"))
    def place(self, score: DueVisit) -> str:
        return score.slope.place

    @admin.display(description=_("due on"))
    def next_visit(self, score: DueVisit) -> str:
        return dated(score.due_on)

    @admin.display(description=_("health"))
    def health(self, score: DueVisit) -> str:
        return grade_badge(score.health_grade, score.partial)

    @admin.display(description=_("assigned to"))
    def assigned_to(self, score: DueVisit) -> str | None:
        return score.assignee


@admin.register(Visit)
class VisitAdmin(VisitsAdmin):
    menu = (MenuItem(MenuGroup.FIELD, 42, "person_pin_circle"),)
    list_display = ("slope", "why", "due", "assignee", "status", "inspection")
    list_filter = ("status", "purpose", DistrictFilter)
    list_select_related = ("slope", "round__storm", "assignee", "inspection__slope")
    search_fields = ("slope__code", "assignee__username")
    ordering = ("-called_at", "position")
    actions = ("assign", "cancel")

    @admin.display(description=_("purpose"))
    def why(self, visit: Visit) -> str:
        return visit.why

    @admin.display(description=_("due on"), ordering="due_on")
    def due(self, visit: Visit) -> str:
        return dated(visit.due_on, visit.is_overdue)

    @admin.action(description=_("Assign visits"), permissions=["assign"])
    def assign(self, request: HttpRequest, chosen: QuerySet) -> HttpResponse:
        return actions.assign_visits(self, request, _slopes_still_to_visit(chosen))

    @admin.action(description=_("Call off visits"), permissions=["assign"])
    def cancel(self, request: HttpRequest, chosen: QuerySet) -> HttpResponse:
        return _ask_to_cancel(self, request, chosen)


@admin.register(Round)
class RoundAdmin(actions.SlopeActionsAdmin[Round]):
    menu = (MenuItem(MenuGroup.FIELD, 41, "route"),)
    list_display = ("__str__", "progress", "due", "called_at", "called_by")
    ordering = ("-pk",)
    actions_detail = ("assign", "cancel")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visits.with_progress(super().get_queryset(request), request.user).order_by("-pk")

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        called = self.visible_object(request, object_id)
        theirs = visible(called.visits.exclude(status=Visit.Status.CANCELLED), request.user)
        people = theirs.values("assignee__username").order_by("assignee__username")
        stops = theirs.select_related("slope__score", "slope__route", "assignee", "inspection")
        return self.page(
            request,
            "maintenance/round.html",
            str(called),
            round=called,
            people=people.annotate(total=Count("pk"), done=Count("pk", filter=Q(status=Visit.Status.DONE))),
            stops=stops.order_by("-status", "position")[:STOPS_SHOWN],
            all_url=f"{reverse('admin:maintenance_visit_changelist')}?round__id__exact={called.pk}",
            may_assign=self.has_assign_permission(request),
        )

    @action(description=_("Assign visits"), permissions=["assign"])
    def assign(self, request: HttpRequest, object_id: str) -> HttpResponse:
        called = self.visible_object(request, object_id)
        slopes = _slopes_still_to_visit(visible(called.visits.all(), request.user))
        return actions.assign_visits(self, request, slopes, called.get_absolute_url())

    @action(description=_("Call off visits"), permissions=["assign"])
    def cancel(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return _ask_to_cancel(
            self, request, visible(self.visible_object(request, object_id).visits.all(), request.user)
        )

    @admin.display(description=_("progress"))
    def progress(self, called: Round) -> str:
        text = _("%(done)s of %(total)s visited") % {"done": called.done, "total": called.total}
        return format_html(
            '<progress style="width: 8rem" value="{}" max="{}"></progress> {}', called.done, called.total, text
        )

    @admin.display(description=_("due on"), ordering="due_on")
    def due(self, called: Round) -> str:
        return dated(called.due_on, called.done < called.total and called.due_on < timezone.localdate())


def _slopes_still_to_visit(chosen: QuerySet[Visit]) -> QuerySet[Slope]:
    return Slope.objects.filter(pk__in=chosen.filter(status=Visit.Status.OPEN).order_by().values("slope"))


def _ask_to_cancel(model_admin: ScopedAdmin, request: HttpRequest, chosen: QuerySet[Visit]) -> HttpResponse:
    def act() -> HttpResponse:
        count = visits.cancel_visits(chosen)
        return model_admin.back_to_list(request, _("Visits called off: %(count)s") % {"count": count})

    explanation = _("Routine visits still fall due, and a re-inspection after works cannot be called off.")
    return model_admin.ask(request, _("Call off visits"), act, explanation=explanation)
