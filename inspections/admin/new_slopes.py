"""Where an engineer decides on a slope that an inspector has registered."""

from functools import partial

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import DropdownFilter
from unfold.decorators import action
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from inspections.models import Inspection, NewSlope, UrgentReport
from inspections.services import new_slopes
from slopeasset.accounts.access import ENGINEERS, may, user_of
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Values, Words
from slopes.forms import AttachForm
from slopes.models import Failure, Slope
from slopes.models.incidents import place_text


class CodeForm(forms.Form):
    code = forms.CharField(label=_("Its code in the register"), max_length=100, widget=UnfoldAdminTextInputWidget)


class RejectionForm(forms.Form):
    note = forms.CharField(label=_("Why, for the inspector"), max_length=10_000, widget=UnfoldAdminTextareaWidget)


class UnconfirmedFilter(DropdownFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [(NewSlope.Status.UNCONFIRMED, NewSlope.Status.UNCONFIRMED.label)]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset & NewSlope.objects.unconfirmed() if self.value() else queryset


@admin.register(NewSlope)
class NewSlopeAdmin(ReadOnlyAdmin[NewSlope]):
    menu = (
        MenuItem(
            MenuGroup.FIELD,
            35,
            "add_location_alt",
            query="status=unconfirmed",
            when_empty=_("No new slope awaits an engineer's decision."),
            daily_for=ENGINEERS,
        ),
    )
    when_empty = _("An inspector who finds a slope that the register lacks adds it in the field app.")
    list_display = ("slope", "place", "recorded_at", "reported_by", "standing")
    list_select_related = ("slope__route", "reported_by")
    list_filter = (DistrictFilter, UnconfirmedFilter)
    list_before_template = "inspections/_about_new_slopes.html"
    search_fields = ("code", "slope__code", "slope__name")
    ordering = ("-recorded_at",)
    view_on_site = False
    fields = ("standing", "code", "description", "reported_by", "recorded_at", "reviewed_by", "review_note")
    change_form_before_template = "inspections/_new_slope.html"
    actions_detail = ("confirm", "merge", "reject", "reopen")
    offered_while = {
        **dict.fromkeys(("confirm", "merge", "reject"), lambda new: new.is_unconfirmed),
        "reopen": lambda new: not new.is_unconfirmed,
    }

    def render_change_form(self, request: HttpRequest, context: Values, **options: object) -> HttpResponse:
        context |= self._evidence(request, context["original"].slope)
        return super().render_change_form(request, context, **options)

    def has_decide_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", NewSlope)

    @action(description=_("Confirm"), permissions=["decide"], icon="check")
    def confirm(self, request: HttpRequest, object_id: str) -> HttpResponse:
        new = self.visible_object(request, object_id)

        def act(code: str) -> HttpResponse:
            new_slopes.confirm(new, user_of(request), code)
            messages.success(
                request, _("The slope is confirmed. Check its entry in the register, and add what you know.")
            )
            return redirect(new.slope)

        text = _("It keeps its records. Phones that still use the provisional code lose nothing.")
        return self.ask(request, _("Confirm %(slope)s") % {"slope": new}, act, CodeForm, text)

    @action(description=_("Already registered"), permissions=["decide"], icon="merge")
    def merge(self, request: HttpRequest, object_id: str) -> HttpResponse:
        new = self.visible_object(request, object_id)

        def act(slope: Slope) -> HttpResponse:
            new_slopes.merge(new, user_of(request), slope)
            return redirect(new)

        text = _(
            "That slope takes over the inspections, reports, failures and photos, and any that arrive later. "
            "Approved inspections go back for review beside its history. Its entry in the register is not changed."
        )
        form = partial(AttachForm, user=user_of(request), initial={"slope": request.GET.get("slope")})
        return self.ask(request, _("Which slope is %(slope)s?") % {"slope": new}, act, form, text)

    @action(description=_("Reject"), permissions=["decide"], icon="block")
    def reject(self, request: HttpRequest, object_id: str) -> HttpResponse:
        new = self.visible_object(request, object_id)

        def act(note: str) -> HttpResponse:
            new_slopes.reject(new, user_of(request), note)
            return redirect(new)

        text = _(
            "The slope is retired, and leaves every list with whatever was found on it. "
            "If more arrives for it from the field, it comes back."
        )
        return self.ask(request, _("Reject %(slope)s") % {"slope": new}, act, RejectionForm, text)

    @action(description=_("Undo the decision"), permissions=["decide"], icon="undo")
    def reopen(self, request: HttpRequest, object_id: str) -> HttpResponse:
        new = self.visible_object(request, object_id)

        def act() -> HttpResponse:
            new_slopes.reopen(new, user_of(request))
            return redirect(new)

        text = _("The slope is unconfirmed again, and gets back any records that went to another.")
        return self.ask(request, _("Undo the decision"), act, explanation=text)

    @admin.display(description=_("place"))
    def place(self, new: NewSlope) -> str:
        slope = new.slope
        where = slope.place if slope.route else place_text(None, None, slope.longitude, slope.latitude)
        return f"{where} {slope.name}".strip()

    @admin.display(description=_("status"))
    def standing(self, new: NewSlope) -> str:
        return format_html('<span class="badge level-{}">{}</span>', 3 if new.is_unconfirmed else 0, new.status.label)

    def _evidence(self, request: HttpRequest, slope: Slope) -> Context:
        return {
            "neighbours": new_slopes.neighbours(slope, user_of(request)),
            "may_decide": self.has_decide_permission(request),
            "counts": {
                model._meta.verbose_name_plural: model.objects.standing().filter(slope=slope).count()
                for model in (Inspection, UrgentReport, Failure)
            },
        }
