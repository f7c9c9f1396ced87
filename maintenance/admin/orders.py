from collections.abc import Callable
from decimal import Decimal
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.db.models import Field, QuerySet
from django.db.models.fields.related import RelatedField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminSelectWidget

from maintenance.admin import actions
from maintenance.choices import Stage, Whose
from maintenance.forms import AcceptReportForm, FinishForm, ReasonForm
from maintenance.models import Measure, Visit, WorkOrder, WorkReport
from maintenance.models.measures import effects_of, label_of, need_choices, unit_of
from maintenance.models.orders import WorkOrderQuerySet
from maintenance.services import acceptance, orders
from maintenance.templatetags.works_panel import dated, money, owned_by, quantity
from slopeasset.accounts.access import OFFICE_STAFF, ORDER_OWNERS, may, require, user_of, visible
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.forms import date_field
from slopeasset.common.types import Words
from slopeasset.tabular.exporter import Export
from slopes.models import Slope


def _as_number(cost: Decimal | None) -> float | None:
    return None if cost is None else float(cost)


EXPORT = Export(
    "work-orders",
    {
        "id": "pk",
        "code": "slope__code",
        "measure": ("need", label_of),
        "name": "measure__name",
        "quantity": "quantity",
        "unit": ("need", unit_of),
        "owner": "holder",
        "estimated_cost": ("estimated_cost", _as_number),
        "actual_cost": ("actual_cost", _as_number),
        **{name: name for name in ("deadline", "status", "finished_on", "notes")},
        "is_example": "measure__is_example",
    },
    slope="slope__",
    labels={"unit": _("unit"), "owner": _("owner")},
)
# Each with the kind of record that it adds.
SLOPE_ACTIONS = {"order": (WorkOrder, actions.raise_work_orders), "assign": (Visit, actions.assign_visits)}


def _marked(value: Words | int, is_ours: bool) -> str:
    return format_html('{} <small class="quiet">{}</small>', value, _("ours, assumed") if is_ours else "")


@admin.register(Measure)
class MeasureAdmin(ScopedAdmin[Measure]):
    menu = (MenuItem(MenuGroup.WORKS, 30, "sell"),)
    when_empty = _("Add each kind of work that you order, with its price.")
    list_display = ("title", "price", "fixed", "outcome", "life", "days", "state")
    list_filter = ("retired", "is_example")
    ordering = ("pk",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        # A cheaper measure changes every district's estimates, as a changed price does.
        return self.has_change_permission(request)

    def get_readonly_fields(self, request: HttpRequest, obj: Measure | None = None) -> tuple[str, ...]:
        # Work orders rely on a measure's purpose for their unit.
        return ("purpose", "unit") if obj else ("unit",)

    def get_fields(self, request: HttpRequest, obj: Measure | None = None) -> tuple[str, ...]:
        price = ("unit", "unit_cost", "fixed_cost", "is_example")
        return "purpose" if obj else "need", "name", *price, "effect", "service_life", "days", "retired"

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **options: object) -> forms.Field | None:
        if db_field.name == "need":
            return forms.ChoiceField(label=_("Purpose"), choices=need_choices, widget=UnfoldAdminSelectWidget)
        return super().formfield_for_dbfield(db_field, request, **options)

    @admin.display(description=_("purpose"))
    def purpose(self, measure: Measure) -> str:
        return label_of(measure.need)

    @admin.display(description=_("measure"))
    def title(self, measure: Measure) -> str:
        return f"{measure.name} ({label_of(measure.need)})" if measure.name else str(measure)

    @admin.display(description=_("counted by"))
    def unit(self, measure: Measure) -> Words:
        return measure.unit if measure.need else "–"

    @admin.display(description=_("effect"))
    def outcome(self, measure: Measure) -> str:
        is_ours = not measure.effect and len(effects_of(measure.need)) > 1
        return _marked(measure.effect_in_use.label, is_ours)

    @admin.display(description=_("service life (years)"))
    def life(self, measure: Measure) -> str:
        return _marked(years, is_ours=not measure.service_life) if (years := measure.service_life_in_use) else "–"

    @admin.display(description=_("fixed cost"), ordering="fixed_cost")
    def fixed(self, measure: Measure) -> str:
        return money(measure.fixed_cost)

    @admin.display(description=_("status"), ordering="retired")
    def state(self, measure: Measure) -> Words:
        return _("Retired") if measure.retired else _("In use")

    @admin.display(description=_("unit cost"), ordering="unit_cost")
    def price(self, measure: Measure) -> str:
        return format_html("{} / {}", money(measure.unit_cost, measure.is_example), measure.unit)


