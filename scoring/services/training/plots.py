"""Draws the engine's exhibits in the user's language."""

import warnings
from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from itertools import count, cycle
from threading import Lock
from typing import Any

import matplotlib
from django.utils.translation import gettext as _
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scoring.engine.learning.catalogue import Exhibit
from scoring.services.training.wording import worded
from slopeasset.common.types import Context

BLUE = "#1d649f"
STYLE: Any = {
    "svg.fonttype": "none",  # the browser's fonts draw the text, Chinese included
    "svg.hashsalt": "slopeasset",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_drawing = Lock()  # matplotlib's settings belong to the whole process


def shown(exhibits: Iterable[Exhibit]) -> list[Context]:
    """Each exhibit as scoring/learning/_exhibits.html takes it."""
    return [{"title": worded(exhibit["title"])} | _body(exhibit) for exhibit in exhibits]


def _body(exhibit: Exhibit) -> Context:
    if exhibit["kind"] == "table":
        columns, *rows = ([worded(cell) for cell in row] for row in (exhibit["columns"], *exhibit["rows"]))
        return {"table": {"columns": columns, "rows": rows}, "wide": len(columns) > 5}
    if exhibit["kind"] == "text":
        return {"text": exhibit["text"], "wide": True}
    draw = {"lines": _lines, "scatter": _scatter, "bars": _bars, "contour": _contour, "tree": _tree}[exhibit["kind"]]
    with _drawing, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, image = Figure(figsize=(5.2, 3.4)), BytesIO()
        draw(figure.subplots(), exhibit)
        figure.savefig(image, format="svg", bbox_inches="tight", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return {"image": "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode(), "wide": draw is _tree}


def _lines(axes: Axes, exhibit: Exhibit) -> None:
    for (name, xs, ys), dashes in zip(exhibit["series"], cycle(("-", "--", ":", "-."))):
        axes.plot(xs, ys, dashes, marker="o" if len(xs) < 10 else "", label=worded(name))
    _label(axes, exhibit)


def _scatter(axes: Axes, exhibit: Exhibit) -> None:
    for (name, xs, ys), marker in zip(exhibit["series"], cycle("ox+")):
        axes.plot(xs, ys, marker, markersize=4, label=worded(name))
    axes.axline((1, 1), slope=1, color="grey", linewidth=0.8)
    _label(axes, exhibit)


def _label(axes: Axes, exhibit: Exhibit) -> None:
    axes.set(xlabel=worded(exhibit["x_label"]), ylabel=worded(exhibit["y_label"]))
    axes.grid(alpha=0.25)
    if len(exhibit["series"]) > 1:
        axes.legend(frameon=False)


def _bars(axes: Axes, exhibit: Exhibit) -> None:
    shares = dict(exhibit["bars"])
    names = sorted(shares, key=lambda name: shares[name])
    axes.bar_label(
        axes.barh(list(map(worded, names)), [shares[name] for name in names], color=BLUE), fmt="%.2f", padding=3
    )


def _contour(axes: Axes, exhibit: Exhibit) -> None:
    grid = exhibit["xs"], exhibit["ys"], exhibit["values"]
    axes.figure.colorbar(axes.contourf(*grid, cmap="Blues", alpha=0.7), label=worded("accuracy"))
    axes.clabel(axes.contour(*grid, colors="black", linewidths=0.5), fontsize=7)
    axes.plot(*exhibit["chosen"], "*", color="#c2410c", markersize=15, clip_on=False)
    axes.set(xlabel="log₂ C", ylabel="log₂ γ")


def _tree(axes: Axes, exhibit: Exhibit) -> None:
    """From left to right, with a row for each leaf. The upper branch of a test is its yes."""
    rows, depths = count(), []

    def place(node: Exhibit, depth: int) -> float:
        depths.append(depth)
        row: float
        if children := [place(child, depth + 1) for child in node.get("children", ())]:
            row = sum(children) / 2
            for child in children:
                axes.plot([depth, depth, depth + 1], [row, child, child], color="grey", linewidth=0.8)
            text, fill = f"{worded(node['input'])}\n≤ {node['threshold']:.4g}", "white"
        else:
            row = next(rows)
            text = f"{worded(node['outcome'])} {node['right']}/{node['cases']}"
            fill = "#fdd9a0" if node["outcome"] == "Failed" else "#dcf1e3"
        box = {"boxstyle": "round", "facecolor": fill, "edgecolor": "grey", "linewidth": 0.5}
        axes.text(depth, row, text, ha="center", va="center", fontsize=7, bbox=box)
        return row

    place(exhibit["root"], 0)
    axes.set(xlim=(-0.6, max(depths) + 0.6), ylim=(exhibit["leaves"], -1))
    axes.set_title(_("Yes goes up, no goes down. A leaf shows its right cases out of all its cases."), loc="left")
    axes.set_axis_off()
    axes.figure.set_size_inches(1.5 + 1.25 * max(depths), 1 + 0.3 * exhibit["leaves"])  # type: ignore[union-attr]
