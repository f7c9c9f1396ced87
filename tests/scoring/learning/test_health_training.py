import pytest
from django.urls import reverse

from inspections.models import Inspection
from scoring.models import TrainedModel
from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from scoring.services.training import registry
from scoring.services.training.in_use import models_in_use
from scoring.services.training.upkeep import refresh_health_model
from slopes.models import RuleSet, Slope
from tests.records import FIRM, NO_DEFECTS, days_ago, edit, inspect, reason_codes, score_of, with_answers

pytestmark = [pytest.mark.usefixtures("quick"), pytest.mark.any_database]


def confirm_grades(blocked_drain_is, count=40, status="approved"):
    """Half the slopes have 8 m of blocked drain, to which the weights give grade A. A few have a sliding wall."""
    first = Slope.objects.count()
    slopes = Slope.objects.bulk_create(Slope(code=f"G-{first + number}", **FIRM) for number in range(count))
    findings = [{"grade": "A"}, {"D1": 8, "grade": blocked_drain_is}] * 2 + [{"R4": 60, "grade": "D"}]
    Inspection.objects.bulk_create(
        Inspection(slope=slope, date=days_ago(9), status=status, **with_answers(findings[number % 5], NO_DEFECTS))
        for number, slope in enumerate(slopes)
    )


def test_gs_svm_trained_on_confirmed_grades_changes_a_slopes_grade(slope):
    inspect(slope, D1=8)
    assert score_of(slope).health_grade == "A"
    confirm_grades(blocked_drain_is="C")

    model = refresh_health_model()

    assert (model.card["results"][-1]["accuracy"], model.card["rival"]["accuracy"]) == (1, 0.6)
    assert (score_of(slope).health_grade, score_of(slope).needs_measures) == ("C", True)
    assert "model_grade" in reason_codes(slope)
    assert score_of(slope).basis.health_model == model.version


def test_gs_svm_stays_out_of_use_unless_it_beats_the_weighted_grade(client, chief):
    confirm_grades(blocked_drain_is="A")
    model = refresh_health_model()
    client.force_login(chief)
    assert "no better than the weighted grade" in client.get(model.get_absolute_url()).text
    assert models_in_use().health is None


@pytest.mark.parametrize("grades", [{"count": 29}, {"status": "submitted"}])
def test_nothing_is_trained_on_too_few_or_unapproved_grades(db, grades):
    confirm_grades("C", **grades)
    assert refresh_health_model() is None


def test_nothing_is_trained_on_one_grade_alone(db):
    confirm_grades("C")
    Inspection.objects.update(grade="B")
    assert refresh_health_model() is None


def test_it_is_retrained_as_grades_grow_but_a_roll_back_stands(db):
    confirm_grades("C")
    first = refresh_health_model()
    assert refresh_health_model() is None
    registry.roll_back(first)
    confirm_grades("C", count=5)
    assert not registry.objection(refresh_health_model())
    assert not TrainedModel.in_use()


def test_a_new_rule_set_retrains_it_only_if_it_grades_differently(db):
    def change(name, weights=None, **rules):
        draft = copy_as_draft(rule_set_in_use(), name, weights)
        edit(draft, **rules)
        put_in_use(draft)
        return refresh_health_model()

    confirm_grades("C")
    refresh_health_model()
    assert change("Interval", visit_months_a=9) is None
    assert change("Band", grade_b_from=1.4)
    assert change("Weight", {"D1": 0.2})


def test_an_engineer_derives_a_draft_whose_weights_favour_what_varies(client, chief):
    source = rule_set_in_use()
    url = reverse("admin:slopes_ruleset_derive", args=[source.pk])
    client.force_login(chief)
    assert "CRITIC weights need at least 3 inspections" in client.get(url, follow=True).text

    confirm_grades("C")
    client.post(url, {"name": "Derived", "confirmed": ""})

    draft = RuleSet.objects.get(name="Derived")
    old, new = (
        dict(rules.checklist_items.filter(role="weighted").values_list("code", "weight")) for rules in (source, draft)
    )
    assert new["D1"] > old["D1"]
    assert new["S1"] == pytest.approx(old["S1"] / 2, abs=1e-4)
    assert sum(new.values()) == pytest.approx(1, abs=1e-3)
    assert rule_set_in_use() == source
