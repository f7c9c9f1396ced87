"""The figures of the printed reports."""

from datetime import date, datetime, time

from django.db.models import Count, Max, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from desk.choices import List
from desk.forms import Selection
from desk.services.risk_list import read_page
from inspections.models import Inspection
from inspections.services.history import items_to_show
from maintenance.models import WorkOrder
from maintenance.models.measures import label_of
from scoring.choices import Cause
from scoring.levels import COUNTED_GRADES, counts_as
from scoring.models import Flag, ScoreChange
from slopeasset.accounts.access import in_districts, visible
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.types import Context
from slopes.models import District, Failure, Slope

ROWS_PRINTED = 25


def inspection_lines(inspection: Inspection) -> list[Context]:
    answers = inspection.answers
    return [
        {"item": item, "is_seen": item.code in answers, "grade": item.grade(answer), "text": item.text(answer)}
        for item in items_to_show(inspection.slope, answers)
        for answer in [answers.get(item.code)]
    ]


def district_year(user: User, district: District | None, year: int) -> Context:
    slopes = visible(Slope.objects.all(), user)
    if district:
        slopes = slopes.filter(district__in=ids_within(district.pk))
    zone = timezone.get_current_timezone()
    start, end = (datetime.combine(date(number, 1, 1), time(), zone) for number in (year, year + 1))
    inspections = Inspection.objects.standing().filter(slope__in=slopes, date__year=year)
    failures = visible(Failure.objects.standing(), user).filter(date__year=year)
    if district:
        failures = failures.filter(in_districts(Failure, ids_within(district.pk)))
    before, after = (_standing(slopes, moment) for moment in (start, end))
    labels = {
        "scored": _("Slopes with a score"),
        "measures": List.MEASURES.label,
        "assessment": List.ASSESSMENT.label,
        **{f"ground_{grade}": _("Ground: %(grade)s") % {"grade": label} for grade, label in COUNTED_GRADES.items()},
        **{grade: _("Protection works: %(grade)s") % {"grade": label} for grade, label in COUNTED_GRADES.items()},
    }
    return {
        "district": district,
        "year": year,
        "is_running": timezone.now() < end,
        "slopes": slopes.filter(retired=False).count(),
        "standing": [(label, before[name], after[name], after[name] - before[name]) for name, label in labels.items()],
        "inspections": inspections.aggregate(visits=Count("pk"), slopes=Count("slope", distinct=True)),
        "flags": _flags(slopes, start, end),
        "failure_count": failures.count(),
        "failures": failures.select_related("slope", "route").order_by("-date")[:ROWS_PRINTED],
        "worst": read_page(
            Selection({"list": List.MEASURES, "district": district and district.pk}, user), size=ROWS_PRINTED
        ),
    } | _works(slopes, year)


def _standing(slopes: QuerySet[Slope], moment: datetime) -> dict[str, int]:
    changes = ScoreChange.objects.filter(slope__in=slopes.filter(retired=False), scored_at__lt=moment)
    latest = changes.values("slope").annotate(latest=Max("pk")).values("latest")
    return ScoreChange.objects.filter(pk__in=latest).aggregate(
        scored=Count("pk"),
        measures=Count("pk", filter=Q(needs_measures=True)),
        assessment=Count("pk", filter=Q(needs_assessment=True)),
        **{grade: Count("pk", filter=counts_as(grade)) for grade in COUNTED_GRADES},
        **{f"ground_{grade}": Count("pk", filter=counts_as(grade, of_ground=True)) for grade in COUNTED_GRADES},
    )


def _flags(slopes: QuerySet[Slope], start: datetime, end: datetime) -> list[Context]:
    def open_at(moment: datetime) -> Count:
        return Count("pk", filter=Q(opened_at__lt=moment) & (Q(cleared_at=None) | Q(cleared_at__gte=moment)))

    ended = Q(cleared_at__gte=start, cleared_at__lt=end)
    rows = (
        Flag.objects.filter(slope__in=slopes, opened_at__lt=end)
        .values("cause")
        .annotate(
            before=open_at(start),
            opened=Count("pk", filter=Q(opened_at__gte=start)),
            cleared=Count("pk", filter=ended & Q(status=Flag.Status.CLEARED)),
            withdrawn=Count("pk", filter=ended & Q(status=Flag.Status.WITHDRAWN)),
            after=open_at(end),
        )
    )
    return [row | {"label": Cause(row["cause"]).label} for row in rows.order_by("cause")]


def _works(slopes: QuerySet[Slope], year: int) -> Context:
    finished = WorkOrder.objects.with_cost().filter(
        slope__in=slopes, status=WorkOrder.Status.FINISHED, finished_on__year=year
    )
    sums = {
        "orders": Count("pk"),
        "spent": Sum("cost"),
        "estimated": Count("pk", filter=Q(actual_cost=None, cost__isnull=False)),
        "unpriced": Count("pk", filter=Q(cost=None)),
    }
    rows = finished.values("need").annotate(**sums).order_by("need")
    return {
        "works": [row | {"label": label_of(row["need"])} for row in rows],
        "works_total": finished.aggregate(**sums),
        "example_prices": finished.filter(actual_cost=None, measure__is_example=True).exists(),
    }
