from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from scoring.choices import ScreeningSource
from scoring.models import ScreeningRule
from scoring.models.screening import OF_REGISTER
from slopeasset.common.types import Words


class ScreeningRuleInline(TabularInline):
    model = ScreeningRule
    fields = ("item", "source", "meaning", "at_3", "at_9", "at_27", "at_81", "on_soil", "on_rock", "on_walls")
    readonly_fields = ("meaning",)
    can_delete = False
    hide_title = True
    extra = 0

    @admin.display(description=_("which is"))
    def meaning(self, rule: ScreeningRule) -> Words:
        if not rule.pk:
            return ""
        if rule.source in OF_REGISTER:
            return f"{OF_REGISTER[rule.source].label} ({OF_REGISTER[rule.source].unit})"
        if rule.source in ScreeningSource.values:
            return ScreeningSource(rule.source).label
        if (row := rule.rule_set.checklist_items.filter(code=rule.source, retired=False).first()) is None:
            return _("Not in this checklist, so it is never known")
        item = row.item
        choices = ", ".join(f"{place} {item.text(option.word)}" for place, option in enumerate(item.options))
        return f"{row}: {choices}" if choices else str(row)
