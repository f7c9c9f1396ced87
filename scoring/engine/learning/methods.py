"""The estimator behind each name in the catalogue."""

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from xgboost import XGBClassifier

from scoring.engine.health.grading import Grading
from scoring.engine.learning.baselines import BishopClassifier, BishopRegressor
from scoring.engine.learning.c45 import C45Classifier
from scoring.engine.learning.grid_svm import GridSVM, WeightedGrade
from scoring.engine.learning.lvq import LVQClassifier
from scoring.engine.learning.monotone import MonotoneBoost
from scoring.engine.learning.network import NetworkClassifier, NetworkRegressor
from scoring.engine.learning.screening import ScreenedSearch, prepared

XGBOOST_GRID: dict[str, list] = {"n_estimators": [50, 150], "max_depth": [3, 6], "learning_rate": [0.1, 0.3]}
FOREST_GRID: dict[str, list] = {"max_depth": [6, None], "max_features": [2, 4]}


def build(name: str, grading: Grading, seed: int = 0) -> BaseEstimator:
    """An unfitted estimator. Each uses one thread, so that results repeat and a worker may fork."""
    boosting = XGBClassifier(n_jobs=1, random_state=seed)
    estimators = {
        "default": MonotoneBoost(random_state=seed),
        "bishop": BishopClassifier(),
        "xgboost_plain": boosting,
        "xgboost": ScreenedSearch(prepared(boosting), XGBOOST_GRID, seed),
        "pca_xgboost": ScreenedSearch(prepared(boosting, ("pca", PCA("mle"))), XGBOOST_GRID, seed),
        "random_forest": ScreenedSearch(prepared(RandomForestClassifier(60, random_state=seed)), FOREST_GRID, seed),
        "mea_bp": NetworkClassifier(start="mea", random_state=seed),
        "ga_bp": NetworkClassifier(start="ga", random_state=seed),
        "ssa_bp": NetworkClassifier(start="ssa", random_state=seed),
        "bp": NetworkClassifier(random_state=seed),
        "c45": C45Classifier(),
        "c45_unpruned": C45Classifier(prune=False),
        "bp_unregularised": NetworkClassifier(hidden=13, bayesian=False, random_state=seed),
        "lvq": make_pipeline(MinMaxScaler(), LVQClassifier(random_state=seed)),
        "forest_fos": make_pipeline(MinMaxScaler(), RandomForestRegressor(101, max_features=5, random_state=seed)),
        "bp_fos": NetworkRegressor(random_state=seed),
        "bishop_fos": BishopRegressor(),
        "gs_svm": GridSVM(grading, random_state=seed),
        "gs_svm_minmax": GridSVM(grading, quantise=False, random_state=seed),
        "weighted_grade": WeightedGrade(grading),
    }
    return estimators[name]
