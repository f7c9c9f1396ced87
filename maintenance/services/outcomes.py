"""What the money bought: a slope's score before its works, and once evidence had shown their effect.

Nothing is stored. It is read from the score history, so it follows a revised or withdrawn inspection by itself.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from inspections.choices import Grade
from inspections.models import Inspection
from maintenance.choices import FINDING_OUT, Origin, Showing
from maintenance.models import WorkOrder
from maintenance.models.expressions import inspections_since
from maintenance.services.losses import Pricing, failure_losses
from scoring.choices import Cause
from scoring.levels import Band, band_of
from scoring.models import Score, ScoreChange
from scoring.services.state import MISTAKES_FOUND_WITHIN
from slopeasset.common.bulk import among
from slopes.models import Assessment, Slope

# Scoring follows a record within seconds. This also takes in the other records of the same day's work.
SCORED_WITHIN = timedelta(days=1)


class PastScore(NamedTuple):
    scored_at: datetime
    inspection_id: int | None
    revised_id: int | None  # the inspection which that one revises
    fos: float | None
    likelihood: int
    consequence: int
    health_grade: str
    partial: bool
    ground_grade: str
    ground_partial: bool


class FinishedOrder(NamedTuple):
    id: int
    need: str
    cost: Decimal | None
    actual_cost: Decimal | None
    raised_at: datetime
    finished_on: date
    closed_at: datetime | None
    origin: str
    is_called_for: bool
    cause: str | None
    cleared_at: datetime | None
    reinspection: int | None  # the first approved inspection since
    approved_at: datetime | None
    assessed_at: datetime | None  # when the first assessment since was recorded
    unscored_since: datetime | None  # when its slope was last scored, if it has changed since

    @property
    def done_at(self) -> datetime:
        """For work that was reported on a later day, the last moment at which it was surely not yet finished."""
        if self.closed_at and timezone.localdate(self.closed_at) <= self.finished_on:
            return self.closed_at
        return max(self.raised_at, timezone.make_aware(datetime.combine(self.finished_on, time())))


class Standing(NamedTuple):
    risk: int
    likelihood: int
    health_grade: str
    partial: bool
    ground_grade: str
    ground_partial: bool
    loss: float  # a year, at today's rates, prices and traffic
    loss_assumed: float
    is_road_assumed: bool  # its traffic or detour

    @property
    def band(self) -> Band:
        return band_of(self.risk)

    @property
    def is_poor(self) -> bool:
        return max(self.health_grade, self.ground_grade) >= Grade.C


@dataclass
class Outcome:
    """Of one order, or of several on one slope whose effects the evidence cannot tell apart."""

    slope_id: int
    showing: Showing
    orders: list[FinishedOrder]
    before: Standing | None  # None for a slope that had no score
    after: Standing | None = None
    shown_on: date | None = None

    @property
    def order_ids(self) -> list[int]:
        return [order.id for order in self.orders]

    @property
    def cost(self) -> Decimal | None:
        """None if any of its orders is unpriced."""
        costs = [order.cost for order in self.orders if order.cost is not None]
        return sum(costs, Decimal(0)) if len(costs) == len(self.orders) else None

    @property
    def is_estimate(self) -> bool:
        return any(order.actual_cost is None for order in self.orders)

    @property
    def year(self) -> int:
        return max(order.finished_on for order in self.orders).year


@dataclass
class _Works:
    """Orders that were each finished before the evidence for an earlier one came."""

    shown_at: datetime
    orders: list[FinishedOrder] = field(default_factory=list)


@dataclass
class _Past:
    """One slope's."""

    slope_id: int
    scores: list[PastScore]
    losses: list[tuple[float, float]]  # from likelihood 1 to 5: the yearly loss, and the share of it that is assumed
    is_road_assumed: bool

    def score_at(self, moment: datetime) -> PastScore | None:
        return next((score for score in reversed(self.scores) if score.scored_at <= moment), None)

    def score_before(self, done_at: datetime, shown_at: datetime | None = None) -> PastScore | None:
        """As the work was done, or as put right by a revised inspection before the work's own evidence came."""
        before = self.score_at(done_at)
        for score in self.scores:
            is_between = done_at < score.scored_at and (shown_at is None or score.scored_at < shown_at)
            if before and is_between and score.revised_id and score.revised_id == before.inspection_id:
                before = score
        return before

    def standing(self, score: PastScore | None, consequence: int | None = None) -> Standing | None:
        if score is None:
            return None
        risk = score.likelihood * (consequence or score.consequence)
        grades = (score.health_grade, score.partial, score.ground_grade, score.ground_partial)
        return Standing(risk, score.likelihood, *grades, *self.losses[score.likelihood - 1], self.is_road_assumed)


