"""The menu and addresses of the pages in desk/views/. All but the dashboard hang from the scores' address."""

from functools import partial

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from desk.views import reports, risk_list, slope
from desk.views.map import map_page, marks
from maintenance.admin import actions
from scoring.models import Score
from scoring.tables import SCORES_EXPORT
from slopeasset.accounts.access import EVERYONE, MANAGERS
from slopeasset.accounts.choices import Role
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context


@admin.register(Score)
class RiskAdmin(actions.SlopeActionsAdmin[Score]):
    menu = (
        MenuItem(
            MenuGroup.RISK,
            10,
            "space_dashboard",
            _("Dashboard"),
            "admin:index",
            daily_for=EVERYONE,
            daily_for_administrators=True,
        ),
        MenuItem(MenuGroup.RISK, 20, "format_list_numbered", daily_for=EVERYONE, daily_for_administrators=True),
        MenuItem(MenuGroup.RISK, 30, "map", _("Map"), "admin:desk_map", daily_for=EVERYONE),
        MenuItem(MenuGroup.RISK, 50, "print", _("Reports"), "admin:desk_reports", daily_for=MANAGERS | {Role.VIEWER}),
    )
    actions = (actions.raise_work_orders, actions.assign_visits, actions.call_round, actions.schedule_upkeep)

    def get_actions(self, request: HttpRequest) -> dict[str, tuple]:
        exports = SCORES_EXPORT.actions(partial(risk_list.exported_slopes, request))
        return super().get_actions(request) | {one.__name__: self.get_action(one) for one in exports}

    def get_urls(self) -> list[URLPattern]:
        pages = (
            ("map/", map_page, "desk_map"),
            ("map/marks/", marks, "desk_map_marks"),
            ("reports/", reports.reports_page, "desk_reports"),
            ("reports/slope/<int:pk>/", reports.slope_report, "desk_slope_report"),
            ("reports/inspection/<int:pk>/", reports.inspection_report, "desk_inspection_report"),
        )
        own = [path(route, self.admin_site.admin_view(partial(view, self)), name=name) for route, view, name in pages]
        return own + super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        return risk_list.list_page(self, request)

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        return slope.slope_page(self, request, object_id)
