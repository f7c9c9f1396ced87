from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from inspections.models import ChecklistItem
from slopeasset.common.types import Words


class ChecklistItemInline(TabularInline):
    model = ChecklistItem
    fields = ("title", "b_from", "c_from", "d_from", "importance", "weight", "source_of_limits")
    readonly_fields = ("title", "source_of_limits")
    can_delete = False
    hide_title = True
    max_num = 0

    @admin.display(description=_("indicator"))
    def title(self, item: ChecklistItem) -> str:
        return str(item) if item.code else ""

    @admin.display(description=_("source of the limits"))
    def source_of_limits(self, item: ChecklistItem) -> Words:
        return item.get_source_display() or _("The agency's")
