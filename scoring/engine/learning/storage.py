"""Fitted estimators as bytes, without pickle.

Those that scoring uses are plain JSON. The others are skops archives, which name only these types.
"""

from importlib.metadata import version
from zipfile import ZIP_DEFLATED

import sklearn
import skops.io
import xgboost
from sklearn.base import BaseEstimator

from scoring.engine.learning.grid_svm import GridSVM
from scoring.engine.learning.monotone import MonotoneBoost

OURS = "scoring.engine."
TRUSTED = {"xgboost.core.Booster", "xgboost.sklearn.XGBClassifier", "sklearn.tree._tree.Tree"}


def dumps(estimator: BaseEstimator) -> tuple[str, bytes]:
    """The file's extension and contents."""
    if isinstance(estimator, MonotoneBoost):
        return "json", estimator.model_.to_bytes()
    if isinstance(estimator, GridSVM) and estimator.quantise:
        return "json", estimator.health_model().to_bytes()
    return "skops", skops.io.dumps(estimator, compression=ZIP_DEFLATED)


def loads(archive: bytes) -> BaseEstimator:
    ours = [name for name in skops.io.get_untrusted_types(data=archive) if name.startswith(OURS)]
    return skops.io.loads(archive, trusted=[*TRUSTED, *ours])


def library_versions() -> dict[str, str]:
    by_distribution = {name: version(name) for name in ("numpy", "scipy", "skops")}
    return by_distribution | {"scikit-learn": sklearn.__version__, "xgboost": xgboost.__version__}
