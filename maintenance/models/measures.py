"""The catalogue of measures: what each one treats, how it is counted, and what it costs."""

from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from inspections.choices import Extent
from inspections.models.checklist import known_items
from maintenance.choices import FINDING_OUT, STABILISING, Effect, Need
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes.models import Slope

MOST_MONEY = Decimal(10**12)


def money(label: Words, **options: Any) -> Any:
    """An amount in the agency's own currency."""
    limits = [MinValueValidator(Decimal(0)), MaxValueValidator(MOST_MONEY)]
    return models.DecimalField(label, max_digits=24, decimal_places=2, validators=limits, **options)


EACH_SLOPE = _("slope")
UNITS: dict[str, Words] = {
    **dict.fromkeys((Need.SHALLOW, Need.ROCK, Need.DRAIN), "m²"),
    **dict.fromkeys((Need.CUT_BACK, Need.UNLOAD, Need.DEBRIS), "m³"),
    **dict.fromkeys((Need.ANCHOR, Need.PILE, Need.BOLT), "kN"),
}
UNIT_OF_EXTENT: dict[str, Words] = {
    Extent.SLOPE: EACH_SLOPE,
    Extent.SHARE_OF_FACE: "m²",
    Extent.FACE: "m²",
    Extent.LENGTH: "m",
}
LABELS: dict[str, Words] = dict(Need.choices)


def need_choices() -> list[tuple[str, Words]]:
    """The measure of each checklist item that has one, under the item's code, and then the other needs."""
    return [(item.code, label_of(item.code)) for item in known_items() if item.measure] + list(LABELS.items())


def label_of(need: str) -> str:
    return str(LABELS.get(need) or capfirst(str(known_items()[need].measure_label)) or need)


def unit_of(need: str) -> Words:
    if need in LABELS:
        return UNITS.get(need, EACH_SLOPE)
    item = known_items()[need]
    return UNIT_OF_EXTENT.get(item.extent) or item.unit or pgettext_lazy("unit of a count", "each")


# Ours: years of service. Repairs that are not listed, an agency's own items among them, last as long as `Need.WORKS`.
STARTER_LIVES: dict[str, int] = {
    Need.UPKEEP: 2,
    Need.WORKS: 5,
    **dict.fromkeys((Need.DRAIN, Need.ROCK), 15),
    **dict.fromkeys((Need.SHALLOW, Need.BOLT), 25),
    **dict.fromkeys((Need.ANCHOR, Need.STRENGTHEN), 30),
    **dict.fromkeys((Need.CUT_BACK, Need.UNLOAD, Need.PILE), 50),
}


def effects_of(need: str) -> list[Effect]:
    """Those that a measure for this need may have. The first is ours, for a measure that names none."""
    if need in STABILISING:
        return [Effect.STRENGTHENS]
    if need in FINDING_OUT:
        return [Effect.FINDS_OUT]
    if need in (Need.DEBRIS, Need.FAILURE, Need.ALARM, Need.URGENT_REPORT):
        return [Effect.ATTENDS]
    # A repair mends the defects at C or D and leaves the lesser ones, which upkeep mends.
    return [Effect.GRADE_A, Effect.GRADE_B] if need == Need.UPKEEP else [Effect.GRADE_B, Effect.GRADE_A]


def starter_life(need: str) -> int | None:
    """None for a measure that does not wear out."""
    if {Effect.FINDS_OUT, Effect.ATTENDS}.intersection(effects_of(need)):
        return None
    return STARTER_LIVES.get(need, STARTER_LIVES[Need.WORKS])


class Measure(Record):
    """One way to meet a need. Where several meet the same need, the cheapest for the quantity is proposed."""

    access = Access(add=OFFICE_STAFF, change=OFFICE_STAFF)

    need = models.CharField(_("purpose"), max_length=20)  # see `need_choices`
    name = models.CharField(
        _("own name"), max_length=200, blank=True, help_text=_("When blank, it is named after its purpose.")
    )
    unit_cost = money(
        _("unit cost"), null=True, blank=True, help_text=_("When blank, the measure is unpriced, which is not free.")
    )
    fixed_cost = money(_("fixed cost"), default=0, help_text=_("Added once for each slope, as for setting up a site."))
    days = models.PositiveSmallIntegerField(
        _("days allowed"),
        default=90,
        validators=[MaxValueValidator(3650)],
        help_text=_("Sets a work order's deadline, unless another is given."),
    )
    is_example = models.BooleanField(
        _("example price"), default=False, help_text=_("Untick this once the price is the agency's own.")
    )
    effect = models.CharField(
        _("effect"),
        max_length=12,
        choices=Effect,
        blank=True,
        default="",
        help_text=_("When blank, ours is assumed: upkeep brings a slope to grade A, and a repair to grade B."),
    )
    service_life = models.PositiveSmallIntegerField(
        _("service life (years)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(200)],
        help_text=_(
            "How long the slope keeps its new grade before it ages again, or how long strengthening lasts. "
            "When blank, ours is assumed."
        ),
    )
    retired = models.BooleanField(_("retired"), default=False, help_text=_("A retired measure is not proposed."))

    class Meta:
        verbose_name = _("measure")
        verbose_name_plural = _("measures and prices")

    def __str__(self) -> str:
        return self.name or label_of(self.need)

    def clean(self) -> None:
        if self._state.adding and self.need and self.need not in dict(need_choices()):
            raise ValidationError({"need": _("There is no such purpose.")})
        if self.effect and self.effect not in effects_of(self.need):
            raise ValidationError({"effect": _("A measure for this purpose cannot have that effect.")})
        if self.service_life and starter_life(self.need) is None:
            raise ValidationError({"service_life": _("A measure for this purpose has no service life.")})

    @property
    def effect_in_use(self) -> Effect:
        return Effect(self.effect or effects_of(self.need)[0])

    @property
    def service_life_in_use(self) -> int | None:
        return self.service_life or starter_life(self.need)

    @property
    def unit(self) -> Words:
        return unit_of(self.need)

    def cost_of(self, quantity: float | None) -> Decimal | None:
        if self.unit_cost is None or quantity is None:
            return None
        return round(self.fixed_cost + self.unit_cost * Decimal(str(quantity)), 2)


class Sizing(models.Model):
    """The solver's answer to what would bring a slope to its required factor, kept because it is slow to find."""

    slope = models.OneToOneField(Slope, models.PROTECT, primary_key=True, related_name="+")
    inputs = models.CharField(max_length=40)  # a digest of all that the answer depends on
    per_metre = models.JSONField()  # by need: null if it cannot reach the factor, and absent if not yet tried

    def __str__(self) -> str:
        return str(self.slope)
