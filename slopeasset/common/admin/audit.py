from django.apps import apps
from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.audit_wording import word_changes
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record
from slopeasset.common.types import Words


class HistoryFilter(admin.SimpleListFilter):
    """Where a record's History button leads: `?of=slopes.ruleset:3`."""

    title = _("record")
    parameter_name = "of"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return [(value, _("This record"))] if (value := self.value()) else []

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        kind, _colon, record_id = (self.value() or "").partition(":")
        try:
            model = apps.get_model(kind)
            pk = model._meta.pk.clean(record_id, None)
        except (LookupError, ValueError, ValidationError):
            return queryset.none()
        return queryset.filter(model.history_of(pk)) if issubclass(model, Record) else queryset.none()


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 50, "history"),)
    when_empty = _("Every change to a record is listed here, with who made it and when.")
    list_display = ("at", "user", "action", "kind_name", "label", "summary", "source")
    list_select_related = ("user",)
    list_filter = (HistoryFilter, "action", DistrictFilter)
    sortable_by = ()
    search_fields = ("label", "source")
    fields = ("at", "user", "action", "kind_name", "label", "source", "each_change")

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listing = super().get_changelist_instance(request)
        word_changes(listing.result_list, user_of(request))
        return listing

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> AuditEntry | None:
        if entry := super().get_object(request, object_id, from_field):
            word_changes([entry], user_of(request))
        return entry

    @admin.display(description=_("kind of record"))
    def kind_name(self, entry: AuditEntry) -> str:
        return str(apps.get_model(entry.kind)._meta.verbose_name)

    @admin.display(description=_("changes"))
    def summary(self, entry: AuditEntry) -> str:
        return Truncator("; ".join(f"{label}: {change}" for label, change in entry.worded_changes)).chars(80)

    @admin.display(description=_("changes"))
    def each_change(self, entry: AuditEntry) -> str:
        return format_html_join("", "<p><b>{}</b>: {}</p>", entry.worded_changes)
