from collections.abc import Callable, Mapping
from datetime import date

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import localize
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminTextareaWidget

from slopeasset.accounts.access import may, user_of
from slopeasset.common.admin.base import DistrictFilter
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopeasset.tabular.buttons import import_button
from slopes.admin.vouching import VouchingAdmin
from slopes.admin.withdrawal import OFFERED_WHILE, WithdrawableAdmin
from slopes.assessment_table import ASSESSMENTS
from slopes.models import Assessment, Incident, SlopeRecord
from slopes.models.evidence import ASSESSED_INPUTS
from slopes.signals import assessment_recorded


class EvidenceAdmin(WithdrawableAdmin):
    """A dated record of a slope that is entered by a form."""

    autocomplete_fields: tuple[str, ...] = ("slope",)
    list_select_related: tuple[str, ...] = ("slope",)
    search_fields: tuple[str, ...] = ("slope__code",)
    ordering = ("-date",)

    @admin.display(description=_("date"), ordering="date")
    def dated(self, record: Assessment | Incident) -> date | str:
        if record.withdrawn_at:
            return format_html('<s>{}</s> <span class="badge">{}</span>', localize(record.date), _("Withdrawn"))
        return record.date

    def response_post_save_add(self, request: HttpRequest, obj: SlopeRecord) -> HttpResponse:
        return redirect(obj.slope)


@admin.register(Assessment)
class AssessmentAdmin(VouchingAdmin, EvidenceAdmin):
    when_empty = _("An engineer records an assessment on a slope's page, or imports a file of them.")
    vouches_for = ASSESSED_INPUTS
    menu = (MenuItem(MenuGroup.REGISTER, 30, "verified"),)
    list_display = ("slope", "dated", "state", "fos", "expires_on", "reference")
    list_filter = (DistrictFilter, "state")
    fields = ("slope", "date", "state", "fos", "expires_on", "reference", "notes")
    change_form_outer_after_template = "scoring/sheets/_of_assessment.html"
    actions_list = ("import_file",)
    import_file = import_button(ASSESSMENTS)

    def save_model(self, request: HttpRequest, obj: Assessment, form: forms.ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        assessment_recorded.send(Assessment, assessment=obj, engineer=user_of(request))


class ResolutionForm(forms.Form):
    resolution = forms.CharField(label=_("How it was resolved"), max_length=10_000, widget=UnfoldAdminTextareaWidget)


class IncidentAdmin(EvidenceAdmin):
    list_display: tuple[str, ...] = ("slope", "dated", "summary", "resolved")
    list_filter: tuple[object, ...] = (
        DistrictFilter,
        ("resolved_on", admin.EmptyFieldListFilter),
        ("withdrawn_at", admin.EmptyFieldListFilter),
    )
    actions_detail = ("resolve", *EvidenceAdmin.actions_detail)
    offered_while: Mapping[str, Callable[[Incident], bool]] = {
        "resolve": lambda incident: not (incident.resolved_on or incident.withdrawn_at),
        **OFFERED_WHILE,
    }
    change_form_after_template = "inspections/_incident_photos.html"

    def get_fields(self, request: HttpRequest, obj: SlopeRecord | None = None) -> tuple[str, ...]:
        return ("slope", "date", "description") + (
            ("reported_by", "resolved_on", "resolved_by", "resolution") if obj else ()
        )

    def save_model(self, request: HttpRequest, obj: Incident, form: forms.ModelForm, change: bool) -> None:
        obj.reported_by = user_of(request)
        super().save_model(request, obj, form, change)
        self.say_if_back_in_use(request, obj)

    def say_if_back_in_use(self, request: HttpRequest, obj: Incident) -> None:
        if obj.put_slope_back_in_use:
            text = _("Slope %(back_in_use)s was retired, and is now back in use.")
            messages.warning(request, text % {"back_in_use": obj.slope})

    def effects_of_withdrawing(self, record: Incident) -> list[Words]:
        effects = [
            *super().effects_of_withdrawing(record),
            _("Those who were told of it are told of this. If only its date or slope is wrong, enter it again."),
        ]
        if record.put_slope_back_in_use:
            effects.append(_("It put a retired slope back in use. Retire the slope again if that is right."))
        return effects

    def has_resolve_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", self.model)

    @action(description=_("Resolve"), permissions=["resolve"], icon="task_alt")
    def resolve(self, request: HttpRequest, object_id: str) -> HttpResponse:
        incident = self.visible_object(request, object_id)

        def act(resolution: str) -> HttpResponse:
            incident.resolve(user_of(request), resolution)
            return redirect(incident.slope or incident)

        title = _("Resolve %(incident)s") % {"incident": incident}
        return self.ask(request, title, act, ResolutionForm, incident.description)

    @admin.display(description=_("resolved on"), ordering="resolved_on")
    def resolved(self, incident: Incident) -> date | str:
        if incident.withdrawn_at:
            return incident.resolved_on or "–"
        return incident.resolved_on or format_html('<span class="badge level-5">{}</span>', _("Unresolved"))

    @admin.display(description=_("description"))
    def summary(self, incident: Incident) -> str:
        return Truncator(incident.description).chars(80)
