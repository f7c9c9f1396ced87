"""A measured quantity, declared once. Models, forms, imports, exports and the API derive from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.text import format_lazy
from django.utils.translation import gettext as _

from slopeasset.common.types import Words


def validate_finite(value: float) -> None:
    # NaN passes every comparison with a limit.
    if not math.isfinite(value):
        raise ValidationError(_("Enter a number."))


@dataclass(frozen=True)
class Quantity:
    name: str
    label: Words
    unit: str
    low: float
    high: float
    aliases: tuple[str, ...] = ()  # other column headers that mean this quantity
    worse: Literal["high", "low"] | None = "high"  # the end to take of a range such as 63-72
    whole: bool = False
    help_text: Words = ""

    @property
    def title(self) -> Words:
        return format_lazy("{} ({})", self.label, self.unit) if self.unit else self.label

    def with_unit(self, value: float) -> str:
        return f"{value:.10g}{'' if self.unit in ('', '°') else ' '}{self.unit}"

    def validate(self, value: float) -> None:
        if not self.low <= value <= self.high:
            limits = {"low": f"{self.low:g}", "high": self.with_unit(self.high)}
            raise ValidationError(_("Enter a value from %(low)s to %(high)s.") % limits)
        if self.whole and value != int(value):
            raise ValidationError(_("Enter a whole number."))

    def field(self, **options: Any) -> Any:
        """A model field for this quantity. Blank means not known."""
        kind: Callable[..., models.Field] = models.IntegerField if self.whole else models.FloatField
        validators = [validate_finite, MinValueValidator(self.low), MaxValueValidator(self.high)]
        defaults = {"null": True, "blank": True, "help_text": self.help_text, "validators": validators}
        return kind(self.title, **defaults | options)
