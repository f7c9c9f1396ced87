from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.models import Run
from scoring.tasks import start_run
from slopeasset.accounts.access import may, user_of, visible
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem

ERRORS_SHOWN = 200


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin[Run]):
    menu = (MenuItem(MenuGroup.SCORING, 10, "autorenew"),)
    when_empty = _("Every slope is scored each night. Press “Score now” to start a run at once.")
    actions_list = ("score_now",)

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        # The counts are of the whole agency's slopes.
        counts = ("slopes", "scored", "changed", "failed") if user_of(request).sees_all_districts else ()
        return ("started_at", "trigger", "status", "progress", *counts, "finished_at")

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        run = self.visible_object(request, object_id)
        errors = visible(run.errors.select_related("slope"), request.user)[:ERRORS_SHOWN]
        return self.page(request, "scoring/run.html", str(run), run=run, errors=errors, limit=ERRORS_SHOWN)

    def has_start_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", Run)

    @action(description=_("Score now"), permissions=["start"], icon="play_arrow")
    def score_now(self, request: HttpRequest) -> HttpResponse:
        def act() -> HttpResponse:
            if run := start_run(Run.Trigger.ON_DEMAND, user_of(request)):
                return redirect("admin:scoring_run_change", run.pk)
            messages.info(request, _("A run is already under way."))
            return redirect("admin:scoring_run_changelist")

        return self.ask(
            request, _("Score now"), act, explanation=_("This scores every slope, as the nightly run does.")
        )

    @admin.display(description=_("progress"))
    def progress(self, run: Run) -> str:
        return f"{run.percent} %"
