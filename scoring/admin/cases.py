from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.models import Case
from scoring.tables import CASES
from slopeasset.accounts.access import may
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.tabular.buttons import import_button

STRENGTH = ("unit_weight", "cohesion", "friction_angle")
SHAPE_AND_WATER = ("slope_angle", "height", "ru")


@admin.register(Case)
class CaseAdmin(ScopedAdmin[Case]):
    menu = (MenuItem(MenuGroup.SCORING, 40, "history_edu"),)
    when_empty = _(
        "Cases are slopes with a known outcome, for models to learn from. Import some, or make them from the register."
    )
    list_display = ("code", *STRENGTH, *SHAPE_AND_WATER, "status", "reported_fos", "family", "retired")
    list_filter = ("status", "retired")
    search_fields = ("code", "family")
    ordering = ("code",)
    fields = ("code", STRENGTH, SHAPE_AND_WATER, ("status", "reported_fos"), "family", "retired", "extra")
    readonly_fields = ("extra",)
    actions_list = ("import_file", "from_register")
    import_file = import_button(CASES)

    def has_gather_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "change", Case)

    @action(description=_("Make from the register"), permissions=["gather"], icon="move_down")
    def from_register(self, request: HttpRequest) -> HttpResponse:
        from scoring.services.training.register_cases import cases_from_register

        def act() -> HttpResponse:
            message = _("Cases from the register: %(made)s. Slopes left out for want of parameters: %(left_out)s.")
            return self.back_to_list(request, message % cases_from_register()._asdict())

        why = _(
            "Each slope that has failed or has an engineer's assessment becomes one case, with the parameters that "
            "it had then. Assessed slopes with a wall or anchors are left out. Earlier cases are brought up to date."
        )
        return self.ask(request, _("Make from the register"), act, explanation=why)
