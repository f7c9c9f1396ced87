"""Editing a draft rule set's checklist, with a preview of the phone's form."""

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.db.models.fields.related import RelatedField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline
from unfold.decorators import action
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from inspections.choices import Works
from inspections.field.views import preview_form
from inspections.models import ChecklistItem
from inspections.models.checklist import checklist_of
from scoring.checklist_table import CHECKLIST, CHECKLIST_EXPORT
from scoring.services.rules import rule_set_in_use
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words
from slopeasset.tabular.buttons import import_button
from slopes.choices import Material, SlopeType
from slopes.models import RuleSet, Slope


def _kinds(label: Words, choices: type[Material | SlopeType]) -> forms.MultipleChoiceField:
    help_text = _("Tick none for all. A slope whose register entry is blank is asked too.")
    return forms.MultipleChoiceField(
        label=label,
        choices=choices,
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=help_text,
    )


class ChecklistItemForm(forms.ModelForm):
    slope_types = _kinds(_("Types of slope"), SlopeType)
    materials = _kinds(_("Materials"), Material)

    def clean_rule_set(self) -> RuleSet:
        # Locked until the item is saved, since somebody may be putting the draft in use.
        rule_set = self.cleaned_data["rule_set"].lock()
        if rule_set.is_frozen:
            raise ValidationError(_("This rule set has been put in use. Copy it to edit."))
        return rule_set

    def clean_code(self) -> str:
        code, stored = self.cleaned_data["code"].upper(), self.instance
        rule_set = self.cleaned_data.get("rule_set") or stored.rule_set_id
        if ChecklistItem.objects.filter(rule_set=rule_set, code=code).exclude(pk=stored.pk).exists():
            raise ValidationError(_("This rule set already has an item with this code."))
        return code


class KindOfSlopeForm(forms.Form):
    slope_type = forms.ChoiceField(
        label=_("Type of slope"), choices=[("", _("Unknown")), *SlopeType.choices], required=False
    )
    material = forms.ChoiceField(label=_("Material"), choices=[("", _("Unknown")), *Material.choices], required=False)
    without = forms.MultipleChoiceField(
        label=_("Works that it lacks"), choices=Works, required=False, widget=forms.CheckboxSelectMultiple
    )

    def slope(self) -> Slope:
        self.is_valid()
        given = dict(self.cleaned_data)
        return Slope(**dict.fromkeys(given.pop("without", ()), False), **given)


def preview_page(request: HttpRequest, rule_set: RuleSet) -> HttpResponse:
    form = KindOfSlopeForm(request.GET)
    title = _("The phone's form under “%(name)s”") % {"name": rule_set}
    return preview_form(request, checklist_of(rule_set), form.slope(), title=title, form=form, rule_set=rule_set)


class ChecklistItemInline(TabularInline):
    model = ChecklistItem
    fields = ("title", "b_from", "c_from", "d_from", "importance", "weight", "source_of_limits")
    readonly_fields = ("title", "source_of_limits")
    verbose_name_plural = _("Limits and weights of the measured items. For the rest, open the checklist.")
    can_delete = False
    hide_title = True
    max_num = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[ChecklistItem]:
        return super().get_queryset(request).filter(choices="", retired=False)

    @admin.display(description=_("indicator"))
    def title(self, item: ChecklistItem) -> str:
        return str(item) if item.code else ""

    @admin.display(description=_("source of the limits"))
    def source_of_limits(self, item: ChecklistItem) -> Words:
        return item.source_text


@admin.register(ChecklistItem)
class ChecklistItemAdmin(ScopedAdmin[ChecklistItem]):
    menu = (MenuItem(MenuGroup.SCORING, 22, "checklist"),)
    when_empty = _("Items are what an inspector looks at. Copy a rule set to add your own.")
    form = ChecklistItemForm
    list_display = ("__str__", "group_name", "role", "limits", "source_of_limits", "rule_set", "standing")
    list_filter = ("rule_set", "role")
    list_select_related = ("rule_set",)
    list_before_template = "scoring/_checklist_help.html"
    ordering = ("-rule_set", "position", "pk")
    actions = CHECKLIST_EXPORT.actions()
    actions_list = ("import_file",)
    actions_detail = ("preview",)
    import_file = import_button(CHECKLIST)
    fieldsets = (
        (None, {"fields": (("rule_set", "code"), ("name", "name_zh"), "retired")}),
        (
            _("On the phone's form"),
            {"fields": (("group", "group_zh"), ("guidance", "guidance_zh"), ("sketch", "position"))},
        ),
        (_("Where it applies"), {"fields": (("slope_types", "materials"), "works")}),
        (
            _("A number, or else choices"),
            {"fields": (("unit", "worse"), ("low", "high", "whole"), ("b_from", "c_from", "d_from"), "choices")},
        ),
        (
            _("Grading"),
            {
                "fields": (
                    "role",
                    ("severe", "shows_movement"),
                    ("importance", "weight"),
                    ("from_datum", "register_field"),
                )
            },
        ),
        (_("What to do about it"), {"fields": (("measure", "measure_zh"), ("advice", "advice_zh"), "extent")}),
        (_("In files"), {"fields": ("headers",)}),
    )

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        rule_set_in_use()  # before the first score, this is what stores the starter
        return super().changelist_view(request, extra_context)

    def has_change_permission(self, request: HttpRequest, obj: ChecklistItem | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.rule_set.is_frozen)

    def has_add_permission(self, request: HttpRequest) -> bool:
        # A checklist is every district's.
        return self.has_change_permission(request)

    def get_readonly_fields(self, request: HttpRequest, obj: ChecklistItem | None = None) -> tuple[str, ...]:
        return ("rule_set",) if obj else ()

    def get_field_queryset(self, db: str | None, db_field: RelatedField, request: HttpRequest) -> QuerySet:
        return super().get_field_queryset(db, db_field, request).filter(put_in_use_at=None)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str | list[str]]:
        newest_draft = RuleSet.objects.filter(put_in_use_at=None).order_by("pk").last()
        return {"rule_set": str(newest_draft.pk) if newest_draft else ""} | super().get_changeform_initial_data(request)

    @admin.display(description=_("group"))
    def group_name(self, row: ChecklistItem) -> Words:
        return row.item.group_label

    @admin.display(description=_("B, C and D from"))
    def limits(self, row: ChecklistItem) -> str:
        return row.item.limits_text

    @admin.display(description=_("source of the limits"))
    def source_of_limits(self, row: ChecklistItem) -> Words:
        return row.source_text

    @admin.display(description=_("status"))
    def standing(self, row: ChecklistItem) -> Words:
        return _("Retired") if row.retired else _("Frozen") if row.rule_set.is_frozen else _("Draft")

    @action(description=_("Preview the phone's form"), permissions=["view"], icon="smartphone")
    def preview(self, request: HttpRequest, object_id: str) -> HttpResponse:
        row = self.visible_object(request, object_id)
        response = redirect("admin:slopes_ruleset_preview", row.rule_set_id)
        response["Location"] += f"#{row.code}"
        return response
