"""The storm page, and the logs of closures and patrols."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance.forms import ReasonForm
from maintenance.models import Closure, Patrol, Round
from maintenance.models.storms import in_hours
from maintenance.notices import PAGE
from maintenance.services import closures, patrols, storm_board, visits
from maintenance.storm_forms import DecisionForm, PatrolForm, ReportForm, TimesForm
from monitoring.services.storm_notices import RECENT
from slopeasset.accounts.access import OFFICE_STAFF, may, require, user_of, visible
from slopeasset.common.admin.base import M, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words
from slopeasset.tabular.exporter import Export
from slopes.models import Stretch

QUIET_PLACES_SHOWN = 200


def _shortfalls_in_words(codes: list[str]) -> str:
    return " ".join(str(Closure.Shortfall(code).label) for code in codes)


EXPORT = Export(
    "road-closures",
    {
        "id": "pk",
        "route": "stretch__route__name",
        "chainage_start": "stretch__chainage_start",
        "chainage_end": "stretch__chainage_end",
        "closed_at": "closed_at",
        "reopened_at": "reopened_at",
        "hours": ("lasted", in_hours),
        "closed_by": "closed_by__username",
        "reopened_by": "reopened_by__username",
        **{name: name for name in ("advice", "reason", "reopening_reason")},
        "shortfalls": ("shortfalls", _shortfalls_in_words),
        "correction": "correction",
    },
    narrow=lambda closures: closures.filter(withdrawn=False).annotate(
        lasted=Coalesce("reopened_at", timezone.now()) - F("closed_at")
    ),
    labels={"route": _("route"), "hours": _("hours closed")},
)


class StretchLogAdmin(ReadOnlyAdmin[M]):
    search_fields = ("stretch__route__name",)

    def has_act_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", self.model)

    def decide(
        self,
        request: HttpRequest,
        verb: Words,
        subject: Stretch | Closure | Patrol,
        workflow: Callable[..., object],
        form_class: Callable[..., forms.Form],
        explanation: Words = "",
    ) -> HttpResponse:
        """Ask, run the workflow on the subject, and go back to the storm page."""
        require(request.user, "change", self.model)

        def act(**values: object) -> HttpResponse:
            workflow(subject, user_of(request), **values)
            messages.success(request, _("Logged: %(action)s") % {"action": title})
            return redirect(PAGE)

        title = _("%(kind)s: %(about)s") % {"kind": verb, "about": subject}
        return self.ask(request, title, act, form_class, explanation)

    def chosen_stretch(self, request: HttpRequest) -> Stretch:
        require(request.user, "add", self.model)
        chosen = request.GET.get("stretch", "")
        if not chosen.isdecimal() or len(chosen) > 15:
            raise Http404
        return get_object_or_404(visible(Stretch.objects.all(), request.user), pk=chosen)


@admin.register(Closure)
class ClosureAdmin(StretchLogAdmin[Closure]):
    menu = (
        MenuItem(MenuGroup.MONITORING, 5, "crisis_alert", _("Storm page"), PAGE, daily_for=OFFICE_STAFF),
        MenuItem(MenuGroup.MONITORING, 22, "block"),
    )
    when_empty = _("A closure is listed once somebody logs it on the storm page.")
    list_display = ("stretch", "closed_at", "closed_by", "reopened_at", "reopened_by", "hours", "standing")
    list_select_related = ("stretch__route", "closed_by", "reopened_by")
    list_before_template = "maintenance/_closure_hours.html"
    date_hierarchy = "closed_at"
    ordering = ("-closed_at",)
    fields = (*list_display, "advice", "reason", "reopening_reason", "in_spite_of", "correction")
    actions = tuple(EXPORT.actions())
    actions_detail = ("reopen", "correct", "withdraw")
    offered_while = {
        "reopen": lambda closure: closure.is_in_force,
        "correct": lambda closure: not closure.withdrawn,
        "withdraw": lambda closure: not closure.withdrawn,
    }

    def get_urls(self) -> list[URLPattern]:
        return [
            path("storm/", self.admin_site.admin_view(self.storm), name="maintenance_closure_storm"),
            path("close/", self.admin_site.admin_view(self.close), name="maintenance_closure_close"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if isinstance(response, TemplateResponse) and response.context_data and "cl" in response.context_data:
            listed: QuerySet[Closure] = response.context_data["cl"].queryset
            response.context_data["total_hours"] = sum(closure.hours for closure in listed.select_related(None))
        return response

    def storm(self, request: HttpRequest) -> HttpResponse:
        user, now = user_of(request), timezone.now()
        require(user, "view", Closure)
        places = storm_board.places(user)
        active, quiet = ([place for place in places if place.is_active is wanted] for wanted in (True, False))
        storm_board.add_worst_slopes(active, user)
        shown = len(quiet) if "all" in request.GET else QUIET_PLACES_SHOWN
        rounds = visible(Round.objects.filter(storm__changed_at__gte=now - RECENT), user)
        return self.page(
            request,
            "maintenance/storm.html",
            _("Storm page"),
            at=now,
            active=sorted(active, key=lambda place: place.is_elsewhere),
            quiet=quiet[:shown],
            unlisted=len(quiet[shown:]),
            to_close=sum(place.awaits_closing for place in places),
            closed=sum(place.closure is not None for place in places),
            patrols_out=sum(place.patrol is not None for place in places),
            unknown=sum(not place.is_known for place in places),
            has_stretches=any(place.stretch for place in places),
            rounds=visits.with_progress(rounds, user).order_by("-pk"),
            may_act=self.has_act_permission(request),
        )

    def close(self, request: HttpRequest) -> HttpResponse:
        explanation = _("This logs the closure, and tells the districts along the stretch. It sets no barrier or sign.")
        stretch = self.chosen_stretch(request)
        return self.decide(request, _("Close the road"), stretch, closures.close, DecisionForm, explanation)

    @action(description=_("Reopen the road"), permissions=["act"])
    def reopen(self, request: HttpRequest, object_id: str) -> HttpResponse:
        closure = self.visible_object(request, object_id)
        if early := closures.shortfalls(closure):
            explanation = " ".join(map(str, [*(one.label for one in early), _("Give a reason for reopening now.")]))
        else:
            explanation = str(_("The gauge has shown three dry hours, and a patrol has found the road clear."))
        return self.decide(request, _("Reopen the road"), closure, closures.reopen, DecisionForm, explanation)

    @action(description=_("Correct the times"), permissions=["act"])
    def correct(self, request: HttpRequest, object_id: str) -> HttpResponse:
        closure = self.visible_object(request, object_id)
        form = partial(TimesForm, closure=closure)
        return self.decide(request, _("Correct the times"), closure, closures.correct, form)

    @action(description=_("Withdraw"), permissions=["act"])
    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        closure = self.visible_object(request, object_id)
        explanation = _("Only for a closure that never happened. It stays in the list, and counts no hours.")
        return self.decide(request, _("Withdraw"), closure, closures.withdraw, ReasonForm, explanation)

    @admin.display(description=_("hours closed"))
    def hours(self, closure: Closure) -> str:
        return f"{closure.hours:.1f}"

    @admin.display(description=_("reopened in spite of"))
    def in_spite_of(self, closure: Closure) -> str:
        return _shortfalls_in_words(closure.shortfalls)

    @admin.display(description=_("status"))
    def standing(self, closure: Closure) -> Words:
        if closure.withdrawn:
            return _("Withdrawn")
        return _("Road reopened") if closure.reopened_at else _("Road closed")


@admin.register(Patrol)
class PatrolAdmin(StretchLogAdmin[Patrol]):
    menu = (MenuItem(MenuGroup.MONITORING, 23, "directions_car"),)
    when_empty = _("A patrol is a drive along a road to see whether it is clear. Call one on the storm page.")
    list_display = ("stretch", "assignee", "called_at", "reported_at", "standing")
    list_select_related = ("stretch__route", "assignee")
    ordering = ("-called_at",)
    fields = (*list_display, "called_by", "reported_by", "notes", "withdrawal_reason")
    actions_detail = ("report", "withdraw")
    offered_while = {"report": lambda patrol: patrol.is_out, "withdraw": lambda patrol: not patrol.withdrawn}

    def get_urls(self) -> list[URLPattern]:
        call = path("call/", self.admin_site.admin_view(self.call), name="maintenance_patrol_call")
        return [call, *super().get_urls()]

    def call(self, request: HttpRequest) -> HttpResponse:
        stretch, form = self.chosen_stretch(request), partial(PatrolForm, user=user_of(request))
        explanation = _("Ring them too. Do not count on a message being read in a storm.")
        return self.decide(request, _("Call a patrol"), stretch, patrols.call, form, explanation)

    @action(description=_("Report the patrol"), permissions=["act"])
    def report(self, request: HttpRequest, object_id: str) -> HttpResponse:
        patrol = self.visible_object(request, object_id)
        explanation = _("If a slope has failed, record the failure too, so that the slope is flagged.")
        return self.decide(request, _("Report the patrol"), patrol, patrols.report, ReportForm, explanation)

    @action(description=_("Withdraw"), permissions=["act"])
    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        patrol = self.visible_object(request, object_id)
        explanation = _("This calls the patrol off, or takes back its report.")
        return self.decide(request, _("Withdraw"), patrol, patrols.withdraw, ReasonForm, explanation)

    @admin.display(description=_("status"))
    def standing(self, patrol: Patrol) -> Words:
        return _("Withdrawn") if patrol.withdrawn else patrol.get_finding_display() or _("On patrol")
