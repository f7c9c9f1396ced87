"""The records that a verdict rests on, read in bulk as plain tuples."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from inspections.models import UrgentReport
from monitoring.services.conditions import Conditions, conditions_of
from scoring.models import Flag
from scoring.reasons import Reason
from slopeasset.common.bulk import among
from slopes.models import Assessment, CrossSection, Failure, Slope


class SlopeFacts(NamedTuple):
    """A slope's columns, under the model's own names."""

    code: str
    unit_weight: float | None = None
    cohesion: float | None = None
    friction_angle: float | None = None
    slope_angle: float | None = None
    height: float | None = None
    ru: float | None = None
    kh: float | None = None
    firm_base_depth: float | None = None
    softened_cohesion: float | None = None
    softened_friction_angle: float | None = None
    weathered_depth: float | None = None
    free_swell: float | None = None
    safety_class: int | None = None
    consequence: int | None = None
    material: str = ""
    temporary: bool | None = None
    drains: bool | None = None
    surface: bool | None = None
    wall: bool | None = None
    anchors: bool | None = None
    datum_reset_on: date | None = None
    registered_on: date = date.min
    retired: bool = False
    revision: int = 0
    id: int = 0


# The columns from unit_weight to consequence, each of which has a Quantity.
MEASURED = slice(1, 15)


class IncidentFacts(NamedTuple):
    happened_on: date
    recorded_at: datetime
    resolved_on: date | None
    is_history: bool = False


@dataclass
class Evidence:
    """What a slope may have beyond its columns and inspections. Most have none of it."""

    section: dict[str, Any] | None = None
    section_includes_supports: bool = False
    assessment: Assessment | None = None
    failures: list[IncidentFacts] = field(default_factory=list)
    urgent_reports: list[IncidentFacts] = field(default_factory=list)
    conditions: Conditions = field(default_factory=Conditions)


NO_EVIDENCE = Evidence()


class OpenFlag(NamedTuple):
    id: int
    cause: str
    status: str
    likelihood: int
    reasons: list[Reason]
    grounds: dict[str, Any]
    deferred_until: date | None


def read_slopes(slope_ids: Collection[int]) -> list[SlopeFacts]:
    rows = Slope.objects.filter(pk__in=among(slope_ids)).order_by("pk").values_list(*SlopeFacts._fields)
    return list(map(SlopeFacts._make, rows))


def read_evidence(slope_ids: Collection[int]) -> dict[int, Evidence]:
    found: dict[int, Evidence] = defaultdict(Evidence)
    theirs = {"slope__in": among(slope_ids)}
    sections = CrossSection.objects.filter(retired=False, **theirs)
    for slope_id, geometry, includes in sections.values_list("slope", "geometry", "includes_supports"):
        found[slope_id].section, found[slope_id].section_includes_supports = geometry, includes
    for assessment in Assessment.objects.filter(**theirs).order_by("date", "pk").defer("notes"):
        found[assessment.slope_id].assessment = assessment
    for slope_id, *facts in _incidents(Failure.objects.filter(**theirs), "is_history"):
        found[slope_id].failures.append(IncidentFacts(*facts))
    for slope_id, *facts in _incidents(UrgentReport.objects.filter(resolved_on=None, **theirs)):
        found[slope_id].urgent_reports.append(IncidentFacts(*facts))
    for slope_id, conditions in conditions_of(slope_ids).items():
        found[slope_id].conditions = conditions
    return dict(found)


def read_open_flags(slope_ids: Collection[int]) -> dict[int, dict[str, OpenFlag]]:
    found: dict[int, dict[str, OpenFlag]] = defaultdict(dict)
    # A flag withdrawn when its slope was retired was never shown to be mended, so it returns with the slope.
    flags = Flag.objects.filter(slope__in=among(slope_ids)).exclude(status=Flag.Status.CLEARED)
    for slope_id, *facts in flags.values_list("slope", *OpenFlag._fields):
        flag = OpenFlag(*facts)
        found[slope_id][flag.cause] = flag
    return dict(found)


def _incidents(incidents: QuerySet, *more: str) -> Any:
    return incidents.order_by("date", "recorded_at").values_list("slope", "date", "recorded_at", "resolved_on", *more)
