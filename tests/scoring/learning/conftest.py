import numpy as np
import pytest

from scoring.engine.learning import evaluation, methods, monotone, network, searches
from scoring.engine.learning.cases import Samples
from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import PARAMETERS, bishop_fos
from scoring.models import Case
from scoring.services.rules import grading_of
from slopeasset.accounts.models import User
from slopes.models import RuleSet


@pytest.fixture
def quick(monkeypatch):
    """The real methods, with fewer folds, trees and epochs."""
    monkeypatch.setitem(monotone.SETTINGS, "learning_rate", 0.3)
    monkeypatch.setattr(monotone.MonotoneBoost.__init__, "__defaults__", (25, 5, 0))
    monkeypatch.setattr(monotone, "INNER_FOLDS", 2)
    monkeypatch.setattr(network.Network.__init__, "__defaults__", (15, "random", True, 15, 0))
    monkeypatch.setattr(searches, "EVALUATIONS", 150)
    monkeypatch.setattr(methods, "XGBOOST_GRID", {"n_estimators": [5, 20]})
    monkeypatch.setattr(methods, "FOREST_GRID", {"n_estimators": [5, 10]})
    for task in evaluation.FOLDS:
        monkeypatch.setitem(evaluation.FOLDS, task, 2)


@pytest.fixture(scope="session")
def grading():
    return grading_of(RuleSet())


@pytest.fixture(scope="session")
def outcomes():
    """Simulated slopes that fail when their factor, give or take a tenth, is below 1.2."""
    slopes = soil_slopes(120, seed=5)
    fos = bishop_fos(slopes) * np.random.default_rng(5).lognormal(0, 0.1, len(slopes))
    return Samples(slopes, (fos < 1.2).astype(int), np.arange(len(slopes)))


@pytest.fixture
def cases(db, outcomes):
    rows = zip(outcomes.X.tolist(), outcomes.y, bishop_fos(outcomes.X).tolist(), strict=True)
    return Case.objects.bulk_create(
        Case(
            code=f"C-{number:03}",
            status="failed" if failed else "stable",
            reported_fos=fos,
            extra={"location": "Three Gorges" if number < 12 else "Elsewhere"},
            **dict(zip(PARAMETERS, parameters, strict=True)),
        )
        for number, (parameters, failed, fos) in enumerate(rows)
    )


@pytest.fixture
def chief(db):
    """An engineer of the whole agency, as changing its models needs."""
    return User.objects.create_user("chief", role="engineer", all_districts=True)
