"""Every method by name, with its paper's own figures. It imports no library, so pages can list it."""

from pathlib import Path
from typing import Any, NamedTuple

from scoring.engine.errors import gettext_noop

STABILITY, FOS, HEALTH, FAILURES = "stability", "fos", "health", "failures"
DETERIORATION = "deterioration"
SCORING_TASKS = (STABILITY, HEALTH, FAILURES)  # the models of the others change no score
FEWEST_CASES = 30  # to train any method
FEWEST_PAIRS = 30  # of visits, to fit deterioration to or to test it on
WU, JIANG, MEA, WANG, HU = "Wu 2022", "Jiang", "MEA-BP", "Wang", "Hu 2015"
STARTER_FILE = Path(__file__).with_name("starter.json")
STARTER_CARD_FILE = Path(__file__).with_name("starter_card.json")
STARTER_CHECKSUM_FILE = STARTER_FILE.with_suffix(".sha256")
# These are stored as JSON, and their keys depend on the method.
Card = dict[str, Any]  # how a model did, and what it learned
ResultRow = dict[str, Any]  # the figures of one method on one split
Exhibit = dict[str, Any]  # a plot or a table


class Method(NamedTuple):
    task: str
    title: str
    paper: str = ""
    published: dict[str, float] = {}  # from a random split, but Jiang's are of the training set


METHODS = {
    "default": Method(STABILITY, gettext_noop("Monotone XGBoost with the factor of safety")),
    "bishop": Method(STABILITY, gettext_noop("Bishop's factor alone")),
    "xgboost_plain": Method(STABILITY, gettext_noop("XGBoost, untuned")),
    "xgboost": Method(
        STABILITY,
        gettext_noop("XGBoost, tuned"),
        WU,
        {"accuracy": 0.92, "precision": 0.91, "recall": 0.96, "auc": 0.95},
    ),
    "pca_xgboost": Method(STABILITY, gettext_noop("XGBoost on principal components"), WU),
    "random_forest": Method(STABILITY, gettext_noop("Random forest, tuned"), WU),
    "mea_bp": Method(STABILITY, gettext_noop("BP network, mind evolution"), MEA, {"precision": 0.903, "auc": 0.93}),
    "ga_bp": Method(STABILITY, gettext_noop("BP network, genetic algorithm"), MEA),
    "ssa_bp": Method(STABILITY, gettext_noop("BP network, sparrow search"), MEA),
    "bp": Method(STABILITY, gettext_noop("BP network, random start"), MEA),
    "c45": Method(STABILITY, gettext_noop("C4.5 tree, pruned"), HU, {"accuracy": 0.9}),
    "c45_unpruned": Method(STABILITY, gettext_noop("C4.5 tree, unpruned"), HU),
    "bp_unregularised": Method(STABILITY, gettext_noop("BP network, unregularised"), HU, {"accuracy": 0.6}),
    "lvq": Method(STABILITY, gettext_noop("LVQ network"), HU, {"accuracy": 0.8}),
    "forest_fos": Method(FOS, gettext_noop("Factor of safety by random forest"), JIANG, {"r2": 0.989}),
    "bp_fos": Method(FOS, gettext_noop("Factor of safety by BP network"), JIANG, {"r2": 0.936}),
    "bishop_fos": Method(FOS, gettext_noop("Factor of safety by our solver")),
    "gs_svm": Method(HEALTH, gettext_noop("GS-SVM, weight-quantised input"), WANG),
    "gs_svm_minmax": Method(HEALTH, gettext_noop("GS-SVM, min-max input"), WANG),
    "weighted_grade": Method(HEALTH, gettext_noop("The weighted grade")),
}
# The papers' methods are compared with one another on cases or grades. These are tested on later years instead.
TRAINABLE = METHODS | {
    "failures": Method(FAILURES, gettext_noop("Monotone XGBoost on your own failures")),
    "deterioration": Method(DETERIORATION, gettext_noop("Markov chain on your own visits")),
}

# The one method of each task that may be put in use. The others are for comparison.
USABLE = {
    STABILITY: "default",
    FOS: "forest_fos",
    HEALTH: "gs_svm",
    FAILURES: "failures",
    DETERIORATION: "deterioration",
}
