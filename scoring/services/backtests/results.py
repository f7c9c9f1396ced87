"""A back-test's figures as they are stored, and in words."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from scoring.engine.learning.catalogue import Exhibit

if TYPE_CHECKING:
    from scoring.engine.learning.orders import Estimate, Merit

LIST, DRAFT, MODEL, SCREENING, HEIGHT = "list", "draft", "model", "screening", "height"
ORDERS = {
    LIST: gettext_noop("The risk list"),
    DRAFT: gettext_noop("By the other rule set"),
    MODEL: gettext_noop("The learned model"),
    SCREENING: gettext_noop("Screening alone"),
    HEIGHT: gettext_noop("Height alone"),
}
BY_CHANCE = gettext_noop("By chance")
ENOUGH_FAILED = 20


class Table(TypedDict):
    columns: list[str]
    rows: list[list[str]]


class Group(TypedDict):
    slopes: int
    failed: int
    orders: "dict[str, Merit]"  # empty unless some failed and some did not


class Results(TypedDict):
    all: Group
    failed_before: Group
    registered_since: int
    undated_ratings: int  # of the slopes registered since
    without_height: int
    unscored: int


def groups(results: Results) -> Iterator[tuple[str, Group]]:
    """Each group that is worth showing, under its heading."""
    whole, repeaters = results["all"], results["failed_before"]
    yield _("Slopes on the list: %(slopes)s. Of those, failed later: %(failed)s.") % whole, whole
    if repeaters["orders"] and repeaters["slopes"] < whole["slopes"]:
        yield _("Slopes that had failed before: %(slopes)s. Of those, failed again: %(failed)s.") % repeaters, repeaters


def cautions(results: Results) -> Iterator[str]:
    """What keeps the figures from meaning what they seem to."""
    whole, repeaters = results["all"], results["failed_before"]
    if whole["failed"] < ENOUGH_FAILED:
        yield _(
            "Too few slopes failed to judge the list by: %(failed)s, where at least %(enough)s are needed. "
            "Try an earlier date or more years, or import more failures."
        ) % {"failed": whole["failed"], "enough": ENOUGH_FAILED}
    elif not whole["orders"]:
        yield _("Every slope failed, so no order is better than another. Register the slopes that stood too.")
    elif whole["slopes"] - repeaters["slopes"] == whole["failed"] - repeaters["failed"] >= ENOUGH_FAILED:
        yield _(
            "Every slope with no earlier failure failed later, as happens when a register is made from a ledger of "
            "failures. Go by the figures for the slopes that had failed before."
        )
    if results["undated_ratings"]:
        yield (
            _(
                "Earlier ratings with no date, which flatter the list if they were given after the failures: "
                "%(undated_ratings)s."
            )
            % results
        )
    if results["unscored"]:
        yield _("Slopes that could not be fully scored: %(unscored)s.") % results


def notes(results: Results) -> Iterator[str]:
    if results["registered_since"]:
        yield _("Slopes registered since that day, and taken as first recorded: %(registered_since)s.") % results
    if results["without_height"]:
        yield _("Slopes with no height, which height alone puts in the middle: %(without_height)s.") % results


def comparison(orders: "Mapping[str, Merit]") -> str:
    """What can be said of the other rule set, if there is one."""
    if DRAFT not in orders:
        return ""
    behind = orders[DRAFT]["behind"]
    if behind["high"] < 0:
        verdict = _("The other rule set ranks better than the one in use.")
    elif behind["low"] > 0:
        verdict = _("The other rule set ranks worse than the one in use.")
    else:
        verdict = _("These failures cannot tell the two rule sets apart.")
    lead = {"value": 0 - behind["value"], "low": 0 - behind["high"], "high": 0 - behind["low"]}
    return verdict + " " + _("Its AUC differs by %(value)+.3f (%(low)+.3f…%(high)+.3f).") % lead


def auc_text(auc: "Estimate") -> str:
    return "{value:.3f} ({low:.2f}…{high:.2f})".format_map(auc)


def table(orders: "Mapping[str, Merit]") -> Table:
    def share(estimate: "Estimate") -> str:
        return f"{100 * estimate['value']:.0f} % ({100 * estimate['low']:.0f}…{100 * estimate['high']:.0f})"

    # PostgreSQL does not keep the order of JSON's keys.
    figures = {title: orders[name]["figures"] for name, title in ORDERS.items() if name in orders}
    rows = [
        [_(title), auc_text(one["auc"]), share(one["top_10"]), share(one["top_20"])] for title, one in figures.items()
    ]
    tops = [_("Caught in the top %(share)s") % {"share": share} for share in ("10 %", "20 %")]
    return {"columns": [_("Order"), _("AUC"), *tops], "rows": [*rows, [_(BY_CHANCE), "0.500", "10 %", "20 %"]]}


def curve(orders: "Mapping[str, Merit]") -> Exhibit:
    caught = {title: orders[name]["curve"] for name, title in ORDERS.items() if name in orders}
    percents = list(range(101))
    series = [[title, percents, [100 * share for share in shares]] for title, shares in caught.items()]
    return {
        "kind": "lines",
        "title": gettext_noop("Failures caught, going down the list"),
        "x_label": gettext_noop("Per cent of the list, from the top"),
        "y_label": gettext_noop("Per cent of the slopes that failed"),
        "series": [*series, [BY_CHANCE, percents, percents]],
    }
