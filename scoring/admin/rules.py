from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.admin.checklist import ChecklistItemInline, preview_page
from scoring.admin.required import RequiredFactorInline
from scoring.admin.screening import ScreeningRuleInline
from scoring.forms import DraftForm
from scoring.services import rules
from scoring.verdicts.required import HIGHWAY_FACTORS
from slopeasset.accounts.access import may
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words
from slopes.models import RuleSet


@admin.register(RuleSet)
class RuleSetAdmin(ScopedAdmin[RuleSet]):
    menu = (MenuItem(MenuGroup.SCORING, 20, "rule"),)
    when_empty = _("The starter rules are stored when the first slope is scored.")
    list_display = ("__str__", "standing", "put_in_use_at")
    inlines = (RequiredFactorInline, ChecklistItemInline, ScreeningRuleInline)
    actions_detail = ("checklist", "preview", "copy", "highway", "derive", "put_in_use")
    fieldsets = (
        (None, {"fields": ("name", "notes")}),
        (
            _("Stability"),
            {
                "description": _(
                    "The required factors are in the table below, where the highest row that applies to a slope "
                    "counts. A blank applies to every slope, and a class to stricter classes too. Where no row "
                    "applies, the highest of that load case counts. Joints with no rows follow those of a slip."
                ),
                "fields": (
                    ("basically_stable_from", "assumed_ru", "assessment_years"),
                    ("storm_ru_rise", "storm_ru_most"),
                ),
            },
        ),
        (_("Expansive soil"), {"fields": (("shallow_depth", "softened_share", "shallow_required"),)}),
        (
            _("Screening"),
            {
                "description": _(
                    "A slope's screening is the mean score of its items, which the screening rules below set. "
                    "Their starter limits are quoted from the FHWA's Unstable Slope Management Program, and the "
                    "angles are ours. To stop using a rule, untick both soil and rock."
                ),
                "fields": (("screening_2", "screening_3"), ("screening_4", "screening_5"), ("high_soil", "high_rock")),
            },
        ),
        (
            _("Past failures"),
            {
                "fields": (
                    ("history_years", "minor_share"),
                    ("history_3", "history_4", "history_5"),
                    ("chance_3", "chance_4", "chance_5"),
                )
            },
        ),
        (_("Health"), {"fields": (("grade_b_from", "grade_c_from", "grade_d_from"),)}),
        (
            _("Consequence from the road"),
            {
                "fields": (
                    ("consequence_expressway", "consequence_class_1"),
                    ("consequence_trunk", "consequence_local"),
                    ("busy_from", "very_busy_from", "long_detour_from"),
                    ("longest_exposed", "slowest_speed"),
                )
            },
        ),
        (
            _("Visits"),
            {
                "fields": (
                    ("visit_months_a", "visit_months_b"),
                    ("visit_months_c", "visit_months_d"),
                    "visit_months_flagged",
                )
            },
        ),
    )

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        # Before the first score, this stores the starter rules.
        rules.rule_set_in_use()
        return super().changelist_view(request, extra_context)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: RuleSet | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.is_frozen)

    def has_version_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", RuleSet)

    @admin.display(description=_("status"))
    def standing(self, rule_set: RuleSet) -> Words:
        if not rule_set.is_frozen:
            return _("Draft")
        return _("In use") if rule_set == rules.rule_set_in_use() else _("Superseded")

    @action(description=_("Checklist"), permissions=["view"], icon="checklist")
    def checklist(self, request: HttpRequest, object_id: str) -> HttpResponse:
        items = reverse("admin:inspections_checklistitem_changelist")
        return redirect(f"{items}?rule_set__id__exact={self.visible_object(request, object_id).pk}")

    @action(description=_("Preview the phone's form"), permissions=["view"], icon="smartphone")
    def preview(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return preview_page(request, self.visible_object(request, object_id))

    @action(description=_("Copy to edit"), permissions=["version"], icon="content_copy")
    def copy(self, request: HttpRequest, object_id: str) -> HttpResponse:
        source = self.visible_object(request, object_id)

        def act(name: str) -> HttpResponse:
            return redirect("admin:slopes_ruleset_change", rules.copy_as_draft(source, name).pk)

        why = _("A rule set that has been in use is frozen, so that every score can be traced. Edit a copy instead.")
        return self.ask(request, _("Copy to edit"), act, DraftForm, why)

    @action(description=_("Highway rules (JTG D30)"), permissions=["version"], icon="road")
    def highway(self, request: HttpRequest, object_id: str) -> HttpResponse:
        source = self.visible_object(request, object_id)

        def act(name: str) -> HttpResponse:
            draft = rules.copy_as_draft(source, name, required=HIGHWAY_FACTORS)
            return redirect("admin:slopes_ruleset_change", draft.pk)

        why = _(
            "A new draft is this rule set with the factors of safety that JTG D30 requires of cuttings. "
            "They are recalled, so check them against its text before you put it in use."
        )
        return self.ask(request, _("Highway rules (JTG D30)"), act, DraftForm, why)

    @action(description=_("Derive weights"), permissions=["version"], icon="balance")
    def derive(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from scoring.services.training.weights import derived_weights

        source = self.visible_object(request, object_id)
        try:
            weights = derived_weights(source)
        except ValidationError as refusal:
            messages.error(request, refusal.message)
            return redirect("admin:slopes_ruleset_change", source.pk)

        def act(name: str) -> HttpResponse:
            draft = rules.copy_as_draft(source, name, {row.item.code: row.combined for row in weights})
            return redirect("admin:slopes_ruleset_change", draft.pk)

        why = _(
            "AHP weighs the items by their importance in this rule set. CRITIC weighs them by how much they "
            "vary in the approved inspections, and how little they repeat each other. A new draft takes the mean."
        )
        template = "scoring/learning/derive.html"
        return self.ask(request, _("Derive weights"), act, DraftForm, why, template=template, weights=weights)

    @action(description=_("Put in use"), permissions=["version"], icon="publish")
    def put_in_use(self, request: HttpRequest, object_id: str) -> HttpResponse:
        rule_set = self.visible_object(request, object_id)

        def act() -> HttpResponse:
            rules.put_in_use(rule_set)
            return self.back_to_list(request, _("Every slope is being scored by the new rules."))

        title = _("Put “%(name)s” in use") % {"name": rule_set}
        return self.ask(request, title, act, explanation=_("This freezes it, and scores every slope by it."))
