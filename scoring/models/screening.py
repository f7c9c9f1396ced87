from itertools import pairwise

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from scoring.choices import ScreeningSource
from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes import quantities
from slopes.models import RuleSet

OF_REGISTER = {quantity.name: quantity for quantity in (quantities.HEIGHT, quantities.SLOPE_ANGLE, quantities.LENGTH)}


def _limit(label: Words) -> "models.FloatField[float, float]":
    return models.FloatField(label, validators=[validate_finite])


class ScreeningRule(Record):
    """How one thing that can be seen of a slope scores. Of the rules that share an item, the worst counts."""

    access = Access(add=ENGINEERS, change=ENGINEERS)
    locked_after = ("rule_set",)

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="screening_rules")
    item = models.CharField(_("item"), max_length=60)
    source = models.CharField(_("read from"), max_length=20)
    at_3 = _limit(_("scores 3"))
    at_9 = _limit(_("scores 9"))
    at_27 = _limit(_("scores 27"))
    at_81 = _limit(_("scores 81"))
    on_soil = models.BooleanField(_("soil"), default=True)
    on_rock = models.BooleanField(_("rock"), default=True)
    on_walls = models.BooleanField(_("walls too"), default=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("screening rule")
        verbose_name_plural = _("screening rules")

    def __str__(self) -> str:
        return f"{gettext(self.item)} ({self.source})"

    def audited_label(self) -> str:
        return f"{self.rule_set}: {self}"

    @property
    def limits(self) -> tuple[float, float, float, float]:
        return self.at_3, self.at_9, self.at_27, self.at_81

    def clean(self) -> None:
        is_of_checklist = self.rule_set.checklist_items.filter(code=self.source).exists()
        if self.source and self.source not in ScreeningSource.values and not is_of_checklist:
            message = _("Write the code of a checklist item, or one of: %(names)s.")
            raise ValidationError({"source": message % {"names": ", ".join(ScreeningSource.values)}})
        if None not in self.limits and {(a > b) - (a < b) for a, b in pairwise(self.limits)} not in ({1}, {-1}):
            raise ValidationError(_("The four limits must all rise, or all fall."))


def starter_screening_rules() -> list[ScreeningRule]:
    """Quoted from the FHWA's Unstable Slope Management Program, except for the angles, which are ours."""

    def rule(item: str, source: str, *limits: float, **where: bool) -> ScreeningRule:
        scoring = dict(zip(("at_3", "at_9", "at_27", "at_81"), limits, strict=True))
        return ScreeningRule(item=item, source=source, **scoring, **where)

    angle, cracks = gettext_noop("slope angle"), gettext_noop("cracks and steps")
    frequency = gettext_noop("how often it fails")
    return [
        rule(gettext_noop("height"), "height", 7.6, 15.2, 22.9, 30.5),
        rule(angle, "slope_angle", 20, 27, 34, 45, on_rock=False, on_walls=False),
        rule(angle, "slope_angle", 45, 55, 65, 75, on_soil=False, on_walls=False),
        rule(gettext_noop("drainage"), "G4", 0, 1, 2, 3),
        rule(cracks, "G1", 0, 25, 50, 100, on_rock=False),
        rule(cracks, "G2", 0, 25, 50, 100, on_rock=False),
        rule(gettext_noop("block size"), "K1", 0.3, 0.6, 0.9, 1.2, on_soil=False),
        rule(gettext_noop("ditch"), "K3", 0, 1, 2, 3, on_soil=False),
        rule(gettext_noop("joints"), "K4", 0, 1, 2, 3, on_soil=False),
        rule(frequency, "F1", 0, 1, 2, 3),
        rule(frequency, "failures", 0.1, 0.2, 0.5, 1),
    ]
