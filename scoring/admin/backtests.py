from django.contrib import admin
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.forms import BacktestForm
from scoring.models import Backtest
from scoring.services.backtests import results
from scoring.services.backtests.jobs import start_backtest
from slopeasset.accounts.access import may, user_of
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


@admin.register(Backtest)
class BacktestAdmin(ReadOnlyAdmin[Backtest]):
    menu = (MenuItem(MenuGroup.SCORING, 25, "history"),)
    when_empty = _("Press “Back-test the list” to compare a past day's ranking with the failures that followed.")
    list_display = ("__str__", "until", "auc", "draft", "made_at")
    list_select_related = ("draft",)
    list_before_template = "scoring/backtests/_about.html"
    actions_list = ("start",)

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.download)
        return [path("<int:pk>/download/", download, name="scoring_backtest_download"), *super().get_urls()]

    @admin.display(description=_("AUC"))
    def auc(self, backtest: Backtest) -> str:
        orders = backtest.results["all"]["orders"]
        return results.auc_text(orders[results.LIST]["figures"]["auc"]) if orders else "–"

    def has_start_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", Backtest)

    @action(description=_("Back-test the list"), permissions=["start"], icon="play_arrow")
    def start(self, request: HttpRequest) -> HttpResponse:
        why = _(
            "This rebuilds the risk list of your districts from the records dated before a past day, and compares it "
            "with the failures that followed. It changes no score."
        )
        return self.ask(
            request,
            _("Back-test the list"),
            lambda **asked: redirect(start_backtest(user_of(request), **asked)),
            BacktestForm,
            why,
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        from scoring.services.training.plots import shown

        backtest = self.visible_object(request, object_id)
        groups = [
            {"heading": heading}
            | (
                {
                    "table": results.table(orders),
                    "comparison": results.comparison(orders),
                    "curves": shown([results.curve(orders)]),
                }
                if (orders := group["orders"])
                else {}
            )
            for heading, group in results.groups(backtest.results)
        ]
        return self.page(
            request,
            "scoring/backtests/backtest.html",
            str(backtest),
            backtest=backtest,
            groups=groups,
            cautions=list(results.cautions(backtest.results)),
            notes=list(results.notes(backtest.results)),
        )

    def download(self, request: HttpRequest, pk: int) -> FileResponse:
        backtest = self.visible_object(request, str(pk))
        return FileResponse(backtest.file.open(), as_attachment=True, filename=f"backtest-{backtest.as_of}.csv")
