from django.apps import apps
from django.contrib import admin
from django.utils.html import format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 50, "history"),)
    list_display = ("at", "user", "action", "kind_name", "label", "summary", "source")
    list_select_related = ("user",)
    list_filter = ("action", DistrictFilter)
    sortable_by = ()
    search_fields = ("label", "source")
    fields = ("at", "user", "action", "kind_name", "label", "source", "each_change")

    @admin.display(description=_("kind of record"))
    def kind_name(self, entry: AuditEntry) -> str:
        return str(apps.get_model(entry.kind)._meta.verbose_name)

    @admin.display(description=_("changes"))
    def summary(self, entry: AuditEntry) -> str:
        return Truncator("; ".join(f"{name}: {old} → {new}" for name, old, new in _changes(entry))).chars(80)

    @admin.display(description=_("changes"))
    def each_change(self, entry: AuditEntry) -> str:
        return format_html_join("", "<p><b>{}</b>: {} → {}</p>", _changes(entry))


def _changes(entry: AuditEntry) -> list[tuple[object, ...]]:
    labels = {field.name: field.verbose_name for field in apps.get_model(entry.kind)._meta.concrete_fields}
    return [
        (labels.get(name, name), *("–" if value in (None, "") else value for value in values))
        for name, values in entry.changes.items()
    ]
