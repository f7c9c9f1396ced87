"""What a forecast's page and its brief show: tables, and charts as coordinates for an SVG."""

from typing import NamedTuple

from django.http import HttpResponse
from django.utils.translation import gettext as _

from maintenance.choices import Approach
from maintenance.models import Forecast
from maintenance.services import forecast_results
from maintenance.services.forecast_results import (
    GRAVE,
    LABELS,
    STEADY_MEANS,
    Figures,
    Results,
    StoredScenario,
    find,
    rough,
    sum_text,
    word_note,
    word_steady,
)
from slopeasset.common.types import Context

COLUMNS = ("poor", "expected_failures", "closure_days", "expected_loss", "backlog")
CHARTED = ("poor", "expected_failures", "expected_loss", "backlog")
FILLS = {"a": 1, "b": 2, "c": 3, "d": 5, "ungraded": 0}
LEFT, RIGHT, TOP, BOTTOM = 84, 470, 10, 170
MOST_BUDGETS_IN_BRIEF = 4  # so that it stays on one page


class Cell(NamedTuple):
    value: str
    range: str = ""
    unpriced: str = ""
    is_least: bool = False  # ungraded slopes would add much to it


def csv_download(forecast: Forecast) -> HttpResponse:
    from slopeasset.tabular.writers import CONTENT_TYPES

    disposition = {"Content-Disposition": f'attachment; filename="forecast-{forecast.pk}.csv"'}
    return HttpResponse("\ufeff" + forecast_results.as_csv(forecast.results), CONTENT_TYPES["csv"], headers=disposition)


def shown(forecast: Forecast, wanted: str, is_brief: bool = False) -> Context:
    """One budget is in focus: the one that is `wanted`, or else the least that was asked for."""
    results: Results = forecast.results
    steady, nothing = results["steady"], find(results, Approach.NOTHING, 0)
    budgets = sorted({one["budget"] for one in results["scenarios"] if one["budget"]})
    usual = next(filter(None, [*forecast.asked["budgets"], *budgets]), 0)
    budget = next((each for each in budgets if f"{each:.2f}" == wanted), usual)
    chosen, worst_first = find(results, Approach.BEST_VALUE, budget), find(results, Approach.WORST_FIRST, budget)
    steady_budget = steady and steady["budget"]
    # Where no money can be spent, the scenarios are all one.
    is_funded = any(one["discounted_spent"] for one in results["scenarios"])
    listed = results["scenarios"] if is_funded else [nothing]
    if is_brief:
        nearest = sorted(budgets, key=lambda each: (each != budget, each != steady_budget, abs(each - budget)))
        kept = (0, *nearest[:MOST_BUDGETS_IN_BRIEF])
        listed = [
            one
            for one in listed
            if one["budget"] in kept and (one["approach"] != Approach.WORST_FIRST or one is worst_first)
        ]
    others = [one for one in listed if one["approach"] == Approach.BEST_VALUE and one is not chosen]
    charted = [name for name in CHARTED if any(year[name] for year in nothing["high"])]
    return {
        "forecast": forecast,
        "years": forecast.asked["years"],
        "budget": sum_text(budget),
        "focus": f"{budget:.2f}",
        "budgets": [(f"{each:.2f}", sum_text(each)) for each in budgets] if is_funded else [],
        "is_funded": is_funded,
        "summary": _summary(nothing, chosen, worst_first, results["assumed"]["expected_loss"]),
        "steady": steady and word_steady(steady),
        "steady_means": STEADY_MEANS,
        "cautions": [word_note(note) for note in results["notes"] if note["code"] in GRAVE],
        "notes": [word_note(note) for note in results["notes"] if note["code"] not in GRAVE],
        "discount": f"{results['discount']:g}",
        "grades": [(LABELS[name], fill) for name, fill in FILLS.items()],
        "headings": [LABELS[name] for name in COLUMNS],
        "assumed": [f"{results['assumed'][name] * 100:.0f} %" for name in (*COLUMNS, "expected_loss", "spent")],
        "today": _year(nothing, 0),
        "scenarios": [
            _outcome(one, is_steady=one["budget"] == steady_budget, is_chosen=one is chosen) for one in listed
        ],
        "by_year": [_year(chosen, year) for year in range(len(chosen["years"]))],
        "charts": [_chart(name, chosen, nothing, worst_first, others) for name in charted[: 2 if is_brief else None]],
        "has_others": bool(others),
        "is_mostly_ungraded": _is_mostly_ungraded(nothing),
    }


