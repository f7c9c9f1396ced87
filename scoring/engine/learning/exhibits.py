"""Plots and tables as plain data, so that a card can be stored once and drawn in any language.

Every string in an exhibit is an English message, a parameter's name or a figure's name.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import confusion_matrix, roc_curve

from scoring.engine.errors import gettext_noop
from scoring.engine.learning.c45 import C45Classifier, Node
from scoring.engine.learning.catalogue import FOS, HEALTH, METHODS, STABILITY, Exhibit
from scoring.engine.learning.evaluation import FAMILY, RANDOM, Result
from scoring.engine.learning.grid_svm import LOG2_C, LOG2_GAMMA, GridSVM
from scoring.engine.learning.monotone import MonotoneBoost
from scoring.engine.learning.network import Network
from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import INPUTS, PARAMETERS, StabilityModel, bishop_fos

SPLITS = {RANDOM: gettext_noop("Random split"), FAMILY: gettext_noop("Split by family")}
OUTCOMES = (gettext_noop("Stable"), gettext_noop("Failed"))
GRADES = (
    gettext_noop("A – sound"),
    gettext_noop("B – minor defects"),
    gettext_noop("C – needs repair"),
    gettext_noop("D – needs urgent work"),
)
MOST_POINTS = 500


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Exhibit:
    return {"kind": "table", "title": title, "columns": list(columns), "rows": [list(row) for row in rows]}


def lines(
    title: str,
    x_label: str,
    y_label: str,
    series: Mapping[str, Any],
    kind: str = "lines",
) -> Exhibit:
    """`series` holds the xs and ys under each name. A `scatter` is not joined up."""
    thinned = [
        [name, *np.round(xy, 4)[:, np.unique(np.linspace(0, len(xy[0]) - 1, MOST_POINTS, dtype=int))].tolist()]
        for name, xy in series.items()
    ]
    return {"kind": kind, "title": title, "x_label": x_label, "y_label": y_label, "series": thinned}


def roc_curves(title: str, results: dict[str, Result]) -> Exhibit:
    curves = {name: roc_curve(r.trials[0].truth, r.trials[0].scores)[:2] for name, r in results.items()}
    return lines(title, gettext_noop("Share of stable slopes flagged"), gettext_noop("Share of failures found"), curves)


def of_results(results: Sequence[Result]) -> list[Exhibit]:
    """How one method did on held-out rows. The last result is the one split by family."""
    task, trial = METHODS[results[0].method].task, results[-1].trials[0]
    if task == FOS:
        points = {SPLITS[r.split]: (r.trials[0].truth, r.trials[0].predicted) for r in results}
        labels = gettext_noop("Reported factor of safety"), gettext_noop("Predicted factor of safety")
        return [lines(gettext_noop("Held-out cases"), *labels, points, "scatter")]
    names, codes = (GRADES, [1, 2, 3, 4]) if task == HEALTH else (OUTCOMES, [0, 1])
    counts = confusion_matrix(trial.truth, trial.predicted, labels=codes).tolist()
    confusion = table(
        gettext_noop("Confusion matrix, split by family"),
        [gettext_noop("Actual ↓ Predicted →"), *names],
        [[name, *row] for name, row in zip(names, counts, strict=True)],
    )
    if task == STABILITY:
        return [roc_curves(gettext_noop("ROC curve"), {SPLITS[r.split]: r for r in results}), confusion]
    return [confusion]


def of_estimator(estimator: BaseEstimator) -> list[Exhibit]:
    """What a fitted estimator has learned."""
    found = []
    if isinstance(estimator, C45Classifier):
        found.append(_tree(gettext_noop("The tree before pruning"), estimator.full_tree_))
        if estimator.prune:
            found.append(_tree(gettext_noop("The tree after pruning"), estimator.tree_))
    if isinstance(estimator, Network):
        title = gettext_noop("The network as a formula: K is the factor of safety, or 0 for stable and 1 for failed")
        found.append({"kind": "text", "title": title, "text": estimator.formula(PARAMETERS)})
    if isinstance(estimator, GridSVM):
        found.append(_contour(estimator))
    if hasattr(estimator, "feature_importances_"):
        shares = zip(INPUTS, estimator.feature_importances_.round(4).tolist(), strict=False)
        found.append({"kind": "bars", "title": gettext_noop("Importance of each input"), "bars": list(shares)})
    if isinstance(estimator, MonotoneBoost):
        found.append(_ordinary_slopes(estimator.model_))
    if hasattr(estimator, "best_params_"):
        settings = [[name, str(value)] for name, value in estimator.best_params_.items()]
        found.append(table(gettext_noop("Settings chosen"), [gettext_noop("Setting"), gettext_noop("Value")], settings))
    return found


def _tree(title: str, root: Node) -> Exhibit:
    def described(node: Node) -> dict[str, object]:
        if not node.children:
            return {
                "outcome": OUTCOMES[node.counts.argmax()],
                "right": int(node.counts.max()),
                "cases": int(node.counts.sum()),
            }
        return {
            "input": PARAMETERS[node.feature],
            "threshold": node.threshold,
            "children": list(map(described, node.children)),
        }

    return {"kind": "tree", "title": title, "root": described(root), "leaves": len(root.leaves)}


def _contour(svm: GridSVM) -> Exhibit:
    return {
        "kind": "contour",
        "title": gettext_noop("Accuracy over the grid of C and γ, with the pair chosen"),
        "xs": LOG2_C,
        "ys": LOG2_GAMMA,
        "values": svm.accuracies_.T.round(4).tolist(),
        "chosen": np.log2([svm.best_params_["C"], svm.best_params_["gamma"]]).tolist(),
    }


def _ordinary_slopes(model: StabilityModel) -> Exhibit:
    """Whether the model floods the lists with sound slopes, or passes weak ones."""
    slopes = soil_slopes(4000, seed=2)  # not those that it was trained on
    fos = bishop_fos(slopes)
    over = model.likelihood(slopes, fos) > model.threshold
    bands = {"< 0.9": fos < 0.9, "0.9 – 1.5": (fos >= 0.9) & (fos <= 1.5), "> 1.5": fos > 1.5}
    return table(
        gettext_noop("Simulated ordinary soil slopes"),
        ["fos", gettext_noop("Slopes"), gettext_noop("Share over the threshold")],
        [[band, int(among.sum()), float(over[among].mean())] for band, among in bands.items()],
    )
