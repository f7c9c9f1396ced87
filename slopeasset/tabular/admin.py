from dataclasses import replace

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context
from slopeasset.tabular import downloads, limits, uploads
from slopeasset.tabular.forms import OptionsForm, UploadForm
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.report import without_flags
from slopeasset.tabular.table import all_tables

PROBLEMS_SHOWN = 100


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 90, "upload_file"),)
    list_display = ("file_name", "holds", "state", "error_count", "user", "uploaded_at")
    list_select_related = ("user", "job")
    search_fields = ("file_name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("report", "options")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and bool(uploads.open_tables(request.user))

    def has_view_permission(self, request: HttpRequest, obj: Import | None = None) -> bool:
        return self.has_add_permission(request)

    @admin.display(description=_("table"))
    def holds(self, record: Import) -> str:
        return str(capfirst(all_tables()[record.table].label))

    @admin.display(description=_("status"))
    def state(self, record: Import) -> str:
        return str(record.state.label)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("template/<slug:name>/", guarded(self.template_view), name="slopeasset_import_template"),
            path("<int:object_id>/errors/", guarded(self.errors_view), name="slopeasset_import_errors"),
            *super().get_urls(),
        ]

    def template_view(self, request: HttpRequest, name: str) -> HttpResponseBase:
        if name not in all_tables():
            raise Http404
        return downloads.template_response(all_tables()[name])

    def errors_view(self, request: HttpRequest, object_id: int) -> HttpResponseBase:
        record = self.visible_object(request, str(object_id))
        return downloads.errors_response(record.table, record.report)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Context | None = None) -> HttpResponse:
        user = user_of(request)
        if not (tables := uploads.open_tables(user)):
            raise PermissionDenied
        posted = (request.POST, request.FILES) if request.method == "POST" else ()
        form = UploadForm(tables, *posted, initial={"table": request.GET.get("table")})
        if form.is_valid():
            table = tables[form.cleaned_data["table"]]
            record = uploads.receive(user, table, form.cleaned_data["file"])
            uploads.start(record, Options(remembered=uploads.remembered_mapping(user, table)), store=False)
            return redirect(record)
        most = {"megabytes": limits.MAX_FILE_BYTES // limits.MEGABYTE, "rows": f"{limits.MAX_ROWS:,}"}
        return self.page(request, "slopeasset/import_upload.html", _("Import a file"), form=form, tables=tables, **most)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        record = self.visible_object(request, object_id)
        if record.state == Import.State.WORKING:
            return self.page(request, "slopeasset/job.html", record.file_name, job=record.job)
        table, report = all_tables()[record.table], record.report
        form = OptionsForm(table, Options(**record.options), report, request.POST or None)
        if form.is_valid():
            self._go_on(request, record, form)
            return redirect(record)
        lists = {
            name: [one | {"message": without_flags(one["message"])} for one in report.get(name, ())[:PROBLEMS_SHOWN]]
            for name in ("errors", "left_out")
        }
        good_rows = sum(report.get(name, 0) for name in ("new", "changed", "unchanged"))
        context = {"record": record, "table": table, "report": report, "form": form, "good_rows": good_rows}
        context["notes"] = list(map(without_flags, report.get("notes", ())))
        return self.page(request, "slopeasset/import.html", record.file_name, **context, **lists)

    def _go_on(self, request: HttpRequest, record: Import, form: OptionsForm) -> None:
        # Only the user who uploaded a file imports it, since it goes in under their name and districts.
        if record.user != request.user or not all_tables()[record.table].is_open_to(record.user):
            raise PermissionDenied
        store = "store" in request.POST
        if store and form.has_changed():
            store = False
            messages.warning(request, _("You changed how the file is read, so it was checked again, not imported."))
        options = replace(form.options(), skip_bad=store and request.POST["store"] == "good")
        try:
            uploads.start(record, options, store=store, as_job=store)
        except ValidationError as refusal:
            messages.error(request, " ".join(refusal.messages))
