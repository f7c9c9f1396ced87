import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from scoring.engine.learning import studies
from scoring.models import TrainedModel
from scoring.services.training import comparison

pytestmark = [pytest.mark.usefixtures("quick"), pytest.mark.any_database]


def run(*arguments):
    out, messages = StringIO(), StringIO()
    call_command(*arguments, stdout=out, stderr=messages)
    return out.getvalue(), messages.getvalue()


def test_a_bare_train_fits_what_has_data_and_leaves_stability_to_an_engineer(cases):
    _, messages = run("train")
    assert set(TrainedModel.objects.values_list("method", flat=True)) == {"default", "forest_fos"}
    assert set(TrainedModel.in_use()) == {"fos"}
    assert "inspections with a confirmed grade" in messages


def test_train_can_promote_and_says_what_that_changes(cases, slope):
    assert "Of 1 slopes, 0 join" in run("train", "default", "--promote")[1]
    assert set(TrainedModel.in_use()) == {"stability"}
    with pytest.raises(CommandError, match="not monotone"):
        run("train", "lvq", "--promote")


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        (["train"], "Too little data"),
        (["train", "cart"], "no method cart"),
        (["train", "--seed", "-1"], "--seed"),
        (["evaluate"], "at least 30 cases"),
        (["evaluate", "--report", "/no/such/folder/report.html"], "cannot be written"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(db, arguments, refusal):
    with pytest.raises(CommandError, match=refusal):
        run(*arguments)


def test_evaluate_prints_both_splits_as_json_and_repeats_by_seed(cases):
    command = ("evaluate", "default", "bp_fos", "weighted_grade", "--json")
    printed = run(*command)[0]
    rows = json.loads(printed)
    assert [(row["method"], row["split"], row["simulated"]) for row in rows] == [
        (method, split, method == "weighted_grade") for method in command[1:4] for split in ("random", "family")
    ]
    assert all(0.5 < row["auc"] <= 1 and 0.5 < row["accuracy"] <= 1 for row in rows)
    assert run(*command)[0] == printed != run(*command, "--seed", "1")[0]


def test_the_report_holds_each_papers_studies(cases, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "SIMULATED_SLOPES", 20)
    monkeypatch.setattr(studies, "DRAWS_OF_A_SHARE", 1)
    run("evaluate", "xgboost", "mea_bp", "c45", "forest_fos", "gs_svm", "--report", str(tmp_path / "report.html"))
    report = (tmp_path / "report.html").read_text()
    for words in (
        "Published (Wu 2022)",
        "Mutual information",
        "Components chosen by maximum likelihood",
        "Trained on 70 %",
        "Five folds",
        "The Three Gorges cases",
        "h15 = tanh(",
        "The tree before pruning",
        "Seconds to train",
        "grid of C and γ",
        "share of slopes trained on",
        "simulated inspections",
    ):
        assert words in report
