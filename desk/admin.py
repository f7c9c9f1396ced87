"""The risk list, the slope page, the map and the reports, which all hang from the scores' address."""

from typing import Any

from csp.decorators import csp_update
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _

from desk.choices import List
from desk.forms import Selection
from desk.services import map_marks, reports, risk_list, slope_page
from desk.services.figures import Figures
from desk.services.route_strip import route_strip
from desk.services.run_state import state_of_runs
from inspections.models import Inspection
from maintenance.admin import actions
from scoring.levels import RISK_BANDS
from scoring.models import Flag, Score
from scoring.tables import SCORES_EXPORT
from slopeasset.accounts.access import may, visible
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopes.models import Assessment, Route, RuleSet, Slope
from slopes.tables import SLOPES_EXPORT

ROUTES_SUGGESTED = 200
UNLISTED_SHOWN = 10
INSPECTIONS_OFFERED = 10


@admin.register(Score)
class RiskAdmin(ReadOnlyAdmin):
    menu = (
        MenuItem(MenuGroup.RISK, 10, "space_dashboard", _("Dashboard"), "admin:index"),
        MenuItem(MenuGroup.RISK, 20, "format_list_numbered"),
        MenuItem(MenuGroup.RISK, 30, "map", _("Map"), "admin:desk_map"),
        MenuItem(MenuGroup.RISK, 50, "print", _("Reports"), "admin:desk_reports"),
    )
    actions = (actions.raise_work_orders, actions.assign_visits, actions.call_round)

    def get_actions(self, request: Any) -> dict[str, Any]:
        if request.GET.get("list") == List.OUT_OF_DATE:
            # An export of scores would leave out the slopes that have none.
            exports = SLOPES_EXPORT.actions()
        else:
            exports = SCORES_EXPORT.actions(lambda slopes: Score.objects.filter(slope__in=slopes.values("pk")))
        return super().get_actions(request) | {one.__name__: self.get_action(one) for one in exports}

    def has_order_permission(self, request: Any) -> bool:
        return actions.may_order(request)

    def has_assign_permission(self, request: Any) -> bool:
        return actions.may_assign(request)

    def get_urls(self) -> list[Any]:
        pages = (
            ("map/", self.map_view, "desk_map"),
            ("map/marks/", self.marks_view, "desk_map_marks"),
            ("reports/", self.reports_view, "desk_reports"),
            ("reports/slope/<int:pk>/", self.slope_report, "desk_slope_report"),
            ("reports/inspection/<int:pk>/", self.inspection_report, "desk_inspection_report"),
        )
        own = [path(route, self.admin_site.admin_view(view), name=name) for route, view, name in pages]
        return own + super().get_urls()

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        selection = Selection(request.GET, request.user)
        if request.method == "POST":
            return self._act(request, selection)
        page = risk_list.read_page(selection, request.GET)
        context = self._frame(selection)
        if not (page.earlier or page.later or "code" in request.GET):
            count, is_exact = len(page.rows), True
        elif selection.is_narrowed:
            count = risk_list.bounded_count(selection)
            count, is_exact = min(count, risk_list.MOST_COUNTED), count <= risk_list.MOST_COUNTED
        else:
            count, is_exact = context["figures"].counts[f"list={selection.listed}"], True
        if "q" in selection.chosen and selection.listed != List.OUT_OF_DATE:
            context["unlisted"] = risk_list.unlisted(selection)[:UNLISTED_SHOWN]
        offered = [(name, label) for _function, name, label in self.get_actions(request).values()]
        return self.page(
            request,
            "desk/risk_list.html",
            _("Risk list"),
            page=page,
            count=count,
            is_exact=is_exact,
            offered=offered,
            **context,
        )

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (object_id.isascii() and object_id.isdigit() and len(object_id) < 19):
            raise Http404
        slope, user = self._slope(request, int(object_id)), request.user
        allowed = {
            "edit": may(user, "change", Slope),
            "assess": may(user, "add", Assessment),
            "inspect": may(user, "add", Inspection),
            "flag": may(user, "change", Flag),
        }
        return self.page(request, "desk/slope.html", slope.code, may=allowed, **slope_page.describe(slope))

    def map_view(self, request: Any) -> HttpResponseBase:
        selection = Selection(request.GET, request.user)
        context = self._frame(selection)
        setup = {
            "extent": map_marks.extent(selection, context["figures"]),
            "marks": f"{reverse('admin:desk_map_marks')}?{selection.query()}",
            "slope": reverse("admin:scoring_score_change", args=["ID"]),
            "tiles": settings.TILE_URL,
            "credit": settings.TILE_CREDIT,
        }
        response = self.page(
            request, "desk/map.html", _("Map"), setup=setup, strip=route_strip(selection), bands=RISK_BANDS, **context
        )
        return csp_update({"img-src": map_marks.tile_sources()})(lambda _request: response)(request)

    def marks_view(self, request: Any) -> HttpResponse:
        selection, view = Selection(request.GET, request.user), map_marks.View(request.GET)
        if errors := selection.errors | view.errors:
            return JsonResponse({"errors": errors}, status=400)
        return JsonResponse(map_marks.draw(selection, **view.cleaned_data))

    def reports_view(self, request: Any) -> HttpResponse:
        form = reports.YearForm(request.GET if "year" in request.GET else None, request.user)
        if form.is_valid():
            year = reports.district_year(request.user, **form.cleaned_data)
            figures = Figures(request.user, year["district"] and year["district"].pk)
            title = _("%(district)s in %(year)s") % (year | {"district": year["district"] or _("All my districts")})
            return self.page(request, "desk/reports/year.html", title, figures=figures, **year)
        code = request.GET.get("code", "").replace("\0", "").strip()
        slope = visible(Slope.objects.all(), request.user).filter(code=code).first()
        inspections = slope.inspection_set.order_by("-date", "-pk")[:INSPECTIONS_OFFERED] if slope else ()
        return self.page(
            request, "desk/reports.html", _("Reports"), form=form, code=code, slope=slope, inspections=inspections
        )

    def slope_report(self, request: Any, pk: int) -> HttpResponse:
        slope = self._slope(request, pk)
        title = _("Record of slope %(code)s") % {"code": slope.code}
        content = slope_page.describe(slope) | slope_page.section_drawing(slope)
        return self.page(request, "desk/reports/slope.html", title, **content)

    def inspection_report(self, request: Any, pk: int) -> HttpResponse:
        inspection, rule_set = (
            get_object_or_404(visible(Inspection.objects.all(), request.user), pk=pk),
            RuleSet.in_use(),
        )
        return self.page(
            request,
            "desk/reports/inspection.html",
            _("Inspection of slope %(code)s") % {"code": inspection.slope.code},
            inspection=inspection,
            slope=inspection.slope,
            rule_set=rule_set,
            lines=reports.inspection_lines(inspection, rule_set),
        )

    def _slope(self, request: Any, pk: int) -> Slope:
        return get_object_or_404(visible(Slope.objects.select_related("district", "route"), request.user), pk=pk)

    def _frame(self, selection: Selection) -> dict[str, Any]:
        """The tabs, filters and warnings above the list and the map."""
        figures = Figures(selection.user, selection.district_id)
        tabs = [
            {
                "label": listed.label,
                "query": selection.query(list=listed.value),
                "is_current": listed == selection.listed,
                "count": None if selection.is_narrowed else figures.counts[f"list={listed}"],
            }
            for listed in List
        ]
        routes = visible(Route.objects.all(), selection.user).values_list("name", flat=True)[:ROUTES_SUGGESTED]
        return {"selection": selection, "figures": figures, "runs": state_of_runs(), "tabs": tabs, "routes": routes}

    def _act(self, request: Any, selection: Selection) -> HttpResponse:
        if (action := self.get_actions(request).get(request.POST.get("action"))) is None:
            raise PermissionDenied
        slopes = risk_list.listed_slopes(selection)
        if request.POST.get("select_across") != "1":
            try:
                slopes = forms.ModelMultipleChoiceField(slopes).clean(request.POST.getlist("_selected_action"))
            except forms.ValidationError:
                messages.warning(request, _("Nothing was done. Tick slopes that are on this list, and try again."))
                return redirect(request.get_full_path())
        return action[0](self, request, slopes) or redirect(request.get_full_path())
