"""What is known of a slope's stability beyond its parameters."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopes import quantities
from slopes.choices import StabilityState
from slopes.models.register import Slope, SlopeRecord, validate_not_future
from slopes.models.withdrawal import Withdrawable

# A favourable assessment lapses when one of these changes.
ASSESSED_FIELDS = ("height", "slope_angle", "ru")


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
    register_when_saved = models.JSONField(default=dict, editable=False)  # to tell whether it has worsened since

    class Meta:
        verbose_name = _("cross-section")
        verbose_name_plural = _("cross-sections")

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
    reference = models.CharField(_("author or report"), max_length=200, blank=True)
    notes = models.TextField(_("notes"), blank=True, max_length=10_000)
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now, editable=False)
    conditions = models.JSONField(default=dict, editable=False)  # the geometry and water that were assessed

    class Meta:
        verbose_name = _("engineer's assessment")
        verbose_name_plural = _("engineers' assessments")

    def __str__(self) -> str:
        return f"{self.slope} {self.date}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            section = CrossSection.objects.filter(slope=self.slope, retired=False).first()
            self.conditions = {name: getattr(self.slope, name) for name in ASSESSED_FIELDS}
            self.conditions["section"] = section and section.geometry
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if not self.state and self.fos is None:
            raise ValidationError(_("Give a finding or a factor of safety."))
        if self.expires_on and self.date and self.expires_on <= self.date:
            raise ValidationError({"expires_on": _("The expiry must come after the assessment's date.")})
