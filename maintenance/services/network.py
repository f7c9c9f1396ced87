"""Reading what the forecast and the planner need: grades, likelihoods, losses, and the measures with their prices."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce

from inspections.engine.grades import LETTERS, NO_GRADE, A, B, C, D
from maintenance.choices import Effect, Need
from maintenance.engine.jobs import Task
from maintenance.engine.network import GRADES, Assumptions, Network, Stage
from maintenance.models import Measure, WorkOrder
from maintenance.services.catalogue import Catalogue, CostLine
from maintenance.services.losses import Pricing, failure_losses
from maintenance.services.proposals import propose
from maintenance.services.sites import URGENT_CAUSES, Proposal
from scoring.choices import DOUBTFUL, Cause
from scoring.engine.deterioration.rates import Rates
from scoring.models import Flag
from scoring.services.deterioration import Kind, kind_of, rates_in_use
from scoring.verdicts.consequence import WORST
from scoring.verdicts.verdict import grade_of_flag, likelihood_at
from slopeasset.common.bulk import read
from slopes.models import Slope

TASK_OF_CAUSE: dict[str, Task] = {
    **dict.fromkeys(URGENT_CAUSES, Task.ATTEND),
    **dict.fromkeys((Cause.HEALTH, Cause.GROUND), Task.TREAT),
    Cause.STABILITY: Task.STRENGTHEN,
}
# Entry [is urgent, likelihood if sound, grade].
LIKELIHOODS = np.array(
    [
        [[likelihood_at(grade, if_sound, is_urgent) for grade in range(GRADES)] for if_sound in range(6)]
        for is_urgent in (False, True)
    ]
)


class Scored(NamedTuple):
    id: int
    slope_type: str
    material: str
    health_grade: str | None
    ground_grade: str | None
    partial: bool | None
    ground_partial: bool | None
    consequence: int
    if_sound: int
    if_strengthened: int


@dataclass(frozen=True)
class Inputs:
    """Arrays have a row for each slope in use, in the risk list's order."""

    slope_ids: np.ndarray
    today: Network  # as the slopes stand
    network: Network  # once the works in hand, which are paid for already, are done
    proposals: dict[tuple[int, Task], list[Proposal]]  # by row and task. Upkeep needs no flag, and so has none
    upkeep: CostLine
    repair: CostLine  # prices the repairs to come, where none of today's is priced
    is_partial: np.ndarray
    loss_assumed: np.ndarray
    ageing: list[Rates]  # by `Network.kind`
    pricing: Pricing

    def assumptions(self, discount: float) -> Assumptions:
        return Assumptions(np.array([kind.rates for kind in self.ageing]), self.pricing.rates.rates, discount)


def load_inputs(slopes: QuerySet[Slope], seconds: float = math.inf) -> Inputs:
    """A slope's grade is the worse of its works' and its ground's. It raises `TooSlow` as `propose` does."""
    slopes, pricing, catalogue = slopes.filter(retired=False), Pricing(), Catalogue()
    losses = failure_losses(slopes, pricing)
    known = set(losses.slope_ids.tolist())  # a slope may be added meanwhile
    scored = [slope for slope in _scored(slopes) if slope.id in known]
    slope_ids = np.array([slope.id for slope in scored], dtype=int)
    in_losses, row_of = np.searchsorted(losses.slope_ids, slope_ids), {one.id: row for row, one in enumerate(scored)}

    grade = np.array([LETTERS.index(max(one.health_grade or "", one.ground_grade or "")) for one in scored], dtype=int)
    is_flagged = np.zeros((len(Task), len(scored)), dtype=bool)
    flags = Flag.objects.open().filter(slope__in=slopes.order_by().values("pk"))
    for slope_id, cause, likelihood in read(flags, "slope", "cause", "likelihood"):
        if (row := row_of.get(slope_id)) is not None:
            is_flagged[TASK_OF_CAUSE[cause], row] = True
            if TASK_OF_CAUSE[cause] == Task.TREAT:
                grade[row] = max(grade[row], grade_of_flag(likelihood))
    proposals = defaultdict(list)
    for theirs in propose(slope_ids[is_flagged.any(axis=0)].tolist(), seconds):
        for proposal in theirs:
            proposals[row_of[proposal.site.id], TASK_OF_CAUSE[proposal.cause]].append(proposal)

    upkeep, repair = (catalogue.cheapest({need.value: 1}) for need in (Need.UPKEEP, Need.WORKS))
    works = _Works(np.where(is_flagged[Task.TREAT], B, grade), proposals, upkeep, repair)
    upkeep_in_hand = WorkOrder.objects.filter(need=Need.UPKEEP).unfinished().values_list("slope", flat=True)
    works.grade[np.isin(slope_ids, list(upkeep_in_hand)) & (grade == B)] = _outcome([upkeep]).grade
    kinds, ageing = {kind: number for number, kind in enumerate(Kind)}, rates_in_use()
    network = Network(
        count=np.ones(len(scored)),
        kind=np.array([kinds[kind_of(slope.slope_type, slope.material)] for slope in scored], dtype=int),
        likelihood=_likelihoods(scored),
        consequence=np.array([slope.consequence for slope in scored], dtype=int),
        loss=losses.total[in_losses],
        closure_days=losses.closure_days[in_losses],
        **vars(works),
    )
    return Inputs(
        slope_ids,
        replace(network, grade=grade, is_urgent=is_flagged[Task.ATTEND], is_weak=is_flagged[Task.STRENGTHEN]),
        network,
        dict(proposals),
        upkeep,
        repair,
        is_partial=np.array([slope.partial or slope.ground_partial for slope in scored], dtype=bool),
        loss_assumed=losses.assumed[in_losses],
        ageing=[ageing[kind] for kind in Kind],
        pricing=pricing,
    )


