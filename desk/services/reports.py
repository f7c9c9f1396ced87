"""The figures of the printed reports."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from desk.choices import List
from desk.forms import Selection
from desk.services.figures import Figures, total
from desk.services.risk_list import read_page
from desk.services.year_counts import ROWS_PRINTED, bounds_of
from desk.services.year_tallies import counts_for
from inspections.models import Inspection
from inspections.services.history import items_to_show
from maintenance.choices import Showing
from maintenance.models import WorkOrder
from maintenance.models.measures import label_of
from maintenance.services.outcomes import outcomes_by_order
from scoring.choices import Cause
from scoring.levels import COUNTED_GRADES
from slopeasset.accounts.access import in_districts, visible
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.pagination import read_by_slope
from slopeasset.common.types import Context, Words
from slopes.models import District, Failure


def inspection_lines(inspection: Inspection) -> list[Context]:
    answers = inspection.answers
    return [
        {"item": item, "is_seen": item.code in answers, "grade": item.grade(answer), "text": item.text(answer)}
        for item in items_to_show(inspection.slope, answers)
        for answer in [answers.get(item.code)]
    ]


def district_year(user: User, district: District | None, year: int) -> Context:
    figures = Figures(user, district.pk if district else None)
    counts, counted_at = counts_for(user, figures, year)
    failures = read_by_slope(visible(Failure.objects.standing(), user), user).filter(date__year=year)
    if district:
        failures = failures.filter(in_districts(Failure, ids_within(district.pk)))
    _start, end = bounds_of(year)
    return {
        "district": district,
        "year": year,
        "figures": figures,
        "counted_at": counted_at,
        "is_running": timezone.now() < end,
        "slopes": counts["slopes"],
        "standing": _standing(counts),
        "inspections": {"visits": counts["visits"], "slopes": counts["inspected"]},
        "flags": [row | {"cause": cause, "label": Cause(cause).label} for cause, row in _rows(counts, "flags").items()],
        "failure_count": failures.count(),
        "failures": failures.select_related("slope", "route").order_by("-date")[:ROWS_PRINTED],
        "worst": read_page(
            Selection({"list": List.MEASURES, "district": district and district.pk}, user), size=ROWS_PRINTED
        ),
        "bought": _bought(counts, user),
    } | _works(counts)


def _rows(counts: Counter[str], table: str) -> dict[str, dict[str, int]]:
    """The counts that are named "table column row"."""
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    for name, number in counts.items():
        if name.startswith(f"{table} "):
            _table, column, row = name.split(" ", 2)
            rows[row][column] = number
    return dict(sorted(rows.items()))


def _standing(counts: Counter[str]) -> list[tuple[Words, int, int, int]]:
    labels: dict[str, Words] = {
        "scored": _("Slopes with a score"),
        "measures": List.MEASURES.label,
        "assessment": List.ASSESSMENT.label,
        **{f"ground_{grade}": _("Ground: %(grade)s") % {"grade": label} for grade, label in COUNTED_GRADES.items()},
        **{grade: _("Protection works: %(grade)s") % {"grade": label} for grade, label in COUNTED_GRADES.items()},
    }
    return [
        (label, before, after, after - before)
        for name, label in labels.items()
        for before, after in [(counts[f"start {name}"], counts[f"end {name}"])]
    ]


def _works(counts: Counter[str]) -> Context:
    rows = _rows(counts, "works")
    all_works = total(rows.values())
    return {
        "works": [_spending(row) | {"label": label_of(need)} for need, row in rows.items()],
        "works_total": _spending(all_works),
        "example_prices": all_works["examples"] > 0,
    }


def _spending(row: Mapping[str, int]) -> Context:
    spent = Decimal(row["cents"]) / 100 if row["orders"] > row["unpriced"] else None
    return {"orders": row["orders"], "spent": spent, "estimated": row["estimated"], "unpriced": row["unpriced"]}


def _bought(counts: Counter[str], user: User) -> Context:
    kinds = {
        "shown": Showing.SHOWN.label,
        "awaiting": Showing.AWAITING.label,
        "finding_out": _("Finding out, which removes no risk"),
        "later": _("Counted with a later year's works on the same slope"),
    }
    rows = _rows(counts, "bought")
    before, after = (
        {name: counts[f"{when} {name}"] for name in ("risk", "poor", "loss")} for when in ("before", "after")
    )
    gains = Counter({int(pk): row["loss"] for pk, row in _rows(counts, "gain").items()})
    order_ids = [pk for pk, _gain in gains.most_common(ROWS_PRINTED)]
    orders = visible(WorkOrder.objects.all(), user).select_related("slope", "measure").in_bulk(order_ids)
    outcomes = outcomes_by_order(orders.values())
    return {
        "spending": [_spending(rows[kind]) | {"label": label} for kind, label in kinds.items() if kind in rows],
        "before": before,
        "after": after,
        "change": {name: after[name] - before[name] for name in before},
        "assumed": counts["before assumed"] / (before["loss"] or 1),
        "road_assumed": counts["road_assumed"],
        "no_better": counts["no_better"],
        "largest": [(orders[pk], outcomes[pk]) for pk in order_ids if pk in outcomes],
    }