class StageFilter(admin.SimpleListFilter):
    title = _("stage")
    parameter_name = "stage"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return list(Stage.choices)

    def queryset(self, request: HttpRequest, queryset: WorkOrderQuerySet) -> QuerySet:  # type: ignore[override]
        return queryset.at_stage(self.value())


class NeedFilter(admin.SimpleListFilter):
    title = _("purpose")
    parameter_name = "need__exact"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return need_choices()

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(need=self.value()) if self.value() else queryset


class OwnerFilter(admin.SimpleListFilter):
    title = _("owner")
    parameter_name = "whose"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return list(Whose.choices)

    def queryset(self, request: HttpRequest, queryset: WorkOrderQuerySet) -> QuerySet:  # type: ignore[override]
        return queryset.held(self.value(), user_of(request))


@admin.register(WorkOrder)
class WorkOrderAdmin(ScopedAdmin[WorkOrder]):
    menu = (MenuItem(MenuGroup.WORKS, 20, "construction", daily_for=OFFICE_STAFF),)
    when_empty = _("Tick slopes on the risk list and press “Raise work orders”, or accept a programme.")
    list_display = ("__str__", "work", "amount", "estimate", "spent", "held_by", "due", "state")
    list_filter = (StageFilter, OwnerFilter, "status", "origin", DistrictFilter, NeedFilter)
    list_select_related = ("slope", "measure")
    search_fields = ("slope__code", "holder")
    ordering = ("-pk",)
    view_on_site = False
    actions = tuple(EXPORT.actions())
    actions_detail = ("start", "finish", "cancel", "reopen")
    offered_while = {
        "start": lambda order: order.status == WorkOrder.Status.OPEN,
        "finish": lambda order: order.is_unfinished and not order.is_reported,
        "reopen": lambda order: order.status == WorkOrder.Status.FINISHED,
        "cancel": lambda order: order.is_unfinished,
    }
    change_form_outer_before_template = "maintenance/_order.html"
    change_form_outer_after_template = "slopes/_documents_of_record.html"
    fields = ("owner", "deadline", "quantity", "estimated_cost", "actual_cost", "instructions", "notes")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[WorkOrder]:
        return visible(WorkOrder.objects.with_state(), request.user)

    def get_readonly_fields(self, request: HttpRequest, obj: WorkOrder | None = None) -> tuple[str, ...]:
        return () if obj is None or obj.is_unfinished else orders.FIXED_ONCE_CLOSED

    def get_field_queryset(self, db: str | None, db_field: RelatedField, request: HttpRequest) -> QuerySet:
        return visible(User.with_role(ORDER_OWNERS), user_of(request), "assign")

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: object) -> forms.Field | None:
        if db_field.name == "deadline":
            return date_field(_("Deadline"))
        if db_field.name == "quantity":
            kwargs["help_text"] = _("The estimate follows a change of quantity, unless you change it too.")
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: WorkOrder, form: forms.ModelForm, change: bool) -> None:
        # The form has already written on `obj`, and a new estimate is worked out from the stored values.
        orders.amend(WorkOrder.objects.get(pk=obj.pk), **{name: form.cleaned_data[name] for name in form.changed_data})

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.act_on_slope)
        ours = [
            path(f"slope/<int:slope_id>/{name}/", view, {"name": name}, f"maintenance_slope_{name}")
            for name in SLOPE_ACTIONS
        ]
        decide = self.admin_site.admin_view(self.decide)
        ours += [
            path(
                f"<str:object_id>/report/<uuid:report_id>/{name}/",
                decide,
                {"accepts": accepts},
                f"maintenance_report_{name}",
            )
            for name, accepts in (("accept", True), ("return", False))
        ]
        return ours + super().get_urls()

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "upkeep_rounds" or super().lookup_allowed(lookup, value, request)

    def act_on_slope(self, request: HttpRequest, slope_id: int, name: str) -> HttpResponse:
        added, act = SLOPE_ACTIONS[name]
        slopes = visible(Slope.objects.filter(pk=slope_id), request.user)
        slope = get_object_or_404(slopes)
        require(request.user, "add", added)
        return act(self, request, slopes, slope.get_absolute_url())

    def has_step_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", WorkOrder)

    @action(description=_("Start work"), permissions=["step"], icon="play_arrow")
    def start(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._step(request, object_id, _("Start work"), orders.start, forms.Form)

    @action(description=_("Finish work"), permissions=["step"], icon="check")
    def finish(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._step(request, object_id, _("Finish work"), orders.finish, FinishForm)

    @action(description=_("Cancel order"), permissions=["step"], icon="close")
    def cancel(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._step(request, object_id, _("Cancel order"), orders.cancel, ReasonForm)

    @action(description=_("Reopen order"), permissions=["step"], icon="undo")
    def reopen(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return self._step(request, object_id, _("Reopen order"), orders.reopen, ReasonForm)

    def decide(self, request: HttpRequest, object_id: str, report_id: UUID, accepts: bool) -> HttpResponse:
        """The address names the report, so that an old page cannot decide on a later one."""
        require(request.user, "change", WorkReport)
        order = self.visible_object(request, object_id)
        report = get_object_or_404(order.reports, pk=report_id)
        step: Callable[..., WorkReport] = acceptance.accept if accepts else acceptance.send_back
        title, form = (_("Accept the report"), AcceptReportForm) if accepts else (_("Return the report"), ReasonForm)

        def act(**values: object) -> HttpResponse:
            step(report, user_of(request), **values)
            messages.success(request, f"{order}: {report.get_status_display()}")
            return redirect(order)

        about = f"{order}: {order.title} {quantity(order)}"
        return self.ask(request, title, act, form, about, "maintenance/decide.html", reports=[report])

    def _step(
        self, request: HttpRequest, object_id: str, title: Words, step: Callable[..., WorkOrder], form: type[forms.Form]
    ) -> HttpResponse:
        order = self.visible_object(request, object_id)

        def act(**values: object) -> HttpResponse:
            step(order, **values)
            messages.success(request, f"{order}: {order.get_status_display()}")
            return redirect(order)

        return self.ask(request, title, act, form, f"{order}: {order.title}")

    @admin.display(description=_("owner"), ordering="holder")
    def held_by(self, order: WorkOrder) -> str:
        return owned_by(order)

    @admin.display(description=_("status"), ordering="status")
    def state(self, order: WorkOrder) -> str:
        if order.is_reported or order.flag_gone:
            stage = Stage.REPORTED if order.is_reported else Stage.FLAG_GONE
            return format_html('{} <span class="badge level-3">{}</span>', order.get_status_display(), stage.label)
        return order.get_status_display()

    @admin.display(description=_("measure"))
    def work(self, order: WorkOrder) -> str:
        return order.title

    @admin.display(description=_("quantity"))
    def amount(self, order: WorkOrder) -> str:
        return quantity(order)

    @admin.display(description=_("estimated cost"), ordering="estimated_cost")
    def estimate(self, order: WorkOrder) -> str:
        return money(order.estimated_cost, order.is_example)

    @admin.display(description=_("actual cost"), ordering="actual_cost")
    def spent(self, order: WorkOrder) -> str:
        return "–" if order.actual_cost is None else money(order.actual_cost)

    @admin.display(description=_("deadline"), ordering="deadline")
    def due(self, order: WorkOrder) -> str:
        return dated(order.deadline, order.is_overdue)
