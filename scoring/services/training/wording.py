"""The words for the names in a card, and its figures as text."""

from collections.abc import Iterable

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.engine.learning.catalogue import DETERIORATION, FAILURES, FOS, HEALTH, METHODS, STABILITY, Card, ResultRow
from slopeasset.common.types import Context
from slopes import quantities

LABELS = {quantity.name: quantity.label for quantity in (*quantities.SIX_PARAMETERS, quantities.FOS)} | {
    "auc": _("AUC"),
    "accuracy": _("Accuracy"),
    "precision": _("Precision"),
    "recall": _("Recall"),
    "false_alarms": _("False alarms"),
    # xgettext:no-python-format
    "missed_at_30": _("Failures missed at 30 % false alarms"),
    "rps": _("Ranked probability score"),
    "r2": _("R²"),
    "rmse": _("RMS error"),
    "mae": _("Mean absolute error"),
    "random": _("Random split"),
    "family": _("Split by family"),
}
# The first of each is the figure that sums a model up.
FIGURES = {
    STABILITY: ("auc", "accuracy", "precision", "recall", "false_alarms", "missed_at_30"),
    FOS: ("r2", "rmse", "mae"),
    FAILURES: ("auc",),
    DETERIORATION: ("rps",),
    HEALTH: ("accuracy", "precision", "recall"),
}


def worded(cell: object) -> str:
    if isinstance(cell, str):
        return str(LABELS.get(cell) or gettext(cell))
    return "–" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def with_interval(row: ResultRow, figure: str) -> str:
    interval = row["intervals"].get(figure)
    return "{} ({:.2f}…{:.2f})".format(worded(row[figure]), *interval) if interval else worded(row[figure])


def by_family(card: Card) -> ResultRow:
    """How a model did on slopes unlike any that it was trained on."""
    return next(row for row in card["results"] if row["split"] == "family")


def headline(card: Card) -> str:
    # The split that does not flatter comes last.
    row = card["results"][-1]
    figure = FIGURES[row["task"]][0]
    return f"{worded(figure)} {with_interval(row, figure)}"


def results_table(rows: Iterable[ResultRow], task: str) -> Context:
    """Each method's results, with its paper's figures after them."""
    figures, lines = FIGURES[task], []
    for row in rows:
        method = METHODS[row["method"]]
        lines.append([worded(method.title), worded(row["split"]), *(with_interval(row, name) for name in figures)])
        if method.published and row["split"] == "family":
            on_training_set = gettext("Published (%(paper)s), on its training set")
            source = (on_training_set if task == FOS else gettext("Published (%(paper)s)")) % {"paper": method.paper}
            lines.append([worded(method.title), source, *(worded(method.published.get(name)) for name in figures)])
    return {"columns": [gettext("Method"), gettext("Split"), *map(worded, figures)], "rows": lines}
