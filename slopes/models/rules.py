"""The rule set. Each default is the starter value, and each help text says where it comes from."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopeasset.common.types import Words

STARTER_NAME = gettext_noop("Starter rules")
OURS = _("Ours: a starting value for an engineer to confirm.")
JTG_D30 = _("Recalled: JTG D30, not checked against its text.")
GB_32864 = _("Standard: GB/T 32864-2016, table 7.")


def rule(label: Words, starter: float, low: float, high: float, source: Words = OURS) -> "models.Field[float, Any]":
    kind = models.IntegerField if isinstance(starter, int) else models.FloatField
    validators: list[Callable[[float], None]] = [validate_finite, MinValueValidator(low), MaxValueValidator(high)]
    return kind(label, default=starter, validators=validators, help_text=source)


class RuleSet(Record):
    access = Access(add=ENGINEERS, change=ENGINEERS)
    audited_parts = ("checklist_items", "screening_rules", "required_factors")

    name = models.CharField(_("name"), max_length=100, unique=True)
    notes = models.TextField(_("notes"), blank=True, max_length=10_000)
    # The latest to be put in use is the one in use. Once it has been, a rule set is frozen.
    put_in_use_at = models.DateTimeField(_("put in use"), null=True, editable=False)

    basically_stable_from = rule(_("basically stable from"), 1.05, 1, 3, GB_32864)
    assumed_ru = rule(_("ru assumed when blank"), 0.25, 0, 1)
    storm_ru_rise = rule(_("rise of ru in an assumed storm"), 0.15, 0, 1)
    storm_ru_most = rule(_("most that an assumed storm raises ru to"), 0.5, 0, 1)
    assessment_years = rule(_("years that a favourable assessment lasts"), 5, 1, 50)

    shallow_depth = rule(_("depth of the weathered zone (m)"), 2.0, 0.1, 20)
    softened_share = rule(_("share of cohesion left after softening"), 0.5, 0, 1)
    shallow_required = rule(_("required factor, shallow check"), 1.10, 1, 3)

    screening_2 = rule(_("likelihood 2 from a screening of"), 8.0, 1, 100)
    screening_3 = rule(_("likelihood 3 from a screening of"), 18.0, 1, 100)
    screening_4 = rule(_("likelihood 4 from a screening of"), 35.0, 1, 100)
    screening_5 = rule(_("likelihood 5 from a screening of"), 55.0, 1, 100)
    high_soil = rule(_("a soil slope is high above (m)"), 20.0, 1, 4000, JTG_D30)
    high_rock = rule(_("a rock slope is high above (m)"), 30.0, 1, 4000, JTG_D30)

    history_years = rule(_("years over which a failure fades"), 10, 1, 100)
    minor_share = rule(_("share of a failure that a minor fall counts as"), 0.2, 0.01, 1)
    history_3 = rule(_("likelihood 3 from this many failures, once faded"), 0.3, 0.01, 100)
    history_4 = rule(_("likelihood 4 from this many failures, once faded"), 0.8, 0.01, 100)
    history_5 = rule(_("likelihood 5 from this many failures, once faded"), 2.5, 0.01, 100)
    chance_3 = rule(_("likelihood 3 from a learned yearly chance of (per cent)"), 2.0, 0.01, 100)
    chance_4 = rule(_("likelihood 4 from a learned yearly chance of (per cent)"), 5.0, 0.01, 100)
    chance_5 = rule(_("likelihood 5 from a learned yearly chance of (per cent)"), 20.0, 0.01, 100)

    grade_b_from = rule(_("grade B from a weighted mean of"), 1.5, 1, 4)
    grade_c_from = rule(_("grade C from a weighted mean of"), 2.2, 1, 4)
    grade_d_from = rule(_("grade D from a weighted mean of"), 3.0, 1, 4)

    consequence_expressway = rule(_("consequence of an expressway"), 4, 1, 5)
    consequence_class_1 = rule(_("consequence of a class 1 road"), 3, 1, 5)
    consequence_trunk = rule(_("consequence of a trunk, class 2 or class 3 road"), 2, 1, 5)
    consequence_local = rule(_("consequence of a class 4, local or farm road"), 1, 1, 5)
    busy_from = rule(_("add 1 when a vehicle is below the slope for (per cent of the time)"), 10.0, 0.01, 10_000)
    very_busy_from = rule(_("add 2 when a vehicle is below the slope for (per cent of the time)"), 100.0, 0.01, 10_000)
    long_detour_from = rule(_("add 1 for a detour from (km)"), 30.0, 0.1, 10_000)
    longest_exposed = rule(_("most of a slope's length that counts (m)"), 400.0, 10, 100_000)
    slowest_speed = rule(_("lowest speed that counts (km/h)"), 20.0, 1, 200)

    visit_months_a = rule(_("months between visits, grade A"), 12, 1, 120)
    visit_months_b = rule(_("months between visits, grade B"), 6, 1, 120)
    visit_months_c = rule(_("months between visits, grade C"), 3, 1, 120)
    visit_months_d = rule(_("months between visits, grade D"), 1, 1, 120)
    visit_months_flagged = rule(_("most months between visits when measures are needed"), 3, 1, 120)

    class Meta:
        verbose_name = _("rule set")
        verbose_name_plural = _("rule sets")

    def __str__(self) -> str:
        return gettext(self.name) if self.name == STARTER_NAME else self.name

    def clean(self) -> None:
        rising = [
            ("consequence_local", "consequence_trunk", "consequence_class_1", "consequence_expressway"),
            ("screening_2", "screening_3", "screening_4", "screening_5"),
            ("history_3", "history_4", "history_5"),
            ("chance_3", "chance_4", "chance_5"),
            ("busy_from", "very_busy_from"),
            ("grade_b_from", "grade_c_from", "grade_d_from"),
            ("visit_months_d", "visit_months_c", "visit_months_b", "visit_months_a"),
        ]
        for names in rising:
            for lower, higher in zip(names, names[1:], strict=False):
                low, high = getattr(self, lower), getattr(self, higher)
                if low is not None and high is not None and high < low:
                    label = self._meta.get_field(lower).verbose_name  # type: ignore[union-attr]
                    raise ValidationError({higher: _("This cannot be less than “%(other)s”.") % {"other": label}})

    @classmethod
    def in_use(cls) -> "RuleSet":
        """The rule set in use, or the starter values, unsaved, if none has been stored yet."""
        return cls.objects.exclude(put_in_use_at=None).order_by("-put_in_use_at").first() or cls()

    @property
    def is_frozen(self) -> bool:
        return self.put_in_use_at is not None