def outcomes_by_order(orders: Collection[WorkOrder]) -> dict[int, Outcome]:
    """An order that is not finished has none."""
    slope_ids = {order.slope_id for order in orders if order.status == WorkOrder.Status.FINISHED}
    outcomes = outcomes_of(slope_ids, Pricing()) if slope_ids else []
    return {pk: outcome for outcome in outcomes for pk in outcome.order_ids}


def outcomes_of(slope_ids: Collection[int], pricing: Pricing) -> list[Outcome]:
    """Each finished order of these slopes is in exactly one, and so is each gain."""
    orders, scores = _finished_orders(slope_ids), _scores(slope_ids)
    losses, rates = failure_losses(Slope.objects.filter(pk__in=among(orders)), pricing), pricing.rates
    at_each_likelihood = list(zip(rates.rates.tolist(), rates.assumed.tolist(), strict=True))
    outcomes: list[Outcome] = []
    columns = (losses.slope_ids, losses.total, losses.assumed, losses.traffic.is_road_assumed)
    for pk, cost, assumed, is_road_assumed in zip(*(column.tolist() for column in columns), strict=True):
        yearly = [(rate * cost, 1 - (1 - of_rate) * (1 - assumed)) for rate, of_rate in at_each_likelihood]
        past = _Past(pk, scores[pk], yearly, is_road_assumed)
        outcomes += (_found_out(order, past) for order in orders[pk] if order.need in FINDING_OUT)
        outcomes += _of_works([order for order in orders[pk] if order.need not in FINDING_OUT], past)
    return outcomes


def _found_out(order: FinishedOrder, past: _Past) -> Outcome:
    """The slope is as it was, and only better known. So a change here is no gain, and is in no total."""
    before = past.standing(past.score_at(order.raised_at))
    found_at = _first_change_since(order.raised_at, past)
    if order.origin == Origin.CALLED_FOR:
        is_answered = not order.is_called_for
    else:
        # No doubt called for it, so any finding answers it.
        found_at = min(filter(None, (order.approved_at, order.assessed_at, found_at)), default=None)
        is_answered = found_at is not None
    if not is_answered:
        return Outcome(past.slope_id, Showing.AWAITING, [order], before)
    known_at = max(filter(None, (order.closed_at or order.done_at, found_at)))
    after = past.standing(past.score_at(known_at + SCORED_WITHIN))
    return Outcome(past.slope_id, Showing.FOUND_OUT, [order], before, after, timezone.localdate(known_at))


def _first_change_since(moment: datetime, past: _Past) -> datetime | None:
    return next((score.scored_at for score in past.scores if score.scored_at > moment), None)


def _of_works(orders: list[FinishedOrder], past: _Past) -> Iterator[Outcome]:
    groups: list[_Works] = []
    for order in sorted(orders, key=attrgetter("done_at")):
        if (shown_at := _shown_at(order, past)) is None:
            yield Outcome(past.slope_id, Showing.AWAITING, [order], past.standing(past.score_before(order.done_at)))
            continue
        if not groups or order.done_at > groups[-1].shown_at:
            groups.append(_Works(shown_at))
        groups[-1].orders.append(order)
        groups[-1].shown_at = max(groups[-1].shown_at, shown_at)

    for works in groups:
        # What followed later works belongs to them.
        later = [order.done_at for order in orders if order.done_at > works.shown_at]
        before = past.score_before(works.orders[0].done_at, works.shown_at)
        after = past.score_at(min([works.shown_at + SCORED_WITHIN, *later]))
        # Works do not change the road below, so a new figure for its traffic is not put down to them.
        standings = past.standing(before), past.standing(after, before and before.consequence)
        yield Outcome(past.slope_id, Showing.SHOWN, works.orders, *standings, timezone.localdate(works.shown_at))


