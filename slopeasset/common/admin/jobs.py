from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.models import Job


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin[Job]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 40, "pending_actions"),)
    when_empty = _("Slow work that you start, such as an import or a forecast, is listed here.")
    list_display = ("name", "status", "percent", "user", "created_at", "finished_at")
    list_select_related = ("user",)

    @admin.display(description=_("job"))
    def name(self, job: Job) -> str:
        return str(job)

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: object) -> HttpResponse:
        job = self.visible_object(request, object_id)
        if job.result_url:
            return redirect(job.result_url)
        return self.page(request, "slopeasset/job.html", str(job), job=job)
