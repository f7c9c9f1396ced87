from datetime import datetime
from typing import Protocol

from django.contrib import admin
from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from monitoring.models import Downpour, Storm
from monitoring.services.gauges import slopes_under
from slopeasset.accounts.access import visible
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


class ListedStorm(Protocol):
    end: datetime | None
    reached: int


@admin.register(Storm)
class StormAdmin(ReadOnlyAdmin[Storm]):
    menu = (MenuItem(MenuGroup.MONITORING, 20, "thunderstorm"),)
    when_empty = _("A storm is recorded when the rain at a gauge reaches a trigger.")
    list_display = ("__str__", "started_at", "ended_at", "gauges")
    ordering = ("-started_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(end=Max("downpours__ended_at"), reached=Count("downpours"))

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: object) -> HttpResponse:
        storm = self.visible_object(request, object_id)
        downpours = storm.downpours.select_related("gauge").order_by("-level", "-total")
        served = visible(slopes_under(storm), request.user).count()
        # A round is seen only by those whose districts it has visits in.
        called = getattr(storm, "round", None)
        sees_round = called and visible(type(called).objects.filter(pk=called.pk), request.user).exists()
        shown = {"storm": storm, "downpours": downpours, "served": served, "sees_round": sees_round}
        return self.page(request, "monitoring/storm.html", str(storm), **shown)

    @admin.display(description=_("last reached a trigger"))
    def ended_at(self, storm: ListedStorm) -> datetime | None:
        return storm.end

    @admin.display(description=_("rain gauges"))
    def gauges(self, storm: ListedStorm) -> int:
        return storm.reached


@admin.register(Downpour)
class DownpourAdmin(ReadOnlyAdmin):
    """Each gauge's record of heavy rain, history included. It is reached from the gauge."""

    when_empty = _("Each spell in which a gauge's rain reached a trigger is listed here, past ones too.")
    list_display = ("gauge", "started_at", "ended_at", "__str__", "storm")
    list_display_links = None
    list_select_related = ("gauge", "storm")
    search_fields = ("gauge__code",)
    ordering = ("-started_at",)
