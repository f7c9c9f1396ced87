"""The admin's first page. Each figure carries the address of the list that it counts."""

from collections import Counter

from django.db.models import Count, Q, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from desk.choices import List, Only
from desk.forms import Selection
from desk.services.counts import quarter_starts
from desk.services.figures import Figures
from desk.services.first_steps import first_steps
from desk.services.risk_list import read_page
from desk.services.run_state import state_of_runs
from inspections.choices import LEVEL_OF_GRADE, Grade
from maintenance.models import WorkOrder
from monitoring.choices import Kind
from monitoring.models.instruments import Gauge, Instrument
from scoring.choices import Evidence
from scoring.levels import COUNTED_GRADES, NO_GRADE, SCALE, band_of
from slopeasset.accounts.access import may, user_of, visible
from slopeasset.accounts.models import User
from slopeasset.common.types import Context, Words

SLOPES_SHOWN = 5


def add_dashboard(request: HttpRequest, context: Context) -> Context:
    user = user_of(request)
    figures = Figures(user)
    counts = figures.counts
    tiles = [
        _figure(counts, "list=urgent", List.URGENT.label, icon="e911_emergency", tone="urgent"),
        _figure(counts, "list=measures", List.MEASURES.label, icon="construction", tone="measures"),
        _figure(counts, "list=assessment", List.ASSESSMENT.label, icon="help", tone="assessment"),
        _figure(counts, "only=worsened", Only.WORSENED.label, icon="trending_down"),
        _figure(counts, "only=overdue", _("Visits overdue"), icon="event_busy")
        | {"url": reverse("admin:maintenance_duevisit_changelist") + "?due=overdue"},
        {
            "count": visible(WorkOrder.objects.overdue(), user).count(),
            "url": reverse("admin:maintenance_workorder_changelist") + "?stage=overdue",
            "label": _("Works overdue"),
            "icon": "assignment_late",
        },
    ]
    worst = read_page(Selection({"list": List.MEASURES}, user), size=SLOPES_SHOWN).rows
    doubtful = read_page(Selection({"list": List.ASSESSMENT}, user), size=2 * SLOPES_SHOWN).rows
    worsened = read_page(Selection({"only": [Only.WORSENED]}, user), size=2 * SLOPES_SHOWN).rows
    return context | {
        "title": _("Dashboard"),
        "first_steps": first_steps(user),
        "figures": figures,
        "runs": state_of_runs(),
        "scored": _figure(counts, "list=", ""),
        "tiles": tiles,
        "worst": worst,
        "doubtful": [row for row in doubtful if row not in worst][:SLOPES_SHOWN],
        "bases": [_figure(counts, f"basis={basis}", basis.label) for basis in Evidence],
        "worsened": worsened,
        "also_worsened": [row for row in worsened if row not in worst][:SLOPES_SHOWN],
        "works": visible(WorkOrder.objects.unfinished(), user).aggregate(
            orders=Count("pk"),
            cost=Sum("estimated_cost"),
            unpriced=Count("pk", filter=Q(estimated_cost=None)),
            examples=Count("pk", filter=Q(measure__is_example=True)),
        ),
        "silent": _silent_instruments(user),
        "may_plan": may(user, "add", WorkOrder),
        "matrix": risk_matrix(counts),
        "grades": [_figure(counts, f"grade={grade}", label, level=level) for grade, label, level in _grades()],
        "quarters": grades_over_time(figures.grade_steps),
    }


def risk_matrix(counts: Counter[str]) -> list[list[Context]]:
    """Rows from the highest likelihood down."""
    return [
        [
            _figure(counts, f"likelihood={likelihood}&consequence={consequence}", "")
            | {"likelihood": likelihood, "consequence": consequence, "band": band_of(likelihood * consequence)}
            for consequence in SCALE
        ]
        for likelihood in reversed(SCALE)
    ]


def grades_over_time(steps: Counter[str]) -> list[Context]:
    """How many slopes had each grade as each quarter ended, from the first quarter with any score."""
    quarters: list[Context] = []
    for start in quarter_starts():
        standing: Counter[str] = Counter()
        for name, step in steps.items():
            quarter, grade = name.split()
            standing[grade] += step * (quarter <= str(start))
        if slopes := standing.total():
            parts = [
                {"label": label, "level": level, "count": standing[grade], "share": 100 * standing[grade] / slopes}
                for grade, label, level in _grades()
            ]
            poor = 100 * (standing[Grade.C] + standing[Grade.D]) / slopes
            # Slopes with no grade may be at C or D too.
            could_be_more = sum(standing[grade] for grade in Grade.values) < slopes
            quarter_of = {"year": start.year, "number": start.month // 3 + 1}
            quarters.append(quarter_of | {"parts": parts, "poor": poor, "could_be_more": could_be_more})
    return quarters


def _silent_instruments(user: User) -> list[Context]:
    """One that has stopped reporting raises no alarm, so its silence must not pass for calm."""
    kinds = (
        (_("Instruments"), "instrument", Instrument.objects.exclude(kind=Kind.RAIN)),
        (_("Rain gauges"), "gauge", Gauge.objects.all()),
    )
    return [
        {"label": label, "count": count, "url": reverse(f"admin:monitoring_{name}_changelist") + "?condition=silent"}
        for label, name, rows in kinds
        if (count := visible(rows, user).filter(state__silent=True).count())
    ]


def _grades() -> list[tuple[str, Words, int]]:
    worst_first = (*reversed(Grade.values), NO_GRADE)
    return [(grade, COUNTED_GRADES[grade], LEVEL_OF_GRADE.get(grade, 0)) for grade in worst_first]


def _figure(counts: Counter[str], query: str, label: Words, **more: object) -> Context:
    return {
        "count": counts[query],
        "url": f"{reverse('admin:scoring_score_changelist')}?{query}",
        "label": label,
    } | more
