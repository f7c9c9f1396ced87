"""Counting a year for its report, district by district. Every figure is a whole number, so that districts add up."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, datetime, time

from django.db.models import Aggregate, Count, F, Max, Q, QuerySet, Sum
from django.utils import timezone

from desk.services.counts import ByDistrict
from inspections.models import Inspection
from maintenance.choices import FINDING_OUT, Showing
from maintenance.models import WorkOrder
from maintenance.services.losses import Pricing
from maintenance.services.outcomes import Outcome, outcomes_of
from scoring.levels import counted_grade
from scoring.models import Flag, ScoreChange
from slopes.models import Slope

ROWS_PRINTED = 25
SLOPES_A_QUERY = 5000


def bounds_of(year: int) -> tuple[datetime, datetime]:
    zone = timezone.get_current_timezone()
    return datetime.combine(date(year, 1, 1), time(), zone), datetime.combine(date(year + 1, 1, 1), time(), zone)


def count_year(slopes: QuerySet[Slope], year: int) -> ByDistrict:
    counts: ByDistrict = defaultdict(Counter)
    start, end = bounds_of(year)
    for district, number in slopes.filter(retired=False).values_list("district").annotate(Count("pk")):
        counts[district]["slopes"] = number
    inspections = Inspection.objects.standing().filter(slope__in=slopes, date__year=year).values("slope__district")
    for row in inspections.annotate(visits=Count("pk"), inspected=Count("slope", distinct=True)):
        counts[row["slope__district"]].update(visits=row["visits"], inspected=row["inspected"])
    _add_standing(counts, slopes, "start", start)
    _add_standing(counts, slopes, "end", end)
    _add_flags(counts, slopes, start, end)
    finished = WorkOrder.objects.filter(slope__in=slopes, status=WorkOrder.Status.FINISHED, finished_on__year=year)
    _add_works(counts, finished.with_cost())
    _add_outcomes(counts, dict(finished.values_list("slope", "slope__district")), year)
    return counts


def _add_standing(counts: ByDistrict, slopes: QuerySet[Slope], name: str, moment: datetime) -> None:
    changes = ScoreChange.objects.filter(slope__in=slopes.filter(retired=False), scored_at__lt=moment)
    latest = ScoreChange.objects.filter(pk__in=changes.values("slope").annotate(latest=Max("pk")).values("latest"))
    groups = latest.values_list(
        "slope__district", "needs_measures", "needs_assessment", counted_grade(), counted_grade(of_ground=True)
    )
    for district, needs_measures, needs_assessment, grade, ground, number in groups.annotate(Count("pk")):
        kinds = {
            "scored": 1,
            "measures": needs_measures,
            "assessment": needs_assessment,
            grade: 1,
            f"ground_{ground}": 1,
        }
        counts[district].update({f"{name} {kind}": number * applies for kind, applies in kinds.items()})


def _add_flags(counts: ByDistrict, slopes: QuerySet[Slope], start: datetime, end: datetime) -> None:
    def open_at(moment: datetime) -> Count:
        return Count("pk", filter=Q(opened_at__lt=moment) & (Q(cleared_at=None) | Q(cleared_at__gte=moment)))

    ended = Q(cleared_at__gte=start, cleared_at__lt=end)
    columns = {
        "before": open_at(start),
        "opened": Count("pk", filter=Q(opened_at__gte=start)),
        "cleared": Count("pk", filter=ended & Q(status=Flag.Status.CLEARED)),
        "withdrawn": Count("pk", filter=ended & Q(status=Flag.Status.WITHDRAWN)),
        "after": open_at(end),
    }
    _add_table(counts, "flags", Flag.objects.filter(slope__in=slopes, opened_at__lt=end), "cause", columns)


def _add_works(counts: ByDistrict, finished: QuerySet[WorkOrder]) -> None:
    columns = {
        "orders": Count("pk"),
        "cents": Sum(F("cost") * 100),
        "estimated": Count("pk", filter=Q(actual_cost=None, cost__isnull=False)),
        "unpriced": Count("pk", filter=Q(cost=None)),
        "examples": Count("pk", filter=Q(actual_cost=None, measure__is_example=True)),
    }
    _add_table(counts, "works", finished, "need", columns)


def _add_table(
    counts: ByDistrict, table: str, records: QuerySet, row_by: str, columns: Mapping[str, Aggregate]
) -> None:
    """Each count is named "table column row"."""
    for row in records.values("slope__district", row_by).annotate(**columns):
        counts[row["slope__district"]].update(
            {f"{table} {name} {row[row_by]}": round(row[name] or 0) for name in columns}
        )


def _add_outcomes(counts: ByDistrict, districts: dict[int, int | None], year: int) -> None:
    """`districts` holds the district of each slope on which an order was finished in the year."""
    slope_ids, pricing = list(districts), Pricing()
    gains: dict[int | None, Counter[str]] = defaultdict(Counter)
    for start in range(0, len(slope_ids), SLOPES_A_QUERY):
        for outcome in outcomes_of(slope_ids[start : start + SLOPES_A_QUERY], pricing):
            district = districts[outcome.slope_id]
            counts[district].update(_figures_of(outcome, year))
            if outcome.year == year and outcome.showing == Showing.SHOWN and outcome.before and outcome.after:
                gains[district][f"gain loss {outcome.orders[0].id}"] = round(outcome.before.loss - outcome.after.loss)
    # The largest of several districts are among the largest of each.
    for district, theirs in gains.items():
        counts[district].update(dict(theirs.most_common(ROWS_PRINTED)))


def _figures_of(outcome: Outcome, year: int) -> dict[str, int]:
    orders, before, after = outcome.orders, outcome.before, outcome.after
    if outcome.year != year:
        # Its gain is counted once, in the year of its last order.
        kind, orders = "later", [order for order in orders if order.finished_on.year == year]
    elif orders[0].need in FINDING_OUT:
        kind = "finding_out"
    else:
        kind = "shown" if before and after else "awaiting"
    figures = {
        "orders": len(orders),
        "cents": round(100 * sum(order.cost or 0 for order in orders)),
        "estimated": sum(order.actual_cost is None and order.cost is not None for order in orders),
        "unpriced": sum(order.cost is None for order in orders),
    }
    named = {f"bought {name} {kind}": number for name, number in figures.items() if orders}
    if kind == "shown" and before and after:
        for when, standing in (("before", before), ("after", after)):
            named |= {
                f"{when} risk": standing.risk,
                f"{when} loss": round(standing.loss),
                f"{when} assumed": round(standing.loss * standing.loss_assumed),
                f"{when} poor": int(standing.is_poor),
            }
        named["road_assumed"] = int(before.is_road_assumed)
        named["no_better"] = int(after.risk >= before.risk)
    return named
