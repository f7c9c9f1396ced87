from pathlib import Path

import pytest
from django.template import Context, Template

from scoring.services.training.explanations import explain
from scoring.services.training.train import train
from tests.records import WEAK, make_slope, score_of


def panel(slope):
    return Template("{% load likelihood_panel %}{% likelihood_panel slope %}").render(Context({"slope": slope}))


def test_the_panel_explains_the_likelihood_that_was_scored(db):
    slope = make_slope(**WEAK | {"ru": None, "firm_base_depth": 0})
    explained = explain(slope)
    assert explained.likelihood == pytest.approx(score_of(slope).failure_likelihood, abs=1e-4)
    assert {driver.quantity.name: driver.added for driver in explained.drivers}["cohesion"] > 0
    assert "assumed" in panel(slope)


def test_a_slope_without_parameters_has_no_panel(db):
    assert panel(make_slope(cohesion=None)).strip() == ""


def test_the_forest_shows_as_a_second_opinion_once_trained_and_says_if_it_is_damaged(quick, cases, slope):
    assert "Second opinion" not in panel(slope)
    forest = train("forest_fos")
    assert explain(slope).second_opinion.fos == pytest.approx(score_of(slope).fos, rel=0.3)
    assert "Second opinion" in panel(slope)
    Path(forest.file.path).unlink()
    assert "missing or damaged" in panel(slope)