def _shown_at(order: FinishedOrder, past: _Past) -> datetime | None:
    """When the evidence that this order calls for was in, and scored. None if it is not yet."""
    scored = next((one.scored_at for one in past.scores if one.inspection_id == (order.reinspection or 0)), None)
    inspected_at = max(filter(None, (order.approved_at, scored)), default=None)
    if order.cause in (Cause.HEALTH, Cause.GROUND):
        evidence = [inspected_at]
    elif order.cause == Cause.STABILITY:
        evidence = [order.assessed_at, _new_factor_at(order, past)]
    else:
        evidence = [inspected_at, order.assessed_at]
    shown_at = min(filter(None, evidence), default=None)
    if shown_at is None or (order.unscored_since and order.unscored_since < shown_at):
        return None
    if order.cause in (Cause.FAILURE, Cause.ALARM, Cause.URGENT_REPORT):
        # Until somebody resolves it, the score says nothing of the slope but that it is urgent.
        return order.cleared_at and max(shown_at, order.cleared_at, order.done_at)
    if order.cleared_at and order.cleared_at < shown_at + MISTAKES_FOUND_WITHIN:
        # A held flag waits for an engineer, and a partial inspection for a complete one.
        shown_at = max(shown_at, order.cleared_at)
    return max(shown_at, order.done_at)


def _new_factor_at(order: FinishedOrder, past: _Past) -> datetime | None:
    """A factor that changes again soon after is taken for a correction, and one that goes back for no evidence."""
    before = past.score_at(order.done_at)
    first = latest = before.fos if before else None
    changes: list[datetime] = []
    for score in past.scores:
        is_in_time = not changes or score.scored_at < changes[0] + MISTAKES_FOUND_WITHIN
        if score.scored_at > order.done_at and score.fos != latest and is_in_time:
            latest = score.fos
            changes = [] if latest in (first, None) else [*changes, score.scored_at]
    return changes[-1] if changes else None


def _finished_orders(slope_ids: Collection[int]) -> dict[int, list[FinishedOrder]]:
    approved = inspections_since("finished_on", "closed_at").filter(status=Inspection.Status.APPROVED)
    reinspection = approved.order_by("date", "time", "pk")[:1]
    assessments = Assessment.objects.standing().filter(
        slope=OuterRef("slope"), date__gte=OuterRef("finished_on"), recorded_at__gt=OuterRef("raised_at")
    )
    # On the day itself, only one that came after the work was reported can show its effect.
    since = assessments.exclude(date=OuterRef("finished_on"), recorded_at__lt=OuterRef("closed_at"))
    stale = Score.objects.filter(slope=OuterRef("slope")).exclude(slope_revision=F("slope__revision"))
    finished = WorkOrder.objects.with_cost().filter(slope__in=among(slope_ids), status=WorkOrder.Status.FINISHED)
    rows = finished.annotate(
        cause=F("flag__cause"),
        cleared_at=F("flag__cleared_at"),
        reinspection=Subquery(reinspection.values("pk")),
        approved_at=Subquery(reinspection.values(at=Coalesce("reviewed_at", "received_at"))),
        assessed_at=Subquery(since.order_by("recorded_at").values("recorded_at")[:1]),
        unscored_since=Subquery(stale.order_by().values("scored_at")),
    )
    orders = defaultdict(list)
    for slope_id, *columns in rows.order_by("pk").values_list("slope", *FinishedOrder._fields):
        orders[slope_id].append(FinishedOrder._make(columns))
    return orders


def _scores(slope_ids: Collection[int]) -> dict[int, list[PastScore]]:
    """Oldest first, without those that rested on an inspection since withdrawn."""
    withdrawn = Inspection.objects.filter(pk=OuterRef("inspection"), withdrawn_at__isnull=False)
    changes = ScoreChange.objects.filter(~Exists(withdrawn), slope__in=among(slope_ids))
    rows = changes.annotate(revised_id=F("inspection__revises")).order_by("pk")
    scores = defaultdict(list)
    for slope_id, *columns in rows.values_list("slope", *PastScore._fields):
        scores[slope_id].append(PastScore._make(columns))
    return scores
