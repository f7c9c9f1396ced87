from django.contrib import admin, messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from monitoring.forms import ClearingForm, SurveyClearingForm
from monitoring.models import Alarm
from monitoring.services.depths import alarms_of_same_survey, clear_survey
from slopeasset.accounts.access import ENGINEERS, may, user_of
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


@admin.register(Alarm)
class AlarmAdmin(ReadOnlyAdmin[Alarm]):
    menu = (MenuItem(MenuGroup.MONITORING, 10, "notifications_active", daily_for=ENGINEERS),)
    when_empty = _("An alarm is raised when an instrument's readings reach its alarm level, or show rapid movement.")
    list_display = ("what", "status", "on_slope", "read_at", "cleared_at")
    list_select_related = ("instrument", "slope")
    list_filter = (DistrictFilter, ("cleared_at", admin.EmptyFieldListFilter), "cause")
    search_fields = ("instrument__code", "slope__code")
    ordering = (F("cleared_at").desc(nulls_first=True), "-pk")
    fields = ("what", "status", "on_slope", "read_at", "reading", "raised_at", "cleared_at", "cleared_by", "note")
    view_on_site = False
    actions_detail = ("clear",)
    offered_while = {"clear": lambda alarm: not alarm.cleared_at}

    def has_clear_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", Alarm)

    @action(description=_("Clear the alarm"), permissions=["clear"], icon="task_alt")
    def clear(self, request: HttpRequest, object_id: str) -> HttpResponse:
        alarm = self.visible_object(request, object_id)

        form = SurveyClearingForm if alarms_of_same_survey(alarm).exists() else ClearingForm

        def act(note: str, with_other_depths: bool = False) -> HttpResponse:
            if with_other_depths:
                clear_survey(alarm, user_of(request), note)
            else:
                alarm.clear(user_of(request), note)
            messages.success(request, _("The alarm is cleared."))
            return redirect(alarm.slope or alarm.instrument)

        explanation = _(
            "%(alarm)s. A later reading that is still over the level raises a new alarm. "
            "If the movement so far is accepted, first raise the instrument's level or reset its datum."
        ) % {"alarm": alarm.text}
        state = alarm.clearing_text or alarm.revision_text
        return self.ask(request, _("Clear the alarm"), act, form, explanation, "monitoring/clear.html", state=state)

    @admin.display(description=_("alarm"))
    def what(self, alarm: Alarm) -> str:
        return alarm.text

    @admin.display(description=_("status"))
    def status(self, alarm: Alarm) -> str:
        level, label = ("", _("Cleared")) if alarm.cleared_at else ("level-5", _("In alarm"))
        badge = format_html('<span class="badge {}">{}</span>', level, label)
        return (
            format_html('{} <span class="badge">{}</span>', badge, _("Wrong reading")) if alarm.is_disproved else badge
        )

    @admin.display(description=_("readings"))
    def reading(self, alarm: Alarm) -> str:
        link = format_html('<a class="link" href="{}">{}</a>', alarm.readings_url, _("See the reading"))
        return format_html("{} {}", alarm.revision_text, link)

    @admin.display(description=_("slope"))
    def on_slope(self, alarm: Alarm) -> str | None:
        slope = alarm.slope
        return format_html('<a class="link" href="{}">{}</a>', slope.get_absolute_url(), slope) if slope else None
