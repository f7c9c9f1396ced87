"""How much draining, cutting back, unloading or anchoring would bring a slope to its required factor."""

from collections.abc import Collection

from maintenance.models import Need, Sizing
from slopeasset.bulk import among

REMEDIES = (Need.DRAIN.value, Need.CUT_BACK.value, Need.UNLOAD.value, Need.ANCHOR.value)


def sizes_of(slope_ids: Collection[int], seconds: float) -> dict[int, dict[str, float]]:
    return dict(Sizing.objects.filter(slope__in=among(slope_ids)).values_list("slope", "per_metre"))
