from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from inspections.choices import LEVEL_OF_GRADE, Grade
from inspections.engine.grades import grade_letter
from inspections.indicators import INDICATORS, NOT_PRESENT_TEXT
from inspections.models import Inspection, Photo
from inspections.models.limits import limits_of
from inspections.services import review
from inspections.services.history import last_seen
from inspections.tables import INSPECTIONS, INSPECTIONS_EXPORT
from slopeasset.accounts.access import may, visible
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.tabular.buttons import import_button
from slopes.models import RuleSet, Slope

Status = Inspection.Status
QUEUE = "status__exact=submitted"


class ReviewForm(forms.Form):
    grade = forms.ChoiceField(
        label=_("Confirm a grade"),
        choices=[("", _("No grade")), *Grade.choices],
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=_("Optional, and only with approval. It stands over the computed grade, and GS-SVM learns from it."),
    )
    note = forms.CharField(
        label=_("Note to the inspector"),
        max_length=10_000,
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
    )


def shown(value: float | str | None, unit: str, limits: tuple[float, ...]) -> dict[str, Any]:
    """A recorded value in words, with the grade that it earns."""
    if value is None or isinstance(value, str):
        return {"text": _("not present") if value == NOT_PRESENT_TEXT else _("not seen")}
    grade = Grade(grade_letter(value, limits))
    return {"text": f"{value:g} {unit}".strip(), "grade": grade.label, "level": LEVEL_OF_GRADE[grade]}


@admin.register(Inspection)
class InspectionAdmin(ReadOnlyAdmin):
    menu = (
        MenuItem(MenuGroup.FIELD, 10, "rate_review", _("Review queue"), query=QUEUE),
        MenuItem(MenuGroup.FIELD, 20, "assignment"),
        MenuItem(MenuGroup.FIELD, 90, "smartphone", _("Field app"), "field:app"),
    )
    list_display = ("slope", "date", "inspector", "status", "defects", "grade", "photos_received")
    list_select_related = ("slope", "inspector")
    list_filter = (DistrictFilter, "status")
    search_fields = ("slope__code",)
    search_help_text = _("A slope's whole code")
    sortable_by = ()
    actions = INSPECTIONS_EXPORT.actions()
    actions_list = ("import_file",)
    import_file = import_button(INSPECTIONS)

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        # Each order is read from an index. The queue starts with what has waited longest.
        if request.GET.get("status__exact") == Status.SUBMITTED:
            return ("date", "pk")
        return ("-date", "-pk") if request.GET.get("slope") or request.GET.get("q") else ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        photos = Photo.objects.filter(inspection=OuterRef("pk")).order_by().values("inspection")
        return super().get_queryset(request).annotate(photo_count=Subquery(photos.annotate(n=Count("*")).values("n")))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not search_term:
            return queryset, False
        # A whole code, and its slope found first, so that the database never walks through the inspections.
        slopes = Slope.objects.filter(code__iexact=search_term.strip())
        return queryset.filter(slope__in=list(slopes.values_list("pk", flat=True))), False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist, limits = super().get_changelist_instance(request), limits_of(RuleSet.in_use())
        for inspection in changelist.result_list:
            inspection.limits = limits
        return changelist

    @admin.display(description=_("defects at C or D"))
    def defects(self, inspection: Any) -> str:
        cells = (
            (indicator.name, shown(value, indicator.unit, inspection.limits[indicator.name]))
            for indicator in INDICATORS
            if not indicator.register_field
            and (value := getattr(inspection, indicator.name) or 0) >= inspection.limits[indicator.name][1]
        )
        badges = ((cell["level"], code, cell["text"], cell["grade"]) for code, cell in cells)
        return format_html_join(" ", '<span class="badge level-{}">{} {}: {}</span>', badges) or "–"

    @admin.display(description=_("photos"))
    def photos_received(self, inspection: Any) -> str:
        counts = {"received": inspection.photo_count or 0, "taken": inspection.photos_taken}
        if counts["received"] < counts["taken"]:
            return _("%(received)s of %(taken)s photos received") % counts
        return str(counts["received"] or "–")

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        inspection = self.visible_object(request, object_id)
        may_review = may(request.user, "change", Inspection)
        form = ReviewForm(request.POST or None, initial={"grade": inspection.grade})
        if request.method == "POST" and not may_review:
            raise PermissionDenied
        if form.is_valid():
            try:
                return self._review(request, inspection, **form.cleaned_data)
            except ValidationError as refusal:
                form.add_error(None, refusal)

        family = [version.pk for version in review.versions(inspection)]
        versions = list(self.get_queryset(request).filter(pk__in=family).order_by("pk"))
        revised = next((version for version in versions if version.pk == inspection.revises_id), None)
        return self.page(
            request,
            "inspections/review.html",
            _("Inspection of %(slope)s on %(date)s") % {"slope": inspection.slope, "date": inspection.date},
            inspection=inspection,
            rows=_compared(inspection, revised, family),
            revised=revised,
            versions=versions,
            photos=Photo.objects.filter(inspection__in=versions),
            photos_missing=(inspection.photo_count or 0) < inspection.photos_taken and self.photos_received(inspection),
            form=form if may_review and inspection.status != Status.SUPERSEDED else None,
            refusals=form.non_field_errors(),
            may_revise=may(request.user, "add", Inspection),
        )

    def _review(self, request: Any, inspection: Inspection, grade: str, note: str) -> HttpResponse:
        was_waiting = inspection.status == Status.SUBMITTED
        if "approve" in request.POST:
            review.approve(inspection, request.user, grade, note)
        elif "return" not in request.POST:
            raise ValidationError(_("Choose Approve or Return."))
        elif grade:
            raise ValidationError(_("A grade is confirmed only with approval. Choose “No grade” to return it."))
        else:
            review.send_back(inspection, request.user, note)
        messages.success(request, f"{inspection}: {inspection.get_status_display()}")
        if not was_waiting:
            return redirect("admin:inspections_inspection_change", inspection.pk)
        waiting = visible(Inspection.objects.filter(status=Status.SUBMITTED), request.user).order_by("date", "pk")
        if following := waiting.first():
            return redirect("admin:inspections_inspection_change", following.pk)
        return redirect(f"{reverse('admin:inspections_inspection_changelist')}?{QUEUE}")


def _compared(inspection: Inspection, revised: Inspection | None, family: list[int]) -> list[dict[str, Any]]:
    """A row for each indicator: this visit, the version that it revises, and what was seen before."""
    before = Q(date__lt=inspection.date) | Q(date=inspection.date, pk__lt=inspection.pk)
    earlier = Inspection.objects.filter(before, slope=inspection.slope).exclude(pk__in=family)
    last, limits = last_seen(earlier)[inspection.slope_id], limits_of(RuleSet.in_use())
    now, was = inspection.indicators, revised.indicators if revised else {}
    rows = []
    for indicator in INDICATORS:
        code, scale = indicator.name, (indicator.unit, limits[indicator.name])
        seen = last.get(code)
        rows.append(
            {
                "indicator": indicator,
                "now": shown(now.get(code), *scale),
                "revised": shown(was.get(code), *scale),
                "changed": revised and now.get(code) != was.get(code),
                "last": seen and shown(seen["value"], *scale) | {"date": seen["date"]},
            }
        )
    return rows
