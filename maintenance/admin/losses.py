from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from maintenance.models import LossRules
from maintenance.services.loss_figures import figures_in_use
from maintenance.services.losses import Pricing
from slopeasset.accounts.access import require, user_of
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context


@admin.register(LossRules)
class LossRulesAdmin(ScopedAdmin[LossRules]):
    menu = (MenuItem(MenuGroup.WORKS, 35, "payments"),)
    fieldsets = (
        (
            _("Starting values, which your own failures replace as they accumulate"),
            {
                "fields": (
                    *("rate_1", "rate_2", "rate_3", "rate_4", "rate_5"),
                    *("repair_cost", "closure_hours", "casualties", "records_from"),
                )
            },
        ),
        (
            _("Prices, in your own currency, and unknown traffic"),
            {"fields": ("detour_price", "trip_price", "casualty_price", "unknown_traffic")},
        ),
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        """There is only one row, so the figures that come of it stand in for the list."""
        require(request.user, "view", LossRules)
        pricing = Pricing()
        return self.page(
            request,
            "maintenance/losses/rules.html",
            capfirst(str(pricing.rules)),
            pricing=pricing,
            figures=figures_in_use(pricing, user_of(request)),
            may_edit=self.has_change_permission(request),
        )
