"""The agency's own failures, counted against the years that its slopes spent at each likelihood."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta

import numpy as np
from django.db.models import Case, Count, Max, OuterRef, Subquery, When
from django.utils import timezone

from maintenance.engine.failure_rates import YEAR, Sample, watched_days
from maintenance.models import FailureCount, LossRules
from maintenance.services.traffic import traffic_below
from scoring.levels import SCALE
from scoring.models import Score, ScoreChange
from slopeasset.common.bulk import among
from slopeasset.common.claims import claim_due
from slopeasset.common.models import AuditEntry
from slopes.models import Failure, Slope
from slopes.models.incidents import MINOR, FailureQuerySet

YEARS_COUNTED = 10
MOST_COUNTED_LIVE = 5000  # slopes
# If its process dies, another takes over after this long.
CLAIM = timedelta(minutes=10)
# It rests for this many times as long as it worked, since one more failure moves a large network's rates little.
REST = 50


@dataclass
class FailureRecord:
    """Of failures that were not minor, on slopes in use. Each list runs from likelihood 1 to 5."""

    failures: list[int] = field(default_factory=lambda: [0] * len(SCALE))
    slope_years: list[float] = field(default_factory=lambda: [0.0] * len(SCALE))
    # From before a district's slopes were first scored. Today's mix of likelihoods stands in for those years'.
    earlier_failures: int = 0
    earlier_slope_years: list[float] = field(default_factory=lambda: [0.0] * len(SCALE))
    costs: Sample = Sample()
    closures: Sample = Sample()
    casualties: Sample = Sample()
    thousands_a_day: float = 0  # the traffic below the failures whose casualties were recorded, summed

    def __post_init__(self) -> None:
        # JSON gives them back as lists.
        self.costs, self.closures, self.casualties = map(Sample._make, (self.costs, self.closures, self.casualties))


def failure_record(rules: LossRules) -> FailureRecord:
    """As the records stand now. For a large register, as they stood at the last count."""
    last = FailureCount.objects.filter(record__isnull=False).first()
    if last and last.record and (last.state == _state() or Slope.objects.order_by()[MOST_COUNTED_LIVE:].exists()):
        return FailureRecord(**last.record)
    return count_failures(rules)


def keep_count() -> None:
    began, state = timezone.now(), _state()
    last, _ = FailureCount.objects.get_or_create(pk=1, defaults={"not_before": began})
    row = FailureCount.objects.filter(pk=1)
    if last.state != state and claim_due(row, "not_before", CLAIM):  # the last minute's task may still be counting
        record = asdict(count_failures(LossRules.in_force()))
        row.update(state=state, record=record, not_before=timezone.now() + REST * (timezone.now() - began))


def _state() -> str:
    newest = [model.objects.aggregate(pk=Max("pk"))["pk"] for model in (AuditEntry, ScoreChange)]
    return str([str(timezone.localdate()), *newest])


def count_failures(rules: LossRules) -> FailureRecord:
    today = timezone.localdate()
    start = max(rules.records_from or date.min, today - timedelta(days=YEARS_COUNTED * YEAR))
    recorded = Failure.objects.standing().filter(date__range=(start, today))
    record = FailureRecord()
    if recorded.exists():
        counted = recorded.filter(~MINOR, slope__retired=False)
        _add_rates(record, recorded, counted, start, (today - start).days + 1, rules)
        _add_outcomes(record, counted, rules)
    return record


def _add_rates(
    record: FailureRecord, recorded: FailureQuerySet, counted: FailureQuerySet, start: date, days: int, rules: LossRules
) -> None:
    """District by district, since one may keep records while its neighbour does not."""
    days_recorded = defaultdict(list)
    place = Case(When(slope=None, then="district"), default="slope__district")
    for district, day in recorded.values_list(place, "date").distinct():
        days_recorded[district].append((day - start).days)

    # A failure raises its slope's likelihood, so it is counted at the one which the slope had as that day began.
    earlier_scores = ScoreChange.objects.filter(
        slope=OuterRef("slope"), scored_at__date__lt=OuterRef("date"), scored_at__lt=OuterRef("recorded_at")
    )
    failures = defaultdict(list)
    likelihood_then = Subquery(earlier_scores.order_by("-pk").values("likelihood")[:1])
    for district, day, likelihood in counted.values_list("slope__district", "date", likelihood_then):
        failures[district].append(((day - start).days, likelihood))

    mixes, steps = _slopes_now(), _steps(start)
    for district in days_recorded.keys() & mixes.keys():
        watched = watched_days(np.array(days_recorded[district]), days, mixes[district] @ rules.rates)
        slopes = _slopes_each_day(steps[district], days)
        is_earlier = slopes.sum(axis=1) == 0
        record.slope_years = (record.slope_years + slopes[watched].sum(axis=0) / YEAR).tolist()
        earlier_years = (watched & is_earlier).sum() / YEAR
        record.earlier_slope_years = (record.earlier_slope_years + mixes[district] * earlier_years).tolist()
        for day, likelihood in failures[district]:
            if watched[day] and likelihood:
                record.failures[likelihood - 1] += 1
            elif watched[day] and is_earlier[day]:
                record.earlier_failures += 1


def _slopes_now() -> dict[int | None, np.ndarray]:
    """By district, how many slopes have each likelihood."""
    mixes: dict[int | None, np.ndarray] = defaultdict(lambda: np.zeros(len(SCALE)))
    groups = Score.objects.order_by().values_list("slope__district", "likelihood").annotate(Count("pk"))
    for district, likelihood, number in groups:
        mixes[district][likelihood - 1] = number
    return mixes


def _steps(start: date) -> dict[int | None, list[tuple[int, int, int]]]:
    """By district: a day, a likelihood, and how many more slopes had it as that day began."""
    before = ScoreChange.objects.filter(slope=OuterRef("slope"), pk__lt=OuterRef("pk")).order_by("-pk")
    changes = ScoreChange.objects.filter(slope__retired=False).annotate(was=Subquery(before.values("likelihood")[:1]))
    groups = changes.values_list("slope__district", "scored_at", "was", "likelihood").annotate(Count("pk"))
    steps, zone = defaultdict(list), timezone.get_current_timezone()
    for district, moment, was, likelihood, number in groups:
        day = max((moment.astimezone(zone).date() - start).days + 1, 0)
        steps[district].append((day, likelihood, number))
        if was:
            steps[district].append((day, was, -number))
    return steps


def _slopes_each_day(steps: list[tuple[int, int, int]], days: int) -> np.ndarray:
    changes = np.zeros((days, len(SCALE)))
    for day, likelihood, number in steps:
        if day < days:
            changes[day, likelihood - 1] += number
    return changes.cumsum(axis=0)


def _add_outcomes(record: FailureRecord, counted: FailureQuerySet, rules: LossRules) -> None:
    """A blank is not a zero, and is left out. So is a cost of 0, which ledgers write where nobody worked it out."""
    rows = list(counted.values_list("slope_id", "cost", "closure_hours", "casualties", named=True))
    record.costs = Sample.of([row.cost for row in rows if row.cost])
    record.closures = Sample.of([row.closure_hours for row in rows if row.closure_hours is not None])
    told = [row for row in rows if row.casualties is not None]
    record.casualties = Sample.of([row.casualties for row in told])
    slope_ids = [row.slope_id for row in told]
    traffic = traffic_below(Slope.objects.filter(pk__in=among(set(slope_ids))), rules)
    record.thousands_a_day = float(traffic.endangered[np.searchsorted(traffic.slope_ids, slope_ids)].sum() / 1000)
