"""What turns a likelihood into money: the agency's rates and prices, and the count of its own failures."""

from itertools import pairwise

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from scoring.levels import SCALE
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.quantities import Quantity
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes.models.register import validate_not_future

# All are ours. The prices are of a believable size in yuan.
STARTERS = {
    "rate_1": 0.001,
    "rate_2": 0.003,
    "rate_3": 0.01,
    "rate_4": 0.03,
    "rate_5": 0.1,
    "repair_cost": 100_000,
    "closure_hours": 12,
    "casualties": 0.002,
    "detour_price": 2,
    "trip_price": 200,
    "casualty_price": 1_000_000,
    "unknown_traffic": 20_000,
}


def _figure(name: str, label: Words, low: float, high: float) -> "models.FloatField[float | None, float | None]":
    """None may be zero, since a loss that nobody has priced would then pass for no loss."""
    help_text = format_lazy(_("When blank, our starter value is assumed: {value}."), value=f"{STARTERS[name]:,}")
    return Quantity(name, label, "", low, high, help_text=help_text).field()


def _rate(likelihood: int) -> "models.FloatField[float | None, float | None]":
    label = format_lazy(_("failures a year at likelihood {likelihood}"), likelihood=likelihood)
    return _figure(f"rate_{likelihood}", label, 1e-6, 100)


class LossRules(Record):
    """The agency's one row of rates and prices. No score depends on it."""

    access = Access(change=OFFICE_STAFF)

    rate_1 = _rate(1)
    rate_2 = _rate(2)
    rate_3 = _rate(3)
    rate_4 = _rate(4)
    rate_5 = _rate(5)
    repair_cost = _figure("repair_cost", _("cost of repairing one failure"), 0.01, 1e12)
    closure_hours = _figure("closure_hours", _("hours that one failure closes the road"), 0.01, 100_000)
    casualties = _figure("casualties", _("people hurt by one failure, for each 1,000 vehicles a day"), 1e-6, 100)
    detour_price = _figure("detour_price", _("price of one vehicle's kilometre of detour"), 0.001, 1e9)
    trip_price = _figure("trip_price", _("price of a trip that cannot be made"), 0.001, 1e9)
    casualty_price = _figure("casualty_price", _("price put on one person hurt or killed"), 0.01, 1e13)
    unknown_traffic = _figure("unknown_traffic", _("vehicles a day where not known, at consequence 5"), 1, 1e6)
    records_from = models.DateField(
        _("count failures from"),
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text=_("Set it if earlier records are incomplete. When blank, the last ten years count."),
    )

    class Meta:
        verbose_name = _("failure rates and prices")
        verbose_name_plural = _("failure rates and prices")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    def clean(self) -> None:
        if any(higher < lower for lower, higher in pairwise(self.rates)):
            raise ValidationError(_("A higher likelihood cannot fail less often. A blank counts as its starter value."))

    @classmethod
    def in_force(cls) -> "LossRules":
        return cls.objects.first() or cls()

    def value(self, name: str) -> float:
        return getattr(self, name) or STARTERS[name]

    @property
    def rates(self) -> list[float]:
        return [self.value(f"rate_{likelihood}") for likelihood in SCALE]


class FailureCount(models.Model):
    """The one row that keeps the last count of the agency's failures, which is too slow to make for each page."""

    state = models.CharField(max_length=200, blank=True)  # of the records that were counted
    not_before = models.DateTimeField()
    record = models.JSONField(null=True)  # a `FailureRecord`

    def __str__(self) -> str:
        return f"count of failures at {self.state}"
