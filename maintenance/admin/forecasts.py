from functools import partial

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance import forecast_pages
from maintenance.forecast_forms import ForecastForm
from maintenance.models import Forecast
from maintenance.services.forecast_results import sum_text
from maintenance.services.forecasts import start_forecast
from slopeasset.accounts.access import MANAGERS, may, user_of
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


@admin.register(Forecast)
class ForecastAdmin(ReadOnlyAdmin[Forecast]):
    menu = (MenuItem(MenuGroup.WORKS, 12, "trending_up", daily_for=MANAGERS),)
    when_empty = _("Press “Compare budgets” to forecast your slopes at each yearly budget.")
    list_display = ("__str__", "where", "budgets", "made_at")
    list_before_template = "maintenance/forecasts/_about.html"
    actions_list = ("start",)

    def get_urls(self) -> list[URLPattern]:
        views = {"brief": self.brief_view, "csv": self.csv_view}
        ours = [
            path(f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"maintenance_forecast_{name}")
            for name, view in views.items()
        ]
        return ours + super().get_urls()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Forecast]:
        return super().get_queryset(request).defer("results")

    @admin.display(description=_("area covered"))
    def where(self, forecast: Forecast) -> str:
        return forecast.area

    @admin.display(description=_("Yearly budgets"))
    def budgets(self, forecast: Forecast) -> str:
        return " · ".join(map(sum_text, forecast.asked["budgets"])) or "–"

    def has_start_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", Forecast)

    @action(description=_("Compare budgets"), permissions=["start"], icon="play_arrow")
    def start(self, request: HttpRequest) -> HttpResponse:
        """The form begins as the user's last forecast was asked."""
        user = user_of(request)
        return self.ask(
            request,
            _("Compare budgets"),
            lambda **asked: redirect(start_forecast(user, **asked)),
            partial(ForecastForm, user=user, like=self.get_queryset(request).filter(user=user).order_by("pk").last()),
            _("This forecasts your slopes at each budget, beside doing nothing and worst first. It orders nothing."),
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        forecast = self.visible_object(request, object_id)
        context = forecast_pages.shown(forecast, request.GET.get("budget", ""))
        return self.page(request, "maintenance/forecasts/forecast.html", str(forecast), **context)

    def brief_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        forecast, wanted = self.visible_object(request, str(pk)), request.GET.get("language")
        with translation.override(wanted if wanted in dict(settings.LANGUAGES) else translation.get_language()):
            context = forecast_pages.shown(forecast, request.GET.get("budget", ""), is_brief=True)
            return render(request, "maintenance/forecasts/brief.html", context)

    def csv_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return forecast_pages.csv_download(self.visible_object(request, str(pk)))
