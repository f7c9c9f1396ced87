"""What each open flag calls for: its measures, their quantities and cost, and the risk that they would remove."""

import math
from collections import defaultdict
from collections.abc import Collection

from inspections.checklist import Answer, Item
from inspections.choices import Extent
from inspections.models.checklist import known_items
from maintenance.choices import Need
from maintenance.models import WorkOrder
from maintenance.services import quantities
from maintenance.services.catalogue import Catalogue
from maintenance.services.sites import URGENT_CAUSES, Proposal, Site, sites_of
from scoring.choices import Cause
from scoring.models import Flag
from scoring.services.state import open_flags
from scoring.verdicts.reasons import Code, Reason
from slopeasset.common.bulk import among
from slopes.models import Slope

DEEP_SHORTFALLS = frozenset({Code.LOW_FOS, Code.LOW_STORM_FOS, Code.LOW_SEISMIC_FOS})
# These are alternatives, so an order for one stands for them all.
WAYS_TO_STRENGTHEN = frozenset({*quantities.REMEDIES, Need.STRENGTHEN.value})
SURFACE_NEEDS = {Code.LOW_SHALLOW_FOS: Need.SHALLOW.value, Code.ROCK_LIKELIHOOD: Need.ROCK.value}


def propose(slope_ids: Collection[int], seconds: float = math.inf, in_request: bool = True) -> list[list[Proposal]]:
    """Each slope's proposals, worst cause first, with the slopes in the risk list's order.

    Raises `quantities.TooSlow` if the solver needs more than `seconds` for the slopes that it has not yet sized.
    """
    if not (flags := open_flags(slope_ids)):
        return []
    sites = list(sites_of(Slope.objects.filter(pk__in=among(flags))))
    in_hand, catalogue = _in_hand(flags), Catalogue()
    short = [site.id for site in sites if Need.STRENGTHEN not in in_hand[site.id] and _can_be_sized(site)]
    sizes = quantities.sizes_of(short, set(filter(catalogue.is_priced, quantities.REMEDIES)), seconds, in_request)
    found = []
    for site in sites:
        proposals = []
        for cause, flag in flags[site.id].items():
            lines = [
                catalogue.cheapest(choice) for choice in needs_of_flag(site, cause, flag.reasons, sizes.get(site.id))
            ]
            if lines := [line for line in lines if line.need not in in_hand[site.id]]:
                deferred = flag.status == Flag.Status.DEFERRED
                proposals.append(Proposal(site, lines, flag.id, cause, flag.likelihood, deferred))
        if proposals:
            proposals.sort(key=lambda one: (-one.likelihood, not one.is_urgent, one.cost or 0, one.cause))
            _credit_risk(proposals, site.likelihood_left)
            found.append(proposals)
    return found


def _in_hand(slope_ids: Collection[int]) -> dict[int, set[str]]:
    needs: dict[int, set[str]] = defaultdict(set)
    ordered = WorkOrder.objects.filter(slope__in=among(slope_ids)).in_hand()
    for slope_id, need, flag_id in ordered.values_list("slope", "need", "flag"):
        # Work that was ordered with no flag was not sized to mend one.
        needs[slope_id] |= WAYS_TO_STRENGTHEN if flag_id and need in WAYS_TO_STRENGTHEN else {need}
        if need == Need.FAILURE:  # rebuilding includes clearing
            needs[slope_id].add(Need.DEBRIS)
    return needs


def _can_be_sized(site: Site) -> bool:
    """Whether the shortfall is the solver's own present finding, and not an engineer's or an earlier one."""
    codes = {reason.code for reason in map(Reason.read, site.reasons) if not reason.earlier}
    return Code.ASSESSMENT not in codes and bool(codes & DEEP_SHORTFALLS)


def needs_of_flag(
    site: Site, cause: str, reasons: list[Reason], per_metre: dict[str, float] | None
) -> list[dict[str, float | None]]:
    """Each entry must be met, by any one of the needs in it. The values are quantities."""
    if cause == Cause.FAILURE and all("debris" in reason.values for reason in reasons):
        return [{Need.DEBRIS.value: sum(reason.values["debris"] for reason in reasons)}]
    if cause in URGENT_CAUSES:
        return [{cause: 1}]
    if cause in (Cause.HEALTH, Cause.GROUND):
        defects = [
            (known_items()[one.values["indicator"]], one.values["value"]) for one in reasons if one.code == Code.DEFECT
        ]
        # The grade is never worse than the worst defect of the works, so the site's own items need no measure.
        return [{item.code: _defect_quantity(site, item, value)} for item, value in defects if not item.is_of_site] or [
            {Need.WORKS.value: 1}
        ]
    codes = {reason.code for reason in reasons}
    needs: list[dict[str, float | None]] = [
        {need: _times(site.face_area, 1)} for code, need in SURFACE_NEEDS.items() if code in codes
    ]
    if per_metre:
        needs.append({need: _times(site.run, amount) for need, amount in per_metre.items()})
    elif not needs or codes & DEEP_SHORTFALLS:
        needs.append({Need.STRENGTHEN.value: 1})
    return needs


def _defect_quantity(site: Site, item: Item, value: Answer) -> float | None:
    match item.extent:
        case Extent.MEASURED:
            return float(value)
        case Extent.SHARE_OF_FACE:
            return _times(site.face_area, float(value) / 100)
        case Extent.FACE:
            return _times(site.face_area, 1)
        case Extent.LENGTH:
            return _times(site.run, 1)
    return 1


def _times(extent: float | None, amount: float) -> float | None:
    return None if extent is None else math.ceil(round(extent * amount * 10, 6)) / 10


def _credit_risk(proposals: list[Proposal], left: int) -> None:
    """Risk is set by the worst cause, so a measure removes only the step down to the next cause that stays."""
    left = max([left, *(one.likelihood for one in proposals if not one.can_be_funded)])
    fundable = [one for one in proposals if one.can_be_funded]
    levels = [max(one.likelihood, left) for one in fundable] + [left]
    for one, level, next_level in zip(fundable, levels, levels[1:], strict=False):
        one.risk_reduction = one.site.consequence * (level - next_level)
