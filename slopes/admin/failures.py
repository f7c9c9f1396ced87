from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import DropdownFilter
from unfold.decorators import action

from slopeasset.accounts.access import OFFICE_STAFF, may, require, user_of
from slopeasset.common.admin.base import DistrictFilter
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopeasset.tabular.buttons import import_button
from slopes import quantities
from slopes.admin.evidence import IncidentAdmin
from slopes.forms import AttachForm, FailureForm, NewSlopeForm, SeverityForm
from slopes.models import Failure, Incident, Slope, SlopeRecord
from slopes.models.incidents import MINOR
from slopes.services import failures, suggestions
from slopes.tables import FAILURES, FAILURES_EXPORT

SUGGESTIONS_SHOWN = 50


class StandingFilter(DropdownFilter):
    title = _("status")
    parameter_name = "standing"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [("urgent", _("Urgent")), ("minor", _("Minor"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "urgent":
            return queryset & Failure.objects.urgent()
        return queryset.filter(MINOR) if self.value() == "minor" else queryset


@admin.register(Failure)
class FailureAdmin(IncidentAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 40, "landslide"),)
    when_empty = _(
        "Slips and rockfalls are recorded here or in the field app. Import past ones too: they improve the ranking."
    )
    list_display = ("where", "dated", "kind", "size", "summary", "resolved")
    list_select_related = ("slope", "route")
    list_filter = (
        DistrictFilter,
        StandingFilter,
        *((name, admin.EmptyFieldListFilter) for name in ("slope", "resolved_on", "withdrawn_at")),
    )
    search_fields = ("slope__code", "named_slope", "route__name")
    autocomplete_fields = ("slope", "route")
    form = FailureForm
    view_on_site = False
    actions = ("attach_selected", *FAILURES_EXPORT.actions())
    actions_list = ("suggested_slopes", "import_file")
    actions_detail = ("resolve", "correct_severity", "attach", "register_here", "withdraw", "reinstate")
    offered_while = {
        **IncidentAdmin.offered_while,
        **dict.fromkeys(("correct_severity", "attach"), lambda failure: not failure.withdrawn_at),
        "register_here": lambda failure: not (failure.slope_id or failure.withdrawn_at),
    }
    import_file = import_button(FAILURES)

    def get_fieldsets(self, request: HttpRequest, obj: Failure | None = None) -> Any:
        where = {"fields": ("slope", ("route", "chainage"), ("longitude", "latitude"), "district")}
        harm = ("volume", "reached_road"), ("closure_hours", "casualties"), "cost"
        what = (_("What happened"), {"fields": (("date", "kind"), "description", *harm)})
        if obj:
            record = ("named_slope", "reported_by", "resolved_on", "resolved_by", "resolution")
            return (_("Where"), where), what, (_("Record"), {"fields": record})
        how = _(
            "Give the slope, or a route and chainage, or a position. If no registered slope is there, "
            "the failure is kept in its district, and can be attached to a slope later."
        )
        resolved = [(None, {"fields": ("resolved_on",)})] if user_of(request).has_role(OFFICE_STAFF) else []
        return (_("Where"), where | {"description": how}), what, *resolved

    def get_urls(self) -> list[URLPattern]:
        pages = (
            ("suggested/match/", self.match_again, "slopes_failure_match"),
            ("suggested/named/", self.register_named, "slopes_failure_register_named"),
        )
        return [
            path(url, self.admin_site.admin_view(view), name=name) for url, view, name in pages
        ] + super().get_urls()

    def save_model(self, request: HttpRequest, obj: Incident, form: forms.ModelForm, change: bool) -> None:
        failures.record_failure(form.cleaned_data | {"id": obj.pk}, user_of(request))
        obj.refresh_from_db()
        self.say_if_back_in_use(request, obj)
        if obj.slope is None:
            messages.warning(request, _("No slope in your districts is there. The failure is kept without one."))

    def response_post_save_add(self, request: HttpRequest, obj: SlopeRecord) -> HttpResponse:
        return redirect(obj.slope or self.list_url)

    def has_office_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return user_of(request).has_role(OFFICE_STAFF)

    @action(description=_("Size and harm"), permissions=["office"], icon="edit")
    def correct_severity(self, request: HttpRequest, object_id: str) -> HttpResponse:
        failure = self.visible_object(request, object_id)

        def act(**given: float | bool | None) -> HttpResponse:
            # Only what this user changed, so that what a colleague added meanwhile stands.
            changed = {name: given[name] for name in SeverityForm(request.POST).changed_data}
            failures.correct_severity(failure, changed, user_of(request))
            return self._back_to(request, failure, _("Saved: %(record)s."))

        form = partial(SeverityForm, initial={name: getattr(failure, name) for name in failures.SEVERITY})
        return self.ask(request, _("Size and harm of %(failure)s") % {"failure": failure}, act, form)

    @action(description=_("Attach to a slope"), permissions=["office"], icon="link")
    def attach(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self.attach_selected(
            request, self.get_queryset(request).filter(pk=self.visible_object(request, object_id).pk)
        )

    @admin.action(description=_("Attach to a slope"), permissions=["office"])
    def attach_selected(self, request: HttpRequest, selection: QuerySet[Failure]) -> HttpResponse:
        def act(slope: Slope) -> HttpResponse:
            failures.attach(dict.fromkeys(selection.values_list("pk", flat=True), slope.pk), user_of(request))
            return redirect(slope)

        text = _(
            "Failures chosen: %(count)s. They will count in this slope's history, and flag it while they are urgent."
        )
        form = partial(AttachForm, user=user_of(request))
        return self.ask(request, _("Attach to a slope"), act, form, text % {"count": selection.count()})

    @action(description=_("Suggested slopes"), permissions=["view"], icon="add_location_alt", url_path="suggested")
    def suggested_slopes(self, request: HttpRequest) -> HttpResponse:
        found = suggestions.clusters(user_of(request))
        suggested = [cluster for cluster in found if len(cluster.falls) >= suggestions.FEWEST]
        return self.page(
            request,
            "slopes/suggested_slopes.html",
            _("Suggested slopes"),
            clusters=suggested[:SUGGESTIONS_SHOWN],
            cluster_count=len(suggested),
            failure_count=sum(len(cluster.falls) for cluster in found),
            named_count=sum(bool(cluster.first.named_slope) for cluster in found),
            radius=suggestions.CLUSTER_RADIUS,
            may_register=may(request.user, "add", Slope),
        )

    def has_register_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "add", Slope)

    @action(description=_("Register a slope"), permissions=["register"], icon="add_location_alt")
    def register_here(self, request: HttpRequest, object_id: str) -> HttpResponse:
        user, failure = user_of(request), self.visible_object(request, object_id)
        if (cluster := suggestions.cluster_of(failure.pk, user)) is None:
            messages.info(request, _("This failure has a slope already, or is withdrawn."))
            return redirect(failure.slope or self.list_url)

        def act(**given: object) -> HttpResponse:
            slope = suggestions.register_cluster(cluster, given, user)
            messages.success(
                request, _("The slope is registered with its failures. Add its height, angle and material.")
            )
            return redirect(slope)

        text = _(
            "Failures near %(place)s: %(count)s. The new slope takes its place from them, and they become its history."
        )
        form = partial(NewSlopeForm, user=user, suggested=cluster.as_slope())
        return self.ask(
            request, _("Register a slope"), act, form, text % {"place": cluster.place, "count": len(cluster.falls)}
        )

    def register_named(self, request: HttpRequest) -> HttpResponse:
        require(request.user, "add", Slope)

        def act() -> HttpResponse:
            count = suggestions.register_named(user_of(request))
            return self.back_to_list(request, _("Slopes registered: %(count)s.") % {"count": count})

        text = _(
            "Each code that failures name becomes a slope, placed where they lie. A mistyped code would too. "
            "If you have the register as a file, import that instead."
        )
        return self.ask(request, _("Register every named slope"), act, explanation=text)

    def match_again(self, request: HttpRequest) -> HttpResponse:
        require(request.user, "add", Slope)

        def act() -> HttpResponse:
            count = failures.match_to_register(user_of(request))
            return self.back_to_list(request, _("Failures that found a slope: %(count)s.") % {"count": count})

        text = _("Each failure with no slope goes to the one that it names, or the one now registered where it lies.")
        return self.ask(request, _("Match them to the register again"), act, explanation=text)

    @admin.display(description=_("slope"), ordering="slope__code")
    def where(self, failure: Failure) -> str:
        if failure.slope:
            return failure.slope.code
        return format_html('{} <span class="badge level-0">{}</span>', failure.place, _("No slope"))

    @admin.display(description=quantities.VOLUME.title, ordering="volume")
    def size(self, failure: Failure) -> str | None:
        return None if failure.volume is None else f"{failure.volume:,.10g}"

    @admin.display(description=_("resolved on"), ordering="resolved_on")
    def resolved(self, failure: Failure) -> date | str:  # type: ignore[override]
        if failure.resolved_on or failure.withdrawn_at or failure.is_news:
            return super().resolved(failure)
        return format_html('<span class="badge level-0">{}</span>', _("Minor") if failure.is_minor else _("History"))
