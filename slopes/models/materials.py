"""The agency's library of soils and rocks. A layer that picks one takes a copy, so no stored section follows it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.records import Record
from slopeasset.common.types import Json
from slopes import quantities
from slopes.models.evidence import CrossSection

STRENGTH = ("cohesion", "friction_angle")
HOEK_BROWN = ("sigma_ci", "gsi", "mi", "d")
SATURATED = ("saturated_unit_weight", "saturated_cohesion", "saturated_friction_angle")
SCATTER = ("unit_weight_sd", "cohesion_sd", "friction_angle_sd")


class Use(NamedTuple):
    section: CrossSection
    layer: int  # counted from 1
    differs: bool  # from the library as it is now


class LibraryMaterial(Record):
    access = Access(add=ENGINEERS, change=ENGINEERS)

    name = models.CharField(_("name"), max_length=100, unique=True)
    source = models.CharField(
        _("source of the values"),
        max_length=300,
        help_text=_("The report, test or standard that they come from. A calculation sheet prints it."),
    )
    # Lightweight fill is lighter than any whole slope.
    unit_weight = replace(quantities.UNIT_WEIGHT, low=0.1).field(null=False, blank=False)
    cohesion = quantities.COHESION.field()
    friction_angle = quantities.FRICTION_ANGLE.field()
    saturated_unit_weight = replace(quantities.UNIT_WEIGHT, label=_("saturated unit weight"), low=0.1).field()
    saturated_cohesion = replace(quantities.COHESION, label=_("saturated cohesion")).field()
    saturated_friction_angle = replace(quantities.FRICTION_ANGLE, label=_("saturated friction angle")).field()
    sigma_ci = quantities.SIGMA_CI.field()
    gsi = quantities.GSI.field()
    mi = quantities.MI.field()
    d = quantities.DISTURBANCE.field()
    unit_weight_sd = quantities.UNIT_WEIGHT_SD.field()
    cohesion_sd = quantities.COHESION_SD.field()
    friction_angle_sd = quantities.FRICTION_ANGLE_SD.field()
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("It is no longer offered. Layers that took its values keep them.")
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("library material")
        verbose_name_plural = _("library of materials")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        strength = tuple(self._given(STRENGTH + HOEK_BROWN))
        softens = self._given(("saturated_cohesion", "saturated_friction_angle"))
        if strength != STRENGTH and (strength != HOEK_BROWN or softens):
            raise ValidationError(_("Give either a cohesion and a friction angle, or all four Hoek–Brown values."))
        stored = LibraryMaterial.objects.filter(pk=self.pk).exclude(name=self.name).first()
        if stored and any(stored.uses(CrossSection.objects.all())):
            raise ValidationError({"name": _("Cross-sections know it by this name. Retire it, and add another.")})

    def as_layer(self) -> dict[str, Json]:
        rock: dict[str, Json] = {"hoek_brown": self._given(HOEK_BROWN)} if self.sigma_ci else {}
        return {
            "material": self.name,
            "source": self.source,
            **self._given(("unit_weight", *STRENGTH, *SATURATED, *SCATTER)),
        } | rock

    def differs_from(self, layer: Mapping[str, Json]) -> bool:
        own = self.as_layer()
        return any(
            (own.get(key) or 0) != (layer.get(key) or 0) for key in ("unit_weight", *STRENGTH, *SATURATED, "hoek_brown")
        )

    def uses(self, sections: models.QuerySet[CrossSection]) -> Iterator[Use]:
        # The databases escape a name inside JSON differently, so they only look for the key.
        with_materials = sections.filter(geometry__layers__icontains="material")
        for section in with_materials.select_related("slope").order_by("slope__code").iterator():
            for number, layer in enumerate(section.geometry["layers"], 1):
                if layer.get("material") == self.name:
                    yield Use(section, number, self.differs_from(layer))

    def _given(self, names: tuple[str, ...]) -> dict[str, Json]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}
