from functools import partial
from typing import TYPE_CHECKING

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import localize
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from inspections.admin.comparison import compared, shown
from inspections.choices import Grade
from inspections.models import Inspection, Photo
from inspections.models.checklist import known_items
from inspections.services import review
from inspections.tables import INSPECTIONS, INSPECTIONS_EXPORT
from slopeasset.accounts.access import ENGINEERS, may, user_of, visible
from slopeasset.common.admin.base import DistrictFilter
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.admin.repeats import once
from slopeasset.common.types import Context, Words
from slopeasset.tabular.buttons import import_button
from slopes.admin.withdrawal import WithdrawableAdmin
from slopes.models import Slope

if TYPE_CHECKING:

    class Listed(Inspection):
        """An inspection with what the admin's list adds to it."""

        photo_count: int | None


Status = Inspection.Status
QUEUE = "status__exact=submitted"


class ReviewForm(forms.Form):
    grade = forms.ChoiceField(
        label=_("Confirm a grade"),
        choices=[("", pgettext_lazy("to confirm none", "No grade")), *Grade.choices],
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=_("Optional, with approval. It overrules the works' computed grade, and GS-SVM learns from it."),
    )
    note = forms.CharField(
        label=_("Note to the inspector"),
        max_length=10_000,
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
    )
    # The last change that the page showed. The template writes it, so that a page shown again has the new one.
    seen = forms.IntegerField(required=False, min_value=0, max_value=2**62, widget=forms.HiddenInput)


