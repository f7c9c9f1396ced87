"""What is known of a slope's stability beyond its parameters."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Json
from slopes import quantities
from slopes.choices import StabilityState
from slopes.models.register import Slope, SlopeRecord, validate_not_future
from slopes.models.withdrawal import Withdrawable

# What a cross-section stands in for, and what an assessment speaks for.
SECTION_INPUTS = (*(quantity.name for quantity in quantities.SIX_PARAMETERS), "firm_base_depth")
ASSESSED_INPUTS = (
    *SECTION_INPUTS,
    *("kh", "material", "wall", "anchors", "drains", "safety_class", "temporary"),
    *("softened_cohesion", "softened_friction_angle", "weathered_depth", "free_swell"),
)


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
            self.conditions = _inputs_on(self.date, self.slope_id)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if not self.state and self.fos is None:
            raise ValidationError(_("Give a finding or a factor of safety."))
        if self.expires_on and self.date and self.expires_on <= self.date:
            raise ValidationError({"expires_on": _("The expiry must come after the assessment's date.")})


def _inputs_on(day: date, slope_id: int) -> dict[str, Json]:
    """As they stood at the end of that day: later edits are undone from the audit log."""
    slope: dict[str, Json] = dict(Slope.objects.values(*ASSESSED_INPUTS).get(pk=slope_id))
    section: dict[str, Any] = dict(
        CrossSection.objects.filter(slope=slope_id).values("geometry", "retired").first() or {}
    )
    later = AuditEntry.objects.filter(slope=slope_id, at__date__gt=day).order_by("-pk")
    # The values with which a slope was registered are the earliest known of it.
    for changes in later.filter(kind=Slope._meta.label_lower, action=AuditEntry.Action.CHANGED).values_list(
        "changes", flat=True
    ):
        slope |= {name: before for name, (before, _after) in changes.items() if name in slope}
    for changes in later.filter(kind=CrossSection._meta.label_lower).values_list("changes", flat=True):
        section |= {name: before for name, (before, _after) in changes.items()}
    return slope | {"section": None if section.get("retired") else section.get("geometry")}