def _summary(nothing: StoredScenario, chosen: StoredScenario, worst_first: StoredScenario, assumed: float) -> list[str]:
    today, end = nothing["years"][0], chosen["years"][-1]
    text = _("Today about %(failures)s failures a year are expected, at a loss of about %(loss)s a year.")
    lines = [text % {"failures": rough(today["expected_failures"]), "loss": rough(today["expected_loss"])}]
    if share := round(assumed * 100):
        lines.append(_("Up to %(share)s per cent of each loss here rests on assumed figures.") % {"share": share})
    poor = {"today": rough(today["poor"]), "nothing": rough(nothing["years"][-1]["poor"]), "then": rough(end["poor"])}
    if nothing["years"][-1]["poor"]:
        text = _("With no spending, slopes at C or D go from %(today)s to about %(nothing)s, of %(graded)s graded.")
        lines.append(text % (poor | {"graded": f"{sum(today[grade] for grade in 'abcd'):,.0f}"}))
    if chosen["discounted_spent"]:
        text = _(
            "At %(budget)s a year, about %(then)s are at C or D in the last year. Over all the years, that spends "
            "%(spent)s and avoids a loss of about %(saved)s. Taking the worst first would avoid about %(other)s."
        )
        saved, other = (rough(nothing["discounted_loss"] - one["discounted_loss"]) for one in (chosen, worst_first))
        sums = {"budget": sum_text(chosen["budget"]), "spent": rough(chosen["discounted_spent"])}
        lines.append(text % (poor | sums | {"saved": saved, "other": other}))
    return lines


def _is_mostly_ungraded(scenario: StoredScenario) -> bool:
    """Ungraded slopes do not age in a forecast, so its future then looks much like today."""
    today = scenario["years"][0]
    return today["ungraded"] > sum(today[grade] for grade in "abcd")


def _cell(value: float, low: float, high: float, is_least: bool) -> Cell:
    return Cell(rough(value), "" if rough(low) == rough(high) else f"{rough(low)}–{rough(high)}", is_least=is_least)


def _year(scenario: StoredScenario, year: int) -> Context:
    figures, low, high = scenario["years"][year], scenario["low"][year], scenario["high"][year]
    understated = (COLUMNS if year else ("poor", "backlog")) if _is_mostly_ungraded(scenario) else ()
    cells = {name: _cell(figures[name], low[name], high[name], name in understated) for name in COLUMNS}
    if figures["unpriced"] >= 0.005:
        priced = cells["backlog"] if figures["backlog"] else Cell("")
        cells["backlog"] = priced._replace(unpriced=rough(figures["unpriced"]))
    if figures["ungraded"] and not any(figures[name] for name in "abcd"):
        cells["poor"] = cells["backlog"] = Cell(_("not known"), unpriced=cells["backlog"].unpriced)
    return {"year": year, "grades": _grades(figures), "cells": cells.values(), "spent": rough(figures["spent"])}


def _grades(figures: Figures) -> list[Context]:
    return [
        {"label": LABELS[name], "fill": fill, "count": f"{figures[name]:,.0f}", "width": f"{figures[name]:.3f}"}
        for name, fill in FILLS.items()
    ]


def _outcome(scenario: StoredScenario, is_steady: bool, is_chosen: bool) -> Context:
    least, most = scenario["discounted_loss_range"]
    return _year(scenario, -1) | {
        "approach": Approach(scenario["approach"]).label,
        "budget": sum_text(scenario["budget"]) if scenario["budget"] else "",
        "is_steady": is_steady and scenario["approach"] == Approach.BEST_VALUE,
        "is_chosen": is_chosen,
        "is_worst_first": scenario["approach"] == Approach.WORST_FIRST,
        "totals": [
            _cell(scenario["discounted_loss"], least, most, _is_mostly_ungraded(scenario)),
            Cell(rough(scenario["discounted_spent"])),
        ],
    }


def _chart(
    name: str,
    chosen: StoredScenario,
    nothing: StoredScenario,
    worst_first: StoredScenario,
    others: list[StoredScenario],
) -> Context:
    from maintenance.charts import round_step  # late, as it loads the solver

    last = len(chosen["years"]) - 1
    most = max(year[name] for year in (*nothing["years"], *worst_first["years"], *chosen["high"]))
    step = round_step(most * 10_000) / 10_000

    def x(year: int) -> str:
        return f"{LEFT + (RIGHT - LEFT) * year / last:.1f}"

    def y(value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * value / (4 * step):.1f}"

    def points(years: list[Figures]) -> list[str]:
        return [f"{x(year)},{y(figures[name])}" for year, figures in enumerate(years)]

    lines = [*(("other", one) for one in others), ("nothing", nothing), ("worst", worst_first), ("chosen", chosen)]
    return {
        "title": LABELS[name],
        "today": rough(chosen["years"][0][name]),
        "end": rough(chosen["years"][-1][name]),
        "band": " ".join([*points(chosen["high"]), *reversed(points(chosen["low"]))]),
        "lines": [(style, " ".join(points(one["years"]))) for style, one in lines],
        "x_ticks": [(x(year), year) for year in range(0, last + 1, 1 if last <= 10 else 5)],
        "y_ticks": [(y(tick * step), f"{tick * step:,.12g}") for tick in range(5)],
    }
