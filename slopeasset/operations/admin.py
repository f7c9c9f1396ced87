from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import require, user_of
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.disk import Space
from slopeasset.common.installation import Installation
from slopeasset.common.types import Context
from slopeasset.operations.backups import start_backup
from slopeasset.operations.status import SystemStatus


@admin.register(Installation)
class StatusAdmin(ReadOnlyAdmin[Installation]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 45, "monitor_heart", daily_for_administrators=True),)

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        require(request.user, "view", Installation)
        if "back_up" in request.POST and settings.BACKUPS_KEPT:
            return redirect(start_backup(user_of(request)))
        return self.page(
            request,
            "slopeasset/status.html",
            _("System status"),
            status=SystemStatus(),
            troubles=(),  # the page says it all, so it needs no banner
            folder=settings.BACKUP_DIR,
            space=Space.at(settings.BACKUP_DIR),
            backup_at=f"{settings.BACKUP_AT:%H:%M}",
            days_kept=settings.BACKUPS_KEPT,
        )

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: object) -> HttpResponse:
        self.visible_object(request, object_id)
        return redirect(self.list_url)
