"""Pricing a need from the catalogue of measures."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from maintenance.choices import Need
from maintenance.models import Measure
from maintenance.models.measures import label_of, need_choices, unit_of
from slopeasset.common.types import Words

STARTER_DAYS: dict[str, int] = {
    Need.FAILURE: 30,
    Need.DEBRIS: 7,
    Need.ALARM: 2,
    Need.URGENT_REPORT: 2,
    Need.MEASURE_UP: 30,
    Need.SCREENING_VISIT: 30,
}
USUAL_DAYS = 90
# Ours, of a believable size in yuan, so that a new agency's first programme can fund a look at its worst slopes.
STARTER_PRICES: dict[str, int] = {
    Need.MEASURE_UP: 500,
    Need.SCREENING_VISIT: 1000,
    Need.SOIL_TESTS: 40_000,
    Need.JOINT_MAPPING: 15_000,
    Need.MIXED_GROUND: 50_000,
    Need.WALL_SURVEY: 20_000,
    Need.ASSESSMENT: 10_000,
}


class CostLine(NamedTuple):
    """One measure for one slope. With no price, or no known quantity, it has no cost, which is not a cost of zero."""

    need: str
    measure: Measure | None
    quantity: float | None
    cost: Decimal | None

    def __str__(self) -> str:
        return (self.measure and self.measure.name) or label_of(self.need)

    @property
    def unit(self) -> Words:
        return unit_of(self.need)

    @property
    def days(self) -> int:
        return self.measure.days if self.measure else STARTER_DAYS.get(self.need, USUAL_DAYS)

    @property
    def is_example(self) -> bool:
        return self.cost is not None and self.measure is not None and self.measure.is_example


class Catalogue:
    def __init__(self) -> None:
        self.by_need: dict[str, list[Measure]] = defaultdict(list)
        for measure in Measure.objects.filter(retired=False).order_by("pk"):
            self.by_need[measure.need].append(measure)

    def is_priced(self, need: str) -> bool:
        return any(measure.unit_cost is not None for measure in self.by_need[need])

    def cheapest(self, quantities: dict[str, float | None]) -> CostLine:
        """The cheapest measure for any one of these needs, or the first if none can be priced."""
        lines = [
            CostLine(need, measure, quantity, measure.cost_of(quantity))
            for need, quantity in quantities.items()
            for measure in self.by_need[need]
        ]
        if not lines:
            need = next(iter(quantities))
            return CostLine(need, None, quantities[need], None)
        return min(lines, key=lambda line: (line.cost is None, line.cost))


def add_starter_measures() -> None:
    """Give each need one measure, for the agency to price. Runs after a migration or a new checklist."""
    listed = set(Measure.objects.values_list("need", flat=True))
    Measure.objects.bulk_create(
        Measure(
            need=need,
            days=STARTER_DAYS.get(need, USUAL_DAYS),
            unit_cost=STARTER_PRICES.get(need),
            is_example=need in STARTER_PRICES,
        )
        for need, _label in need_choices()
        if need not in listed
    )
