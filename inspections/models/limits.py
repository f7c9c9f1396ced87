from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from inspections.indicators import BY_CODE, CODES, INDICATORS
from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.records import Record
from slopes.models import RuleSet


class IndicatorRule(Record):
    """One indicator's limits and weight in a rule set."""

    access = Access(add=ENGINEERS, change=ENGINEERS)

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="indicator_rules")
    code = models.CharField(_("indicator"), max_length=2, choices=[(code, code) for code in CODES])
    b_from = models.FloatField(_("B from"))
    c_from = models.FloatField(_("C from"))
    d_from = models.FloatField(_("D from"))
    importance = models.PositiveSmallIntegerField(
        _("importance"),
        validators=[MaxValueValidator(100)],
        help_text=_("Its rank for AHP; higher matters more."),
    )
    weight = models.FloatField(_("weight"), validators=[MinValueValidator(0.001), MaxValueValidator(1)])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule_set", "code"], name="one_rule_an_indicator")]
        ordering = ["pk"]
        verbose_name = _("indicator limits")
        verbose_name_plural = _("indicator limits")

    def __str__(self) -> str:
        return f"{self.code} {BY_CODE[self.code].title}"

    def audited_label(self) -> str:
        return f"{self.rule_set}: {self}"

    def clean(self) -> None:
        if None not in self.limits and not 0 < self.b_from < self.c_from < self.d_from:
            raise ValidationError(_("The limits must rise from B to D, and begin above zero."))

    @property
    def limits(self) -> tuple[float, float, float]:
        return self.b_from, self.c_from, self.d_from


def limits_of(rule_set: RuleSet) -> dict[str, tuple[float, float, float]]:
    """Where each indicator's grades B, C and D begin. The starter limits hold until a rule set is stored."""
    starter = {indicator.name: indicator.limits for indicator in INDICATORS}
    return starter | {rule.code: rule.limits for rule in rule_set.indicator_rules.all()} if rule_set.pk else starter
