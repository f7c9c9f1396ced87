"""Counting slopes, district by district. A count is named by the query string of the list that it counts."""

from collections import Counter, defaultdict
from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta
from django.db import connection
from django.db.models import Case, Count, F, QuerySet, Value, When, Window
from django.db.models.functions import Lag
from django.utils import timezone

from desk.choices import List
from desk.forms import since_yesterday, tiers_of
from maintenance.services import visits
from scoring.levels import counted_grade
from scoring.models import ScoreChange
from scoring.services.basis import out_of_date_slopes
from scoring.services.history import worsened_among
from slopes.models import Slope

ByDistrict = dict[int | None, Counter[str]]
QUARTERS = 12


def count_slopes(slopes: QuerySet[Slope]) -> ByDistrict:
    slopes = slopes.filter(retired=False)
    counts: ByDistrict = defaultdict(Counter)
    groups = slopes.filter(score__isnull=False).values_list(
        "district",
        *(f"score__{name}" for name in ("tier", "needs_assessment", "likelihood", "consequence", "evidence")),
        counted_grade("score__"),
    )
    for district, tier, needs_assessment, likelihood, consequence, basis, grade, number, overdue in groups.annotate(
        number=Count("pk"),
        overdue=Count("pk", filter=visits.overdue("score__")),
    ):
        tally = counts[district]
        for listed in (List.ALL, List.URGENT, List.MEASURES):
            tally[f"list={listed}"] += number * (tier in tiers_of(listed))
        tally["list=assessment"] += number * needs_assessment
        tally[f"likelihood={likelihood}&consequence={consequence}"] += number
        tally[f"grade={grade}"] += number
        tally[f"basis={basis}"] += number
        tally["only=overdue"] += overdue

    for name, subset in (
        ("list=out_of_date", slopes & out_of_date_slopes()),
        ("only=worsened", worsened_among(slopes.filter(score__isnull=False), since_yesterday())),
    ):
        for district, number in subset.values_list("district").annotate(Count("pk")):
            counts[district][name] = number
    return counts


def quarter_starts() -> list[date]:
    """The first day of each quarter that the chart of grades shows, oldest first."""
    today = timezone.localdate()
    current = date(today.year, today.month - (today.month - 1) % 3, 1)
    return [current - relativedelta(months=3 * back) for back in reversed(range(QUARTERS))]


def count_grade_steps(slopes: QuerySet[Slope]) -> ByDistrict:
    """By how much each grade grew in each quarter, named as "2026-04-01 C". Earlier changes count in the first."""
    starts, zone = quarter_starts(), timezone.get_current_timezone()
    quarters = [
        When(scored_at__gte=datetime.combine(start, time(), zone), then=Value(number))
        for number, start in enumerate(starts)
    ]
    changes = ScoreChange.objects.filter(slope__in=slopes.filter(retired=False)).values(
        place=F("slope__district"),
        quarter=Case(*reversed(quarters), default=Value(0)),
        grade=counted_grade(),
        earlier=Window(Lag(counted_grade()), partition_by="slope", order_by="pk"),
    )
    steps: ByDistrict = defaultdict(Counter)
    if not slopes.exists():
        return steps
    # The ORM cannot group by the result of a window function.
    sql, parameters = changes.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT place, quarter, grade, earlier, COUNT(*) FROM ({sql}) changes GROUP BY 1, 2, 3, 4", parameters
        )
        for district, quarter, grade, earlier, number in cursor:
            steps[district][f"{starts[quarter]} {grade}"] += number
            if earlier is not None:
                steps[district][f"{starts[quarter]} {earlier}"] -= number
    return steps
