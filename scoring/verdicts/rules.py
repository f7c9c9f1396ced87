"""What slopes are judged by: a rule set's values, and the trained models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from inspections.checklist import Checklist, Item
from scoring.choices import ScreeningSource
from scoring.engine.health.grading import Grading
from scoring.engine.learning.failure_model import FailureModel
from scoring.engine.learning.health_model import HealthModel
from scoring.engine.learning.stability_model import StabilityModel
from scoring.engine.screening.scale import Criterion
from scoring.engine.stability.load_cases import AssumedRain
from scoring.verdicts.consequence import ConsequenceRules
from scoring.verdicts.required import RequiredFactors


@dataclass(frozen=True)
class StabilityRules:
    required: RequiredFactors
    rain: AssumedRain
    basically_stable_from: float
    assumed_ru: float
    assessment_years: int
    shallow_depth: float
    softened_share: float
    shallow_required: float


@dataclass(frozen=True)
class ScreeningRules:
    criteria: Sequence[Criterion]
    likelihood_from: Sequence[float]  # the screenings at which likelihoods 2 to 5 begin
    high_soil: float
    high_rock: float

    @cached_property
    def items_of_register(self) -> set[str]:
        sources = set(ScreeningSource.values) - {ScreeningSource.FAILURES}
        return {criterion.item for criterion in self.criteria if criterion.source in sources}

    @cached_property
    def items_of_record(self) -> set[str]:
        """The record of failures answers these, so a visit need not."""
        return {criterion.item for criterion in self.criteria if criterion.source == ScreeningSource.FAILURES}

    @cached_property
    def optional_codes(self) -> set[str]:
        """The checklist's items that only add to that record."""
        return {criterion.source for criterion in self.criteria if criterion.item in self.items_of_record}


@dataclass(frozen=True)
class HistoryRules:
    years: int
    minor_share: float
    likelihood_from: Sequence[float]  # the faded counts at which likelihoods 3 to 5 begin


@dataclass(frozen=True)
class Rules:
    stability: StabilityRules
    checklist: Checklist
    grading: Grading  # of the checklist's weighted items
    visit_months: Mapping[int, int]  # by grade
    visit_months_flagged: int
    stability_model: StabilityModel
    health_model: HealthModel | None
    consequence: ConsequenceRules
    screening: ScreeningRules
    history: HistoryRules
    failure_model: FailureModel | None
    chance_from: Sequence[float]  # the yearly chances at which likelihoods 3 to 5 begin
    retired_items: Sequence[Item] = ()  # once graded, and not on this checklist
