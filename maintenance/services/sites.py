"""A slope as the programme sees it, and what may be proposed for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from django.db.models import QuerySet

from maintenance.services.catalogue import CostLine
from scoring.choices import Cause
from scoring.verdicts.reasons import StoredReason
from slopes.models import Slope

URGENT_CAUSES = frozenset({Cause.FAILURE.value, Cause.ALARM.value, Cause.URGENT_REPORT.value})
OF_SCORE = ("rank", "risk", "likelihood_left", "consequence", "reasons")


class Site(NamedTuple):
    id: int
    code: str
    length: float | None
    chainage_start: float | None
    chainage_end: float | None
    height: float | None
    slope_angle: float | None
    rank: float
    risk: int
    likelihood_left: int
    consequence: int
    reasons: list[StoredReason]

    @property
    def run(self) -> float | None:
        """Its recorded length, or else the distance between its chainages."""
        if self.length or self.chainage_start is None or self.chainage_end is None:
            return self.length or None
        return abs(self.chainage_end - self.chainage_start) or None

    @property
    def face_area(self) -> float | None:
        if not (self.run and self.height and self.slope_angle):
            return None
        return self.run * self.height / math.sin(math.radians(self.slope_angle))


COLUMNS = [f"score__{name}" if name in OF_SCORE else name for name in Site._fields]


@dataclass(slots=True)
class Proposal:
    """The measures, not yet ordered, that one flag calls for. They remove its cause only when all are done.

    With no flag, they are what would answer the slope's doubts, and remove no risk.
    """

    site: Site
    lines: list[CostLine]
    flag_id: int | None = None
    cause: str = ""
    likelihood: int = 0
    deferred: bool = False
    cost: Decimal | None = field(init=False)
    risk_reduction: int = 0  # once the slope's earlier proposals, and its works in hand, are done too

    def __post_init__(self) -> None:
        costs = [line.cost for line in self.lines if line.cost is not None]
        self.cost = sum(costs, Decimal(0)) if len(costs) == len(self.lines) else None

    @property
    def finds_out(self) -> bool:
        return self.flag_id is None

    @property
    def is_example(self) -> bool:
        return self.cost is not None and any(line.is_example for line in self.lines)

    @property
    def title(self) -> str:
        return "; ".join(map(str, self.lines))

    @property
    def is_urgent(self) -> bool:
        return self.cause in URGENT_CAUSES

    @property
    def can_be_funded(self) -> bool:
        return not self.deferred and self.cost is not None


def sites_of(slopes: QuerySet[Slope]) -> Iterator[Site]:
    """Those that have a score, in the risk list's order. They are read only as far as they are asked for."""
    rows = slopes.filter(score__isnull=False).order_by("score__rank", "score__code").values_list(*COLUMNS)
    return map(Site._make, rows.iterator())


def any_sites_of(slopes: QuerySet[Slope]) -> Iterator[Site]:
    """In no order, and with those that are not yet scored, which have None for all that a score gives."""
    return map(Site._make, slopes.order_by().values_list(*COLUMNS).iterator())
