"""The kinds of slope that age alike, the rates in use for each, and the visits that rates can be fitted to."""

from collections.abc import Callable, Collection, Iterable
from datetime import date
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.models import Inspection
from scoring.engine.learning.catalogue import DETERIORATION, FEWEST_PAIRS
from scoring.models import TrainedModel
from slopes.choices import WITH_ROCK, Material, SlopeType

if TYPE_CHECKING:
    from scoring.engine.deterioration.rates import Rates

# Given slopes' ids, it gives an id and a day for each of their finished works.
WorksSource = Callable[[Collection[int]], Iterable[tuple[int, date]]]
works_sources: list[WorksSource] = []


class TooFewVisits(ValidationError):
    pass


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


def rates_in_use() -> "dict[Kind, Rates]":
    """Raises DamagedModel if the file of the model in use is missing or altered."""
    return rates_of(model_in_use())


def model_in_use() -> TrainedModel | None:
    return TrainedModel.in_use().get(DETERIORATION)


def rates_of(trained: TrainedModel | None) -> "dict[Kind, Rates]":
    """With no model, the starter rates."""
    from scoring.engine.deterioration.rates import starter_rates
    from scoring.services.training.in_use import load

    if trained is None:
        return dict(zip(Kind, starter_rates(len(Kind)), strict=True))
    model = load(trained)
    return {kind: model.rates(kind) for kind in Kind}


def approved_inspections() -> models.QuerySet[Inspection]:
    return Inspection.objects.filter(status=Inspection.Status.APPROVED)


def require_visits() -> None:
    """A quick refusal. Only reading the visits tells whether enough of their pairs count."""
    approved = approved_inspections()
    require_pairs(approved.count() - approved.values("slope").distinct().count())


def require_pairs(pairs: int) -> None:
    if pairs < FEWEST_PAIRS:
        message = gettext(
            "It takes %(fewest)s pairs of approved, graded visits to a slope with no works between them. "
            "There are %(pairs)s."
        )
        raise TooFewVisits(message % {"fewest": FEWEST_PAIRS, "pairs": pairs})


def register_works(source: WorksSource) -> None:
    works_sources.append(source)
