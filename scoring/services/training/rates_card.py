"""The card of a model of deterioration, in words."""

from math import log

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.engine.deterioration.backtest import COUNTED, FITTED, NO_CHANGE, STARTER
from scoring.engine.deterioration.rates import STARTER_YEARS
from scoring.engine.learning.catalogue import Card, ResultRow
from scoring.services.deterioration import Kind
from slopeasset.common.types import Context

FORECASTS = {
    FITTED: _("This model"),
    NO_CHANGE: _("No change"),
    COUNTED: _("Counted transitions"),
    STARTER: _("The starter rates"),
}


def card_context(card: Card) -> Context:
    """As scoring/learning/_rates_card.html takes it."""
    [result] = card["results"]
    return {
        "is_of_deterioration": True,
        "rates": _rates_table(card),
        "results": _test_table(result) if result["rps"] is not None else None,
        "starter_years": STARTER_YEARS,
    }


def _rates_table(card: Card) -> Context:
    rows = []
    for its in card["rates"]:
        steps = zip(its["rates"], its["low"], its["high"], strict=True)
        years = [f"{log(2) / best:.1f} ({log(2) / high:.1f}–{log(2) / low:.1f})" for best, low, high in steps]
        misread = f"{100 * min(its['misread']):.0f}–{100 * max(its['misread']):.0f} %"
        rows.append([Kind(its["kind"]).label, its["pairs"], *years, f"{100 * its['assumed']:.0f} %", misread])
    in_grades = [gettext("Years in %(grade)s") % {"grade": grade} for grade in "ABC"]
    columns = [gettext("Kind of slope"), gettext("Pairs of visits"), *in_grades, gettext("Assumed"), gettext("Misread")]
    return {"columns": columns, "rows": rows}


def _test_table(result: ResultRow) -> Context:
    def with_range(figure: dict[str, float] | None) -> str:
        return "{value:.3f} ({low:.3f}…{high:.3f})".format(**figure) if figure else "–"

    rows = [
        [title, with_range(result["scores"][name]), with_range(result["behind"].get(name))]
        for name, title in FORECASTS.items()
    ]
    columns = [gettext("Forecast"), gettext("Ranked probability score"), gettext("Worse than this model by")]
    return {"columns": columns, "rows": rows}
