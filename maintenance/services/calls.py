"""Whether a measure that somebody has chosen meets a slope's flag or doubt, and how much of it there is to do."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from inspections.choices import Extent
from inspections.models.checklist import known_items
from maintenance.choices import FINDING_OUT, STABILISING, Need
from maintenance.models.measures import EACH_SLOPE, LABELS, unit_of
from maintenance.services import finding_out
from maintenance.services.sites import URGENT_CAUSES, Site, any_sites_of
from scoring.services.state import open_flags
from slopeasset.common.bulk import among
from slopes.models import Slope


class Call(NamedTuple):
    flag_id: int | None  # None for a doubt
    cause: str
    quantity: float | None

    @property
    def is_urgent(self) -> bool:
        return self.cause in URGENT_CAUSES


@dataclass(slots=True)
class Calls:
    site: Site
    of_flags: dict[str, Call]  # by need

    def call_for(self, need: str) -> Call | None:
        if need in FINDING_OUT:
            return Call(None, "", 1) if need in finding_out.needs_of(self.site.reasons or ()) else None
        return self.of_flags.get(need)

    def whole_extent(self, need: str) -> float | None:
        """The quantity that treats the whole slope, where its size alone gives that."""
        if unit_of(need) is EACH_SLOPE:
            return 1
        extent = None if need in LABELS else known_items()[need].extent
        if extent in (Extent.FACE, Extent.SHARE_OF_FACE) or need in (Need.SHALLOW, Need.ROCK, Need.DRAIN):
            return self.site.face_area and round(self.site.face_area, 1)
        return self.site.run if extent == Extent.LENGTH else None


def calls_on(slope_ids: Collection[int]) -> dict[int, Calls]:
    """For each of these slopes that is in use. It does not run the solver, so a remedy has no size here."""
    # Imported late, as it loads the solver.
    from maintenance.services.proposals import needs_of_flag

    flags, found = open_flags(slope_ids), {}
    for site in any_sites_of(Slope.objects.filter(pk__in=among(slope_ids), retired=False)):
        by_need: dict[str, Call] = {}
        for cause, flag in flags.get(site.id, {}).items():
            for choice in needs_of_flag(site, cause, flag.reasons, None):
                # Any stabilising work may be the engineer's design. The evidence will show whether it served.
                if Need.STRENGTHEN in choice:
                    by_need |= {need.value: Call(flag.id, cause, None) for need in STABILISING if need not in by_need}
                by_need |= {need: Call(flag.id, cause, quantity) for need, quantity in choice.items()}
        found[site.id] = Calls(site, by_need)
    return found
