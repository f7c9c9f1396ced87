from collections.abc import Iterable
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from scoring.choices import FactorSource, Roads
from scoring.engine.stability.load_cases import LoadCase
from scoring.verdicts.required import MILDEST_CLASS, STRICTEST_CLASS, Requirement
from scoring.wording import LOAD_CASES, MECHANISMS
from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopes.models import RuleSet


class RequiredFactor(Record):
    """The factor of safety that one way of failing must reach in one load case."""

    access = Access(add=ENGINEERS, change=ENGINEERS)
    locked_after = ("rule_set",)

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="required_factors")
    mechanism = models.CharField(
        _("Way of failing"), max_length=20, choices=[(str(name), words) for name, words in MECHANISMS.items()]
    )
    load_case = models.CharField(
        _("load case"),
        max_length=20,
        choices=[(case.value, LOAD_CASES[case]) for case in LoadCase if case != LoadCase.ASSUMED_STORM],
    )
    safety_class = models.PositiveSmallIntegerField(
        _("safety class"),
        null=True,
        blank=True,
        validators=[MinValueValidator(STRICTEST_CLASS), MaxValueValidator(MILDEST_CLASS)],
    )
    temporary = models.BooleanField(
        _("temporary"), null=True, blank=True, choices=[(False, _("permanent")), (True, _("temporary"))]
    )
    roads = models.CharField(_("road"), max_length=10, choices=Roads, blank=True)
    factor = models.FloatField(
        _("required factor"), validators=[validate_finite, MinValueValidator(1), MaxValueValidator(5)]
    )
    source = models.CharField(_("source"), max_length=20, choices=FactorSource, default=FactorSource.AGENCY)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("required factor")
        verbose_name_plural = _("Required factors of safety")

    def __str__(self) -> str:
        return f"{self.get_mechanism_display()}, {self.get_load_case_display()}: {self.factor:g}"

    def audited_label(self) -> str:
        return f"{self.rule_set}: {self}"

    @classmethod
    def rows_of(cls, requirements: Iterable[Requirement]) -> list[Self]:
        return [cls(**requirement._asdict()) for requirement in requirements]

    @property
    def requirement(self) -> Requirement:
        return Requirement._make(getattr(self, name) for name in Requirement._fields)
