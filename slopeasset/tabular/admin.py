from collections.abc import Callable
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
from slopeasset.common.admin.repeats import once
from slopeasset.common.types import Context
from slopeasset.tabular import downloads, limits, recall, undo, uploads
from slopeasset.tabular.forms import FileForm, OptionsForm, UploadForm
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.report import without_flags
from slopeasset.tabular.table import all_tables

PROBLEMS_SHOWN = 100


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.REGISTER, 90, "upload_file", daily_for_administrators=True),)
    when_empty = _("Each file that is imported is listed here. Begin with “Import a file” on the list of slopes.")
    list_display = ("file_name", "holds", "state", "error_count", "user", "uploaded_at")
    list_select_related = ("user", "job")
    search_fields = ("file_name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer(*Import.LARGE_FIELDS)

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
            path("<int:object_id>/undo/", guarded(self.undo_view), name="slopeasset_import_undo"),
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
        return self._act_once(request, lambda: self._upload_page(request))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        return self._act_once(request, lambda: self._import_page(request, object_id))

    def undo_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        return self._act_once(request, lambda: self._undo_page(request, object_id))

    def _act_once(self, request: HttpRequest, page: Callable[[], HttpResponse]) -> HttpResponse:
        return once(request, page, self.list_url) if request.method == "POST" else page()

    def _undo_page(self, request: HttpRequest, object_id: int) -> HttpResponse:
        record, user = self.visible_object(request, str(object_id)), user_of(request)
        try:
            if request.method != "POST":
                outcome = undo.preview(record, user)
                return self.page(
                    request, "slopeasset/import_undo.html", _("Undo an import"), record=record, outcome=outcome
                )
            undo.start(record, user)
        except ValidationError as refusal:
            messages.warning(request, " ".join(refusal.messages))
        return redirect(record)

    def _upload_page(self, request: HttpRequest) -> HttpResponse:
        user = user_of(request)
        if not (tables := uploads.open_tables(user)):
            raise PermissionDenied
        posted = (request.POST, request.FILES) if request.method == "POST" else ()
        form = UploadForm(tables, *posted, initial={"table": request.GET.get("table")})
        if form.is_valid():
            table = tables[form.cleaned_data["table"]]
            record = uploads.receive(user, table, form.cleaned_data["file"])
            uploads.preview_upload(record)
            return redirect(record)
        most = {"megabytes": limits.MAX_FILE_BYTES // limits.MEGABYTE, "rows": f"{limits.MAX_ROWS:,}"}
        return self.page(request, "slopeasset/import_upload.html", _("Import a file"), form=form, tables=tables, **most)

    def _import_page(self, request: HttpRequest, object_id: str) -> HttpResponse:
        record = self.visible_object(request, object_id)
        if request.method == "POST" and not record.is_open:
            messages.warning(request, record.why_closed)
            return redirect(record)
        if record.state == Import.State.WORKING:
            return self.page(request, "slopeasset/job.html", record.file_name, job=record.job)
        table, report = all_tables()[record.table], record.report
        form = OptionsForm(table, Options(**record.options), report, request.POST or None)
        posted = (request.POST, request.FILES) if "mend" in request.POST else ()
        mended = FileForm(*posted)
        if form.is_valid() and not mended.errors:
            try:
                return redirect(self._go_on(request, record, form, mended))
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
                return redirect(record)
        lists = {
            name: [one | {"message": without_flags(one["message"])} for one in report.get(name, ())[:PROBLEMS_SHOWN]]
            for name in ("errors", "left_out")
        }
        good_rows = sum(report.get(name, 0) for name in ("new", "changed", "unchanged"))
        context = {"record": record, "table": table, "report": report, "form": form, "good_rows": good_rows}
        context["notes"] = list(map(without_flags, report.get("notes", ())))
        context["warnings"] = list(map(without_flags, report.get("warnings", ())))
        context["carried"] = form.in_words(Options(**record.carried))
        if record.offered_from:
            offered = form.in_words(recall.choices_of(record.offered_from))
            in_force = form.in_words(form.previous)
            context["offered"] = [choice for choice in offered if choice not in in_force]
        context |= {"mended": mended, "undo_obstacle": undo.obstacle(record)}
        return self.page(request, "slopeasset/import.html", record.file_name, **context, **lists)

    def _go_on(self, request: HttpRequest, record: Import, form: OptionsForm, mended: FileForm) -> Import:
        """Do what the pressed button asks. Returns the import to show next."""
        user, table = user_of(request), all_tables()[record.table]
        # Only the user who uploaded a file imports it, since it goes in under their name and districts.
        if record.user != user or not table.is_open_to(user):
            raise PermissionDenied
        if mended.is_bound:
            upload = uploads.receive(user, table, mended.cleaned_data["file"])
            uploads.preview_upload(upload, record, form.options())
            return upload
        if "choices" in request.POST:
            uploads.use_choices(record, record.offered_from if request.POST["choices"] == "offered" else None)
            return record
        store = "store" in request.POST
        if store and form.has_changed():
            store = False
            messages.warning(request, _("You changed how the file is read, so it was checked again, not imported."))
        options = replace(form.options(), skip_bad=store and request.POST["store"] == "good")
        uploads.start(record, options, store=store, as_job=store)
        return record
