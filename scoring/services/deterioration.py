"""The kinds of slope that age alike, and the rates in use for each."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from scoring.engine.deterioration.rates import Rates, starter_rates
from slopes.choices import WITH_ROCK, Material, SlopeType


class Kind(models.TextChoices):
    SOIL = "soil", _("Soil cutting")
    EXPANSIVE_SOIL = "expansive_soil", _("Cutting in expansive soil")
    ROCK = "rock", _("Rock cutting")
    FILL = "fill", _("Embankment")
    NATURAL = "natural", _("Natural slope")
    WALL = "wall", _("Retaining wall")
    UNKNOWN = "unknown", _("Kind not recorded")


KINDS_BY_TYPE: dict[str, Kind] = {
    SlopeType.FILL: Kind.FILL,
    SlopeType.NATURAL: Kind.NATURAL,
    SlopeType.WALL: Kind.WALL,
}
KINDS_BY_MATERIAL: dict[str, Kind] = {
    Material.SOIL: Kind.SOIL,
    Material.EXPANSIVE_SOIL: Kind.EXPANSIVE_SOIL,
    **dict.fromkeys(WITH_ROCK, Kind.ROCK),
}


def kind_of(slope_type: str, material: str) -> Kind:
    """Cuttings are told apart by their material. A slope of no recorded type is counted among them."""
    return KINDS_BY_TYPE.get(slope_type) or KINDS_BY_MATERIAL.get(material, Kind.UNKNOWN)


def rates_in_use() -> dict[Kind, Rates]:
    return dict(zip(Kind, starter_rates(len(Kind)), strict=True))
