import copy
from collections.abc import Callable

from django import forms
from django.contrib import admin, messages
from django.db.models import Field, QuerySet
from django.db.models.fields.related import RelatedField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance.forms import MeasureField
from maintenance.models import UpkeepSchedule
from maintenance.services import schedules
from slopeasset.accounts.access import ORDER_OWNERS, may, user_of, visible
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.forms import date_field
from slopeasset.common.types import Values, Words

Status = UpkeepSchedule.Status


class ScheduleForm(forms.ModelForm):
    user: User
    measure = MeasureField()

    def clean(self) -> Values:
        values = self.cleaned_data
        if not self.errors:
            schedule = copy.copy(self.instance)
            for name in values.keys() - {"slopes"}:
                setattr(schedule, name, values[name])
            schedules.check(schedule, values["slopes"], self.user)
        return values


class BehindFilter(admin.SimpleListFilter):
    title = _("rounds")
    parameter_name = "behind"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [("yes", _("A round is missed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(is_behind=True) if self.value() else queryset


@admin.register(UpkeepSchedule)
class ScheduleAdmin(ScopedAdmin[UpkeepSchedule]):
    menu = (MenuItem(MenuGroup.WORKS, 25, "event_repeat"),)
    when_empty = _("Add a schedule for work that comes round again, such as clearing drains.")
    form = ScheduleForm
    list_display = ("name", "measure", "route", "district", "owner", "next_due_on", "every_months", "state")
    list_filter = (BehindFilter, "status", DistrictFilter)
    list_select_related = ("measure", "route", "district", "owner")
    search_fields = ("name",)
    ordering = ("next_due_on", "pk")
    autocomplete_fields = ("slopes",)
    view_on_site = False
    fieldsets = (
        (None, {"fields": ("name", "measure", "quantity", "owner", "instructions")}),
        (_("Where: a route, or some slopes"), {"fields": ("district", "route", "slopes")}),
        (_("When"), {"fields": ("next_due_on", "every_months", "days_ahead")}),
    )
    actions_detail = ("pause", "resume", "end")
    offered_while = {
        "pause": lambda schedule: schedule.status == Status.ACTIVE,
        "resume": lambda schedule: schedule.status != Status.ACTIVE,
        "end": lambda schedule: schedule.status != Status.ENDED,
    }
    list_before_template = "maintenance/_about_upkeep.html"
    change_form_outer_before_template = "maintenance/_schedule.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[UpkeepSchedule]:
        return visible(UpkeepSchedule.objects.with_state(), request.user)

    def has_change_permission(self, request: HttpRequest, obj: UpkeepSchedule | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.status == Status.ENDED)

    def get_form(
        self, request: HttpRequest, obj: UpkeepSchedule | None = None, change: bool = False, **options: object
    ) -> type[forms.ModelForm]:
        form = super().get_form(request, obj, change, **options)
        return type(form.__name__, (form,), {"user": user_of(request)})

    def get_field_queryset(self, db: str | None, db_field: RelatedField, request: HttpRequest) -> QuerySet:
        if db_field.name == "owner":
            return visible(User.with_role(ORDER_OWNERS), user_of(request), "assign")
        return super().get_field_queryset(db, db_field, request)

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: object) -> forms.Field | None:
        if db_field.name == "next_due_on":
            return date_field(_("Next due on"))
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_related(self, request: HttpRequest, form: forms.ModelForm, formsets: list, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        schedules.raise_due(form.instance)

    def has_step_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", UpkeepSchedule)

    @action(description=_("Pause"), permissions=["step"], icon="pause")
    def pause(self, request: HttpRequest, object_id: str) -> HttpResponse:
        why = _("No more orders are raised until it is resumed. Those already raised stay open.")
        return self._step(request, object_id, _("Pause"), schedules.pause, why)

    @action(description=_("Resume"), permissions=["step"], icon="play_arrow")
    def resume(self, request: HttpRequest, object_id: str) -> HttpResponse:
        why = _("It goes on from its next due date. Rounds whose day has passed meanwhile are not raised.")
        return self._step(request, object_id, _("Resume"), schedules.resume, why)

    @action(description=_("End the schedule"), permissions=["step"], icon="stop")
    def end(self, request: HttpRequest, object_id: str) -> HttpResponse:
        why = _("No more orders are raised, and it can no longer be edited. Those already raised stay open.")
        return self._step(request, object_id, _("End the schedule"), schedules.end, why)

    def _step(
        self, request: HttpRequest, object_id: str, title: Words, step: Callable[[UpkeepSchedule], None], why: Words
    ) -> HttpResponse:
        schedule = self.visible_object(request, object_id)

        def act() -> HttpResponse:
            step(schedule)
            messages.success(request, f"{schedule}: {schedule.get_status_display()}")
            return redirect(schedule)

        return self.ask(request, title, act, explanation=f"{schedule}: {why}")

    @admin.display(description=_("status"), ordering="status")
    def state(self, schedule: UpkeepSchedule) -> str:
        if schedule.is_behind:
            badge = '{} <span class="badge level-4">{}</span>'
            return format_html(badge, schedule.get_status_display(), _("A round is missed"))
        return schedule.get_status_display()