def _scored(slopes: QuerySet[Slope]) -> Iterable[Scored]:
    """With no score, nothing is known of a slope. With one from an earlier version, no measure is known to help."""
    slopes = slopes.annotate(
        at_stake=Coalesce("score__consequence", Value(WORST)),
        if_sound=Coalesce("score__likelihood_if_sound", "score__likelihood", Value(DOUBTFUL)),
        if_strengthened=Coalesce("score__likelihood_if_strengthened", "score__likelihood", Value(DOUBTFUL)),
    ).order_by("score__rank", "code")
    grades = ("score__health_grade", "score__ground_grade", "score__partial", "score__ground_partial")
    rows = read(slopes, "pk", "slope_type", "material", *grades, "at_stake", "if_sound", "if_strengthened")
    return map(Scored._make, rows)


def _likelihoods(scored: list[Scored]) -> np.ndarray:
    calm, urgent = LIKELIHOODS
    if_sound = np.array([slope.if_sound for slope in scored], dtype=int)
    table = np.empty((len(scored), len(Stage), GRADES), dtype=np.int8)
    table[:, Stage.URGENT], table[:, Stage.WEAK] = urgent[if_sound], calm[if_sound]
    table[:, Stage.STRONG] = calm[np.array([slope.if_strengthened for slope in scored], dtype=int)]
    return table


class Outcome(NamedTuple):
    cost: float  # NaN if any part is unpriced
    grade: int
    life: int


def _outcome(lines: list[CostLine]) -> Outcome:
    """Measures that are done together are as good as the least of them, and last as long as the first to wear out."""
    measures = [line.measure or Measure(need=line.need) for line in lines]
    return Outcome(
        sum(math.nan if line.cost is None else float(line.cost) for line in lines),
        A if all(measure.effect_in_use == Effect.GRADE_A for measure in measures) else B,
        min(measure.service_life_in_use or 1 for measure in measures),
    )


class _Works:
    """The fields of a Network that say what each slope calls for, what that costs, and what it does."""

    def __init__(
        self, grade: np.ndarray, proposals: dict[tuple[int, Task], list[Proposal]], upkeep: CostLine, repair: CostLine
    ) -> None:
        count, self.grade = len(grade), grade
        self.is_urgent, self.is_weak = np.zeros((2, count), dtype=bool)
        self.attend_cost, self.strengthen_cost = np.full((2, count), np.nan)
        self.strengthen_life = np.ones(count, dtype=int)
        self.treat_cost = np.full((count, GRADES), np.nan)
        self.treat_to, self.treat_life = np.tile(np.arange(GRADES), (count, 1)), np.ones((count, GRADES), dtype=int)
        self.treat_cost[:, B], self.treat_to[:, B], self.treat_life[:, B] = _outcome([upkeep])
        usual_cost, self.treat_to[:, C:], self.treat_life[:, C:] = _outcome([repair])
        own_cost = np.full(count, np.nan)
        for (row, task), theirs in proposals.items():
            outcome = _outcome([line for proposal in theirs for line in proposal.lines])
            if task == Task.ATTEND:
                self.is_urgent[row], self.attend_cost[row] = True, outcome.cost
            elif task == Task.STRENGTHEN:
                self.is_weak[row], self.strengthen_cost[row] = True, outcome.cost
                self.strengthen_life[row] = outcome.life
            else:
                grade[row] = max(grade_of_flag(proposal.likelihood) for proposal in theirs)
                own_cost[row], self.treat_to[row, C:], self.treat_life[row, C:] = outcome
        self._price_repairs(own_cost, usual_cost)
        self.treat_cost[grade == NO_GRADE] = np.nan

    def _price_repairs(self, own_cost: np.ndarray, usual_cost: float) -> None:
        """Nobody knows which defects are to come, so a later repair costs the mean of today's at its grade.

        A slope that needs one now keeps its own price, and stays unpriced if it has none.
        """

        def mean_at(grade: int, otherwise: float) -> float:
            priced = own_cost[(self.grade == grade) & ~np.isnan(own_cost)]
            return priced.mean() if len(priced) else otherwise

        at_c = mean_at(C, usual_cost)
        at_d = np.fmax(mean_at(D, at_c), at_c)
        self.treat_cost[:, C] = np.where(self.grade == C, own_cost, at_c)
        self.treat_cost[:, D] = np.select(
            [self.grade == D, self.grade == C], [own_cost, np.maximum(own_cost, at_d)], at_d
        )