@admin.register(Inspection)
class InspectionAdmin(WithdrawableAdmin[Inspection]):
    menu = (
        MenuItem(
            MenuGroup.FIELD,
            10,
            "rate_review",
            _("Review queue"),
            query=QUEUE,
            when_empty=_("No inspection awaits review. Each arrives here when an inspector sends it."),
            daily_for=ENGINEERS,
        ),
        MenuItem(MenuGroup.FIELD, 20, "assignment"),
        MenuItem(MenuGroup.FIELD, 90, "smartphone", _("Field app"), "field:app"),
    )
    when_empty = _("Inspections arrive from the field app. Earlier ones can be imported from a file.")
    list_display = ("slope", "made", "inspector", "status", "defects", "confirmed_grade", "photos_received")
    list_select_related = ("slope", "inspector")
    list_filter = (DistrictFilter, "status")
    search_fields = ("slope__code",)
    search_help_text = _("A slope's whole code")
    sortable_by = ()
    actions = INSPECTIONS_EXPORT.actions()
    actions_list = ("import_file",)
    import_file = import_button(INSPECTIONS)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        # Each order is read from an index. The queue starts with what has waited longest.
        if request.GET.get("status__exact") == Status.SUBMITTED:
            return ("date", "pk")
        return ("-date", "-time", "-pk") if request.GET.get("slope") or request.GET.get("q") else ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        photos = Photo.objects.filter(inspection=OuterRef("pk")).order_by().values("inspection")
        return super().get_queryset(request).annotate(photo_count=Subquery(photos.annotate(n=Count("*")).values("n")))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not search_term:
            return queryset, False
        # A whole code, and its slope found first, so that the database never walks through the inspections.
        slopes = Slope.objects.filter(code__iexact=search_term.strip())
        return queryset.filter(slope__in=list(slopes.values_list("pk", flat=True))), False

    @admin.display(description=_("date"))
    def made(self, inspection: Inspection) -> str:
        return localize(inspection.date) + ("" if inspection.time is None else f" {inspection.time:%H:%M}")

    @admin.display(description=_("grade confirmed by an engineer"))
    def confirmed_grade(self, inspection: Inspection) -> str:
        return inspection.get_grade_display() if inspection.grade and inspection.status == Status.APPROVED else "–"

    @admin.display(description=_("defects at C or D"))
    def defects(self, inspection: "Listed") -> str:
        cells = (
            (item.code, shown(item, inspection.answers[item.code]))
            for item in known_items()
            if not item.is_of_site and item.grade(inspection.answers.get(item.code)) >= Grade.C
        )
        badges = ((cell.level, code, cell.text, cell.grade) for code, cell in cells)
        return format_html_join(" ", '<span class="badge level-{}">{} {}: {}</span>', badges) or "–"

    @admin.display(description=_("photos"))
    def photos_received(self, inspection: "Listed") -> str:
        return _photos_missing(inspection, inspection.photo_count or 0) or str(inspection.photo_count or "–")

    def effects_of_withdrawing(self, record: Inspection) -> list[Words]:
        effects = super().effects_of_withdrawing(record)
        if revisions := sum(version != record and not version.withdrawn_at for version in record.with_revisions()):
            text = ngettext(
                "Its %(count)s revision is withdrawn with it.",
                "Its %(count)s revisions are withdrawn with it.",
                revisions,
            )
            effects.append(text % {"count": revisions})
        if record.revises:
            effects.append(_("The version that it revises will count. To withdraw the whole visit, open the first."))
        return effects

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        inspection = self.visible_object(request, object_id)
        if request.method != "POST":
            return self._review_page(request, inspection)
        if not may(request.user, "change", Inspection):
            raise PermissionDenied
        form = ReviewForm(request.POST)
        if form.is_valid():
            try:
                return once(request, partial(self._review, request, inspection, **form.cleaned_data), self.list_url)
            except ValidationError as refusal:
                form.add_error(None, refusal)
        return self._review_page(request, inspection, form)

    def _review_page(self, request: HttpRequest, opened: Inspection, posted: ReviewForm | None = None) -> HttpResponse:
        # The last change is read before what is shown, so that one which comes between cannot pass for seen.
        family = opened.versions()
        seen, ids = review.last_change(family), [version.pk for version in family]
        versions = list(
            self.get_queryset(request).filter(pk__in=ids).select_related("slope", "inspector").order_by("pk")
        )
        inspection = versions[versions.index(opened)]
        revised = next((version for version in versions if version.pk == inspection.revises_id), None)
        stands = inspection.status not in (Status.SUPERSEDED, Status.WITHDRAWN)
        may_review = may(request.user, "change", Inspection)
        return self.page(
            request,
            "inspections/review.html",
            _("Inspection of %(slope)s on %(date)s") % {"slope": inspection.slope, "date": self.made(inspection)},
            inspection=inspection,
            rows=compared(inspection, revised, ids),
            revised=revised,
            versions=versions,
            newer=[one for one in versions if one.pk > inspection.pk and one.status == Status.SUBMITTED],
            photos=Photo.objects.filter(inspection__in=versions),
            photos_missing=_photos_missing(inspection, inspection.photos.count()),
            form=posted or ReviewForm(initial={"grade": review.grade_kept(inspection, versions)}),
            seen=seen,
            stands=stands,
            may_review=may_review,
            may_revise=stands and may(request.user, "add", Inspection),
        )

    def _review(
        self, request: HttpRequest, inspection: Inspection, grade: str, note: str, seen: int | None
    ) -> HttpResponse:
        was_waiting, engineer = inspection.status == Status.SUBMITTED, user_of(request)
        if "approve" in request.POST:
            review.approve(inspection, engineer, grade if "grade" in request.POST else None, note, seen)
        elif "return" not in request.POST:
            raise ValidationError(_("Choose Approve or Return."))
        elif grade not in ("", review.grade_kept(inspection, inspection.versions())):
            raise ValidationError(_("A grade is confirmed only with approval. Choose “No grade” to return it."))
        else:
            review.send_back(inspection, engineer, note, seen)
        outcome = [inspection.get_status_display()]
        if inspection.status == Status.APPROVED:
            outcome.append(inspection.get_grade_display() or str(_("no grade confirmed")))
        messages.success(request, f"{inspection}: {' · '.join(outcome)}")
        if not was_waiting:
            return redirect("admin:inspections_inspection_change", inspection.pk)
        waiting = visible(Inspection.objects.filter(status=Status.SUBMITTED), engineer).order_by("date", "pk")
        if following := waiting.first():
            return redirect("admin:inspections_inspection_change", following.pk)
        return redirect(f"{self.list_url}?{QUEUE}")


def _photos_missing(inspection: Inspection, received: int) -> str:
    if received >= inspection.photos_taken:
        return ""
    return _("%(received)s of %(taken)s photos received") % {"received": received, "taken": inspection.photos_taken}
