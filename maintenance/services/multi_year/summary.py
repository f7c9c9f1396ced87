"""A programme as one reader sees it. Its sums are made of the items that they may see, since a slope can move."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Sum
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import Funding
from maintenance.models import Measure, MultiYearProgramme, Programme, ProgrammeItem
from maintenance.services.catalogue import CostLine
from maintenance.services.ordering import naming
from scoring.levels import SCALE
from scoring.models import Flag
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.tabular.writers import CONTENT_TYPES, Row, csv_text
from slopes.models import Slope

COLUMNS = ("year", "code", "measure", "cost", "allowance", "set_up_saved", "together_with", "loss_saved")
MORE_COLUMNS = ("loss_assumed", "example_price", "outcome", "must_do", "by_year", "accepted")
LEFT_OUT = (Funding.UNFUNDED, Funding.UNPRICED, Funding.DEFERRED)


class Totals(NamedTuple):
    items: int = 0
    cost: Decimal | None = Decimal(0)  # None if they are unpriced
    set_up_saved: Decimal = Decimal(0)
    loss_saved: float = 0
    loss_assumed: float = 0  # the share of it
    is_example: bool = False


class Year(NamedTuple):
    year: int
    budget: Decimal
    totals: Totals
    accepted: Programme | None


def items_seen_by(user: User) -> QuerySet[ProgrammeItem]:
    programmes = visible(MultiYearProgramme.objects.all(), user)
    return visible(ProgrammeItem.objects.filter(programme__in=programmes), user)


class Wording:
    """Turns items back into words and codes, with one query for the measures and one for the neighbours."""

    def __init__(self, user: User, items: QuerySet[ProgrammeItem]) -> None:
        self.measures = Measure.objects.in_bulk()
        neighbours = visible(Slope.objects.filter(pk__in=items.order_by().values("together_with")), user)
        self.codes: dict[int | None, str] = dict(neighbours.values_list("pk", "code"))

    def lines(self, item: ProgrammeItem) -> list[CostLine]:
        return [
            CostLine(need, self.measures.get(measure_id), quantity, None if cost is None else Decimal(cost))
            for need, measure_id, quantity, cost in item.lines
        ]

    def together_with(self, item: ProgrammeItem) -> str | None:
        return self.codes.get(item.together_with_id)


class Summary:
    def __init__(self, programme: MultiYearProgramme, user: User) -> None:
        self.programme, self.user = programme, user
        self.items = items_seen_by(user).filter(programme=programme)
        self.is_planned = programme.planned_at is not None

    @cached_property
    def years(self) -> list[Year]:
        accepted = {one.year: one for one in self.programme.accepted_years.select_related("accepted_by")}
        totals = _totals(self.items.exclude(year=None), "year")
        budgets = self.programme.budget_by_year.items()
        return [Year(year, budget, totals.get(year, Totals()), accepted.get(year)) for year, budget in budgets]

    @cached_property
    def in_all(self) -> Totals:
        return _totals(self.items.exclude(year=None), "programme").get(self.programme.pk, Totals())

    @cached_property
    def left_out(self) -> dict[str, Totals]:
        totals = _totals(self.items.filter(year=None), "outcome")
        return {outcome.value: totals.get(outcome.value, Totals()) for outcome in LEFT_OUT}

    @cached_property
    def changed(self) -> str:
        """Why it must be planned again before a year is accepted."""
        from maintenance.services.multi_year.needs import Basis, what_changed  # late, as it loads the solver

        programme = self.programme
        if programme.state != programme.State.PLANNED or not programme.open_years:
            return ""
        return what_changed(programme, Basis.of(programme.slopes))

    @cached_property
    def why_nothing(self) -> str:
        """Blank if some year that is not yet accepted funds something."""
        if not self.is_planned or any(year.totals.items and not year.accepted for year in self.years):
            return ""
        start = _("Nothing more is funded.") if self.in_all.items else _("This programme funds nothing.")
        return " ".join([start, *self._obstacles()])

    def _obstacles(self) -> Iterator[str]:
        facts, left, years = self.programme.facts, self.left_out, self.programme.open_years
        if not years:
            yield _("All its years are accepted or have ended.")
        elif not facts["slopes"]:
            yield _("There is no slope in use in its area.")
        elif not any(totals.items for totals in left.values()):
            if facts["orders_in_hand"] or self.in_all.items:
                yield _("All the work that is called for is already in hand.")
            else:
                yield _("No slope in its area is flagged for measures, or is at grade B and due for upkeep.")
        if years and left[Funding.UNFUNDED].items:
            cheapest = self.items.filter(outcome=Funding.UNFUNDED).aggregate(cost=Min("cost"))["cost"]
            sums = {
                "cost": f"{cheapest:,.2f}",
                "budget": f"{max(map(self.programme.budget_by_year.__getitem__, years)):,.2f}",
            }
            yield (
                _(
                    "No year's budget covers the next item of any slope. The cheapest item costs %(cost)s today, "
                    "and the largest budget left is %(budget)s."
                )
                % sums
            )
        if left[Funding.UNPRICED].items:
            yield _("Work that is called for has no price. Give its measures unit costs, and plan it again.")
        if left[Funding.DEFERRED].items:
            yield _("Some work is deferred.")

    @cached_property
    def warnings(self) -> list[str]:
        if not self.is_planned:
            return []
        programme, facts = self.programme, self.programme.facts
        waiting = self.items.exclude(year__lte=programme.last_fixed_year)

        def named(sentence: str, which: Q) -> str:
            return naming(sentence, Slope.objects.filter(pk__in=waiting.filter(which).values("slope")))

        def counted(sentence: str, count: int) -> str:
            return sentence % {"count": f"{count:,}"} if count else ""

        must_do = visible(programme.slopes, self.user).filter(pk__in=among(dict(programme.must_do)))
        found = [
            named(
                _("Urgent, and not funded this year: %(slopes)s. Order their work now, from the risk list."),
                Q(is_urgent=True) & ~Q(year=timezone.localdate().year),
            ),
            named(
                _(
                    "At the highest likelihood, and not funded in the first year: %(slopes)s. "
                    "Consider making them must-do."
                ),
                _answers_gravest_flag() & Q(must_do=False) & ~Q(year=programme.first_year),
            ),
            named(_("Must-do, but unpriced: %(slopes)s."), Q(must_do=True, outcome=Funding.UNPRICED)),
            named(_("Must-do, but no year's budget covers it: %(slopes)s."), Q(must_do=True, outcome=Funding.UNFUNDED)),
            named(_("Must-do, but funded later than it is due: %(slopes)s."), Q(year__gt=F("by_year"))),
            naming(
                _("Must-do, but calling for no work that is not in hand: %(slopes)s."),
                must_do.exclude(pk__in=self.items.values("slope")),
            ),
            counted(
                _("Items that lack a unit cost or the slope's length, and so cannot be funded: %(count)s."),
                self.left_out[Funding.UNPRICED].items,
            ),
            counted(
                _(
                    "Slopes on the assessment list: %(count)s. They may need work that nobody knows of yet. "
                    "One year's programme funds the visits and investigations that find out."
                ),
                facts["in_doubt"],
            ),
            counted(_("Slopes whose scores were missing or out of date: %(count)s."), facts["out_of_date"]),
            _("Some prices are examples, and not the agency's own.") if self.in_all.is_example else "",
        ]
        return list(filter(None, found))

    def csv_download(self) -> HttpResponse:
        pieces = ["\ufeff", *csv_text(COLUMNS + MORE_COLUMNS, self._rows())]
        disposition = {"Content-Disposition": f'attachment; filename="programme-{self.programme.pk}.csv"'}
        return HttpResponse(pieces, CONTENT_TYPES["csv"], headers=disposition)

    def _rows(self) -> Iterator[Row]:
        wording, accepted = Wording(self.user, self.items), {year.year for year in self.years if year.accepted}
        # Wording is slow, and most slopes call for the same few measures.
        titles: dict[tuple[object, ...], str] = {}
        items = self.items.annotate(code=F("slope__code")).order_by(F("year").asc(nulls_last=True), "pk")
        for item in items.iterator():
            key = tuple((need, measure_id) for need, measure_id, *_amounts in item.lines)
            if key not in titles:
                titles[key] = "; ".join(map(str, wording.lines(item)))
            sums = (None if amount is None else float(amount) for amount in (item.cost, item.allowance, item.shared))
            saved = (None, None) if item.loss_saved is None else (round(item.loss_saved), round(item.assumed, 2))
            state = (item.is_example, item.outcome, item.must_do, item.by_year, item.year in accepted)
            yield item.year, item.code, titles[key], *sums, wording.together_with(item), *saved, *state


def _answers_gravest_flag() -> Q:
    """Value for money can put upkeep on a busy road ahead of a slope that is about to fail on a quiet one."""
    from maintenance.services.network import TASK_OF_CAUSE  # late, as it loads the solver

    gravest = Flag.objects.open().filter(slope=OuterRef("slope"), likelihood=max(SCALE))
    by_cause = (Q(Exists(gravest.filter(cause=cause)), task=task.value) for cause, task in TASK_OF_CAUSE.items())
    return Q(*by_cause, _connector=Q.OR)


def _totals(items: QuerySet[ProgrammeItem], by: str) -> dict[int | str, Totals]:
    rows = items.order_by().values(by)
    sums = {"paid": Sum("cost"), "spared": Sum("shared"), "saved": Sum("loss_saved", default=0)}
    marks = {
        "guessed": Sum(F("loss_saved") * F("assumed"), default=0),
        "examples": Count("pk", filter=Q(is_example=True)),
    }
    return {
        row[by]: Totals(
            row["count"],
            None if row["paid"] is None else round(row["paid"], 2),
            round(row["spared"], 2),
            row["saved"],
            row["guessed"] / row["saved"] if row["saved"] else 0,
            bool(row["examples"]),
        )
        for row in rows.annotate(count=Count("pk"), **sums, **marks)
    }
