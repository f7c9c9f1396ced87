"""What a slope on the assessment list calls for: a screening visit, an investigation or an assessment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from maintenance.choices import FINDING_OUT, Need
from maintenance.models import WorkOrder
from maintenance.models.expressions import awaits_review
from maintenance.services.catalogue import Catalogue
from maintenance.services.sites import Proposal, sites_of
from scoring.verdicts.reasons import NO_ANALYSIS, Advice, Code, StoredReason
from scoring.wording import WORDING, Kind
from slopes.models import Slope

NEED_OF_ADVICE: dict[object, Need] = {
    Advice.REGISTER: Need.MEASURE_UP,
    Advice.VISIT: Need.SCREENING_VISIT,
    Advice.SOIL: Need.SOIL_TESTS,
    Advice.ROCK: Need.JOINT_MAPPING,
    Advice.MIXED: Need.MIXED_GROUND,
    Advice.WALL: Need.WALL_SURVEY,
}
DOUBTS = frozenset(code for code, (kind, _text, _measure) in WORDING.items() if kind == Kind.ASSESSMENT)
GROUND_UNKNOWN = frozenset({Code.GROUND_UNSEEN, Code.GROUND_PARTIAL})


def needs_of(reasons: Sequence[StoredReason]) -> list[Need]:
    """What would answer the doubts among a score's reasons."""
    needs = {NEED_OF_ADVICE[reason["advice"]] for reason in reasons if "advice" in reason}
    unadvised = {reason["code"] for reason in reasons if "advice" not in reason}
    # Whoever goes to measure the slope can screen it on the same trip.
    if Need.MEASURE_UP in needs and unadvised & GROUND_UNKNOWN:
        needs.add(Need.SCREENING_VISIT)
    # Where there is advice, it is the answer to the lack of an analysis.
    if unadvised & (DOUBTS - NO_ANALYSIS if needs else DOUBTS):
        needs.add(Need.ASSESSMENT)
    return sorted(needs)


def propose(slopes: QuerySet[Slope]) -> Iterator[Proposal]:
    """One proposal for each slope whose doubts are not yet in hand, in the assessment list's order."""
    if not (listed := slopes.filter(score__needs_assessment=True)).exists():
        return
    in_hand = defaultdict(set)
    ordered = WorkOrder.objects.filter(flag=None, slope__in=slopes.order_by().values("pk")).in_hand()
    for slope_id, need in ordered.values_list("slope", "need"):
        in_hand[slope_id].add(need)
    # The visit that awaits review may be the very one that is wanted.
    for slope_id in listed.filter(awaits_review("pk")).order_by().values_list("pk", flat=True):
        in_hand[slope_id].add(Need.SCREENING_VISIT)
    catalogue = Catalogue()
    line_of = {need: catalogue.cheapest({need.value: 1}) for need in FINDING_OUT}
    for site in sites_of(listed):
        if lines := [line_of[need] for need in needs_of(site.reasons) if need not in in_hand.get(site.id, ())]:
            yield Proposal(site, lines)
