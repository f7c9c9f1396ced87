"""What is known of a slope's stability beyond its parameters."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.bulk import among
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Json
from slopes import quantities
from slopes.choices import StabilityState
from slopes.models.register import Slope, SlopeRecord, validate_not_future
from slopes.models.withdrawal import Withdrawable

# What a cross-section stands in for, and what an assessment covers.
SECTION_INPUTS = (
    *(quantity.name for quantity in (*quantities.SIX_PARAMETERS, *quantities.STORM_VALUES)),
    "firm_base_depth",
    "benches",
    "berm_width",
)
ASSESSED_INPUTS = (
    *SECTION_INPUTS,
    *("kh", "material", "wall", "anchors", "drains", "safety_class", "temporary"),
    *("softened_cohesion", "softened_friction_angle", "weathered_depth", "free_swell"),
)
JOINT_INPUTS = ("face_direction", "joints")


class CrossSection(SlopeRecord):
    access = Access(district="slope__district", add=ENGINEERS, change=ENGINEERS)

    slope = models.OneToOneField(Slope, models.PROTECT, related_name="section", verbose_name=_("slope"))
    geometry = models.JSONField(_("geometry"))
    includes_supports = models.BooleanField(
        _("includes the slope's wall or piles"),
        default=False,
        help_text=_("Until it does, a supported slope's factor of safety is only indicative."),
    )
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("The six parameters are used in place of a retired section.")
    )
    register_when_saved = models.JSONField(_("the register when it was saved"), default=dict, editable=False)

    class Meta:
        verbose_name = _("cross-section")
        verbose_name_plural = _("cross-sections")

    def __str__(self) -> str:
        return str(self.slope)

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Saving it, even unchanged, is the engineer's word that it agrees with the register as that now stands."""
        self.register_when_saved = Slope.objects.values(*SECTION_INPUTS).get(pk=self.slope_id)
        if kwargs.get("update_fields") is not None:
            kwargs["update_fields"] = [*kwargs["update_fields"], "register_when_saved"]
        super().save(*args, **kwargs)


class JointSurvey(SlopeRecord):
    """The joint sets of a rock face. They are one record, because a wedge needs two of them and the face."""

    access = Access(district="slope__district", add=ENGINEERS, change=ENGINEERS)

    slope = models.OneToOneField(Slope, models.PROTECT, related_name="joint_survey", verbose_name=_("slope"))
    face_direction = quantities.FACE_DIRECTION.field(null=False, blank=False)
    joints = models.JSONField(_("joint sets"))
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("Retired joint sets are kept, and count for nothing.")
    )

    class Meta:
        verbose_name = _("joint survey")
        verbose_name_plural = _("joint surveys")

    def __str__(self) -> str:
        return str(self.slope)


class Assessment(Withdrawable):
    """An engineer's dated finding. It is never edited: a later one supersedes it."""

    access = Access(district="slope__district", add=ENGINEERS)

    date = models.DateField(_("date"), default=timezone.localdate, validators=[validate_not_future])
    state = models.CharField(
        _("finding"),
        max_length=20,
        choices=[(state.value, state.label) for state in StabilityState if state != StabilityState.NOT_ASSESSED],
        blank=True,
        help_text=_("Give a finding, a factor of safety, or both. The worse one counts."),
    )
    fos = quantities.FOS.field()
    expires_on = models.DateField(
        _("expires on"),
        null=True,
        blank=True,
        help_text=_("When blank, the rule set's term applies. An adverse finding never expires."),
    )
    reference = models.CharField(
        _("author or report"),
        max_length=200,
        blank=True,
        help_text=_("Without one, a favourable finding does not overrule a failing calculation."),
    )
    notes = models.TextField(_("notes"), blank=True, max_length=10_000)
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now, editable=False)
    conditions = models.JSONField(default=dict, editable=False)  # the slope's inputs and section on its date

    class Meta:
        verbose_name = _("engineer's assessment")
        verbose_name_plural = _("engineers' assessments")

    def __str__(self) -> str:
        return f"{self.slope} {self.date}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.conditions = inputs_on([(self.slope_id, self.date)])[0]
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if not self.state and self.fos is None:
            raise ValidationError(_("Give a finding or a factor of safety."))
        if self.expires_on and self.date and self.expires_on <= self.date:
            raise ValidationError({"expires_on": _("The expiry must come after the assessment's date.")})


def inputs_on(wanted: Sequence[tuple[int, date]]) -> list[dict[str, Json]]:
    """Each slope's inputs as they stood at the end of its day: later edits are undone from the audit log."""
    ids = among({slope_id for slope_id, _day in wanted})
    slopes = {row.pop("pk"): row for row in Slope.objects.filter(pk__in=ids).values("pk", *ASSESSED_INPUTS)}
    stored: dict[str, dict[int, dict[str, Any]]] = {
        model._meta.label_lower: {
            row["slope"]: row for row in model.objects.filter(slope__in=ids).values("slope", "retired", *fields)
        }
        for model, fields in ((CrossSection, ("geometry",)), (JointSurvey, JOINT_INPUTS))
    }

    # The values with which a slope was registered are the earliest known of it.
    of_slope = Q(kind=Slope._meta.label_lower, action=AuditEntry.Action.CHANGED)
    entries = AuditEntry.objects.filter(of_slope | Q(kind__in=stored), slope__in=ids)
    later = entries.filter(at__date__gt=min(day for _slope_id, day in wanted)).order_by("-pk")
    edits = defaultdict(list)
    for entry in later.values_list("slope", "kind", "at", "changes", named=True):
        edits[entry.slope].append(entry)

    def inputs(slope_id: int, day: date) -> dict[str, Json]:
        slope: dict[str, Json] = dict(slopes[slope_id])
        records = {kind: dict(rows.get(slope_id, {})) for kind, rows in stored.items()}
        for entry in (entry for entry in edits[slope_id] if timezone.localdate(entry.at) > day):
            earlier = {name: before for name, (before, _after) in entry.changes.items()}
            if entry.kind == Slope._meta.label_lower:
                slope |= {name: earlier[name] for name in earlier.keys() & slope.keys()}
            else:
                records[entry.kind] |= earlier
        section, survey = records[CrossSection._meta.label_lower], records[JointSurvey._meta.label_lower]
        has_joints = survey.get("joints") and not survey["retired"]
        return slope | {
            "section": None if section.get("retired") else section.get("geometry"),
            "joint_survey": {name: survey[name] for name in JOINT_INPUTS} if has_joints else None,
        }

    return [inputs(slope_id, day) for slope_id, day in wanted]
