from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from slopeasset.accounts.access import user_of, visible
from slopeasset.common.admin.base import DistrictFilter
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words
from slopes.admin.withdrawal import WithdrawableAdmin
from slopes.models import Assessment, Document
from slopes.services.documents import MAX_MEGABYTES, SUBJECTS, attach, may_attach


class DocumentForm(forms.Form):
    file = forms.FileField(label=_("File"), max_length=255, widget=UnfoldAdminFileFieldWidget)
    title = Document.title.field.formfield(widget=UnfoldAdminTextInputWidget)
    kind = Document.kind.field.formfield(widget=UnfoldAdminSelectWidget)


@admin.register(Document)
class DocumentAdmin(WithdrawableAdmin[Document]):
    menu = (MenuItem(MenuGroup.REGISTER, 35, "description"),)
    when_empty = _("Attach reports, borehole logs and drawings on a slope's page.")
    list_display = ("named", "slope", "kind", "version", "added_at", "added_by", "download")
    list_filter = (DistrictFilter, "kind", ("withdrawn_at", admin.EmptyFieldListFilter))
    list_select_related = ("slope", "added_by")
    search_fields = ("slope__code", "title", "file_name")
    ordering = ("-pk",)
    view_on_site = False
    fields = ("title", "kind", "version", "download", "slope", "assessment", "order", "sha256")
    readonly_fields = ("version", "download", "order", "sha256")
    change_form_outer_after_template = "slopes/_documents_of_record.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # one is attached from the page of what it belongs to

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.attach_view)
        return [path("attach/", view, name="slopes_document_attach"), *super().get_urls()]

    def attach_view(self, request: HttpRequest) -> HttpResponse:
        user, subject = user_of(request), _subject(request)
        if not may_attach(user, subject):
            raise PermissionDenied
        replaced = subject if isinstance(subject, Document) else None

        def form(data: QueryDict | None) -> DocumentForm:
            initial = {"title": replaced.title, "kind": replaced.kind} if replaced else {}
            return DocumentForm(data, None if data is None else request.FILES, initial=initial)

        def act(file: UploadedFile, title: str, kind: str) -> HttpResponse:
            document, is_new = attach(subject, file, user, title, kind)
            said = _("Attached: %(document)s.") if is_new else _("This file is already attached, as %(document)s.")
            messages.success(request, said % {"document": document})
            home = document if replaced else subject
            return redirect(document.slope if home == document.slope else _page_of(home))

        notes: list[Words] = [_("Any kind of file, up to %(limit)s MB.") % {"limit": MAX_MEGABYTES}]
        if replaced:
            notes.append(_("The earlier versions are kept."))
        if isinstance(subject, Assessment):
            notes.append(_("With a document, a favourable assessment can overrule a failing calculation."))
        title = _("New version of %(record)s") if replaced else _("Attach a document to %(record)s")
        named = {"record": f"{subject._meta.verbose_name} {subject}"}
        return self.ask(request, title % named, act, form, " ".join(map(str, notes)))

    def effects_of_withdrawing(self, record: Document) -> list[Words]:
        effects = super().effects_of_withdrawing(record)
        if record.series().filter(withdrawn_at=None).exclude(pk=record.pk).exists():
            effects.append(_("Only this version is withdrawn. The others still count, until you withdraw them too."))
        return effects

    @admin.display(description=_("title"), ordering="title")
    def named(self, document: Document) -> str:
        if document.withdrawn_at:
            return format_html('<s>{}</s> <span class="badge">{}</span>', document.title, _("Withdrawn"))
        return document.title

    @admin.display(description=_("work order"))
    def order(self, document: Document) -> str:
        order = SUBJECTS["work_order"]._default_manager.filter(pk=document.work_order).first()
        return format_html('<a class="link" href="{}">{}</a>', _page_of(order), order) if order else "-"

    @admin.display(description=_("file"))
    def download(self, document: Document) -> str:
        return format_html('<a class="link" href="{}">{}</a>', document.download_url, document.file_name)


def _subject(request: HttpRequest) -> Model:
    """The record that the query names, as ?assessment=7."""
    for name in SUBJECTS.keys() & request.GET.keys():
        try:
            pk = forms.IntegerField().clean(request.GET[name])
        except ValidationError:
            break
        return get_object_or_404(visible(SUBJECTS[name]._default_manager.all(), request.user), pk=pk)
    raise Http404


def _page_of(record: Model) -> str:
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])
