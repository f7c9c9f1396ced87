from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.models import CalculationSheet
from scoring.services.sheets import signing
from slopeasset.accounts.access import may, require, user_of, visible
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context
from slopes.models import Assessment


@admin.register(CalculationSheet)
class CalculationSheetAdmin(ReadOnlyAdmin[CalculationSheet]):
    menu = (MenuItem(MenuGroup.REGISTER, 32, "calculate"),)
    when_empty = _("A sheet is made when an engineer records an assessment of a slope that can be calculated.")
    list_display = ("assessment", "prepared_by", "prepared_at", "standing")
    list_filter = (DistrictFilter, ("checked_at", admin.EmptyFieldListFilter))
    list_select_related = ("assessment__slope", "prepared_by")
    list_before_template = "scoring/sheets/_about.html"
    search_fields = ("assessment__slope__code",)
    ordering = ("-pk",)
    actions_detail = ("sign",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[CalculationSheet]:
        return super().get_queryset(request).defer("pages")

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        require(request.user, "view" if request.method in ("GET", "HEAD") else "delete", CalculationSheet)
        sheet = self.visible_object(request, object_id)
        wanted = (request.GET.get("language"), translation.get_language(), *sheet.pages)
        language = next(each for each in wanted if each in sheet.pages)
        is_open = not (sheet.checked_at or sheet.assessment.withdrawn_at) and sheet.prepared_by != request.user
        context = {
            "sheet": sheet,
            "frozen": mark_safe(sheet.pages[language]),  # our own templates wrote it, and escaped users' text
            "language": language,
            "may_check": is_open and self.has_sign_permission(request),
        }
        with translation.override(language):
            return render(request, "scoring/sheets/page.html", context)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Context | None = None) -> HttpResponse:
        """For an assessment that got no sheet when it was recorded, such as an imported one."""
        require(request.user, "add", CalculationSheet)
        if (key := request.GET.get("assessment")) is None:
            return redirect("admin:slopes_assessment_changelist")
        if not (key.isascii() and key.isdigit() and len(key) < 19):
            raise Http404
        assessment = get_object_or_404(visible(Assessment.objects.all(), request.user), pk=key)
        title = _("Prepare the calculation sheet of %(assessment)s") % {"assessment": assessment}
        explanation = _("It is worked out now, names you as its preparer, and can never be changed.")
        return self.ask(
            request, title, lambda: redirect(signing.prepare(assessment, user_of(request))), explanation=explanation
        )

    def has_sign_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", CalculationSheet)

    @action(description=_("Sign as checked"), permissions=["sign"])
    def sign(self, request: HttpRequest, object_id: str) -> HttpResponse:
        sheet = self.visible_object(request, object_id)
        title = _("Sign the calculation sheet of %(assessment)s as checked") % {"assessment": sheet}
        explanation = _("Your name stays on it for good. If the sheet is wrong, withdraw its assessment instead.")
        return self.ask(
            request, title, lambda: redirect(signing.check(sheet, user_of(request))), explanation=explanation
        )

    @admin.display(description=_("checked by"))
    def standing(self, sheet: CalculationSheet) -> str:
        if sheet.assessment.withdrawn_at:
            return format_html('<span class="badge">{}</span>', _("Withdrawn"))
        return sheet.checker_name or format_html('<span class="badge level-3">{}</span>', _("Not yet checked"))
