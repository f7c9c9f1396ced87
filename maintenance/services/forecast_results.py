"""A forecast's results as they are stored, and their words, which follow the reader's language."""

from collections.abc import Iterator
from typing import TypedDict

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maintenance.choices import Approach
from slopeasset.common.types import Words

Figures = dict[str, float]  # by the names in `engine.forecast.Course`


class StoredScenario(TypedDict):
    approach: str
    budget: float
    years: list[Figures]  # from year 0, which is today
    low: list[Figures]
    high: list[Figures]
    discounted_spent: float
    discounted_loss: float
    discounted_loss_range: list[float]


class StoredSteady(TypedDict):
    is_known: bool  # it is not, unless most slopes have a grade
    budget: float | None  # None where no budget is enough
    low: float | None
    high: float | None


class Note(TypedDict):
    code: str
    values: dict[str, float]


class Results(TypedDict):
    slopes: int
    discount: float
    scenarios: list[StoredScenario]  # doing nothing, and then each budget by best value and worst first
    steady: StoredSteady | None
    assumed: Figures  # the share of each figure, from 0 to 1
    notes: list[Note]


class Caution(models.TextChoices):
    NO_SLOPES = "no_slopes", _("There is no slope in this area.")
    OUT_OF_DATE = "out_of_date", _("Slopes whose scores were missing or out of date: %(count)s. Forecast again later.")
    NONE_GRADED = (
        "none_graded",
        _(
            "No slope has a grade yet, so their ageing cannot be forecast. Failures and loss are shown at today's "
            "likelihoods, and are likely to grow. An approved inspection gives a slope its grade."
        ),
    )
    UNGRADED = (
        "ungraded",
        _(
            "Slopes with no grade: %(count)s. They count at today's likelihood, but neither their ageing nor its "
            "repair is forecast, so the true loss and need are higher."
        ),
    )
    COST_OF_GRADING = (
        "cost_of_grading",
        _("Visiting every ungraded slope would cost about %(cost)s at the listed price, on top of any budget."),
    )
    PARTIAL = "partial", _("Slopes with a partial grade, which may be worse than it seems: %(count)s.")
    IN_HAND = "in_hand", _("Slopes with works in hand, which count as done and paid for in every scenario: %(count)s.")
    UNPRICED = (
        "unpriced",
        _("Slopes whose measures lack a price or a quantity: %(count)s. Those are never funded, and are not free."),
    )
    REPAIR_UNPRICED = (
        "repair_unpriced",
        _("Later repairs cannot be funded until “Repair the protection works” has a price."),
    )
    UPKEEP_UNPRICED = (
        "upkeep_unpriced",
        _("Upkeep at grade B is often the best value, but cannot be funded until it has a price."),
    )
    EXAMPLE_PRICES = "example_prices", _("Some prices are examples, and not the agency's own.")
    NOTHING_PRICED = "nothing_priced", _("No budget can fund anything, because no measure that is needed has a price.")
    NOTHING_CALLED_FOR = (
        "nothing_called_for",
        _("No budget can fund anything, because no slope has a grade or a flag to say what it needs."),
    )
    TOO_SMALL = "too_small", _("A budget of %(budget)s funds nothing: the cheapest measure costs %(cost)s.")
    DEARER_THAN_BUDGET = (
        "dearer_than_budget",
        _("Jobs that cost more than a whole year's %(budget)s: %(count)s. They count as done in parts, over years."),
    )
    UNSPENT = "unspent", _("By the last year, a budget of %(budget)s is more than the priced measures can use.")
    STEADY_IF_GRADED = (
        "steady_if_graded",
        _("The steady budget leaves out ungraded slopes. If they need as much as the others, it is about %(budget)s."),
    )
    WORSE_ON_THE_WAY = (
        "worse_on_the_way",
        _("Even at the steady budget, failures first rise by %(rise)s per cent, until year %(year)s."),
    )


# These change what the figures mean, and so come before them.
GRAVE = frozenset(
    {
        *(Caution.NO_SLOPES, Caution.OUT_OF_DATE, Caution.NONE_GRADED, Caution.UNGRADED, Caution.UNPRICED),
        *(Caution.REPAIR_UNPRICED, Caution.NOTHING_PRICED, Caution.NOTHING_CALLED_FOR, Caution.TOO_SMALL),
        *(Caution.STEADY_IF_GRADED, Caution.WORSE_ON_THE_WAY),
    }
)
LABELS: dict[str, Words] = {
    **{letter.lower(): letter for letter in "ABCD"},
    "ungraded": _("Ungraded"),
    "poor": _("Slopes at C or D"),
    "spent": _("Spent"),
    "expected_failures": _("Failures a year"),
    "closure_days": _("Closure days a year"),
    "expected_loss": _("Loss a year"),
    "backlog": _("Backlog"),
    "unpriced": _("Unpriced jobs waiting"),
}
STEADY_MEANS = _(
    "Steady means that the last year has no more slopes at C or D, or at D alone, and no more failures or loss "
    "than today. It does not mean that today is good enough."
)


def sum_text(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")


def rough(value: float) -> str:
    """Three significant figures at most, since a forecast knows no more."""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 10 else f"{value:.{1 if value >= 1 else 2}f}".removesuffix(".00")


def word_note(note: Note) -> str:
    return str(Caution(note["code"]).label) % {name: sum_text(value) for name, value in note["values"].items()}


def word_steady(steady: StoredSteady) -> str:
    if not steady["is_known"]:
        return gettext("The budget that holds the network steady cannot be told until most slopes have grades.")
    if steady["budget"] is None:
        return gettext(
            "No budget holds the network steady. Even with every priced measure funded, it ends worse than today: "
            "what is needed has no price, or does not bring slopes back to where they are now."
        )
    sums = {"budget": sum_text(steady["budget"]), "low": sum_text(steady["low"] or 0)}
    if steady["high"] is None:
        text = gettext("About %(budget)s a year holds the network steady. If slopes age fast, no budget does.")
        return text % sums
    text = gettext(
        "About %(budget)s a year holds the network steady: from %(low)s to %(high)s, by how fast slopes age."
    )
    return text % (sums | {"high": sum_text(steady["high"])})


def find(results: Results, approach: Approach, budget: float) -> StoredScenario:
    """With no money, every approach is to do nothing."""
    wanted = (approach if budget else Approach.NOTHING, budget)
    return next(one for one in results["scenarios"] if (one["approach"], one["budget"]) == wanted)


def as_csv(results: Results) -> str:
    """Every figure of every scenario and year, with its range and the share that is assumed."""
    from slopeasset.tabular.writers import csv_text

    def rows() -> Iterator[list[str | float]]:
        for one in results["scenarios"]:
            for year, figures in enumerate(zip(one["years"], one["low"], one["high"], strict=True)):
                ranged = [each[name] for name in LABELS for each in figures]
                yield [one["approach"], one["budget"], year, *ranged, *results["assumed"].values()]

    ranged = [name + end for name in LABELS for end in ("", "_low", "_high")]
    headers = ["approach", "budget", "year", *ranged, *(f"{name}_assumed" for name in results["assumed"])]
    return "".join(csv_text(headers, rows()))
