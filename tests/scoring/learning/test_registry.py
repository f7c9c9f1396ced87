from io import StringIO
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.urls import reverse
from rest_framework.test import APIClient

from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import PARAMETERS
from scoring.models import Case, Run, Score, TrainedModel
from scoring.services.training import registry
from scoring.services.training.in_use import models_in_use
from scoring.services.training.train import train
from slopeasset.common.models import Job
from tests.records import make_slope, score_of

pytestmark = pytest.mark.usefixtures("quick")
CONFIRMED = {"confirmed": ""}


def page(name, *args):
    return reverse(f"admin:scoring_trainedmodel_{name}", args=args)


def promoted(method="default"):
    model = train(method)
    registry.preview(model)
    registry.promote(model)
    return model


def test_an_engineer_trains_previews_promotes_and_rolls_back(client, chief, cases):
    for number, parameters in enumerate(soil_slopes(25, seed=8).tolist()):
        make_slope(f"R-{number}", material="rock", **dict(zip(PARAMETERS, parameters, strict=True)))
    flagged = Score.objects.filter(needs_measures=True).values_list("code", flat=True)
    before = set(flagged.all())
    client.force_login(chief)

    card = client.post(page("train"), {"method": "default"} | CONFIRMED, follow=True)
    model = TrainedModel.objects.get()
    assert (Job.objects.get().percent, model.trained_by) == (100, chief)
    assert all(words in card.text for words in ("Split by family", "ROC curve", "data:image/svg", model.checksum))
    assert models_in_use().stability_version.startswith("starter")

    preview = client.post(page("promote", model.pk), CONFIRMED, follow=True).context["preview"]
    assert set(flagged.all()) == before
    client.post(page("promote", model.pk), CONFIRMED)
    after = set(flagged.all())
    assert after != before
    assert (preview["gain_measures"], preview["lose_measures"]) == (len(after - before), len(before - after))
    assert set(Score.objects.values_list("basis__stability_model", flat=True)) == {model.version}

    client.post(page("roll_back", model.pk), CONFIRMED)
    assert models_in_use().stability_version.startswith("starter")
    assert "Rolled back" in client.get(page("changelist")).text


def test_rolling_back_returns_to_the_model_before(cases):
    first, second = promoted(), promoted()
    assert models_in_use().stability_version == second.version
    registry.roll_back(second)
    assert models_in_use().stability_version == first.version


def test_a_preview_does_not_outlast_the_models_it_was_counted_against(cases):
    waiting = train("default")
    registry.preview(waiting)
    promoted()
    with pytest.raises(ValidationError, match="First preview"):
        registry.promote(waiting)


def test_a_model_that_is_not_monotone_is_compared_but_not_promoted(client, chief, cases):
    model = train("c45")
    client.force_login(chief)
    assert "The tree after pruning" in client.get(model.get_absolute_url()).text
    assert "not monotone" in client.post(page("promote", model.pk), CONFIRMED).text
    assert not TrainedModel.in_use()


@pytest.mark.parametrize(
    ("retire", "refusal"),
    [({"code__gte": "C-020"}, "at least 30 cases with an outcome; there are 20"), ({"status": "failed"}, "0 failed")],
)
def test_too_few_cases_or_one_class_is_refused_before_any_job(client, chief, cases, retire, refusal):
    Case.objects.filter(**retire).update(retired=True)
    client.force_login(chief)
    assert refusal in client.post(page("train"), {"method": "default"} | CONFIRMED).text
    assert not Job.objects.exists()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes().replace(b"1", b"2"))])
def test_a_damaged_model_fails_the_run_loudly_and_leaves_the_last_scores(cases, slope, damage):
    model = promoted()
    before = Score.objects.values().get()
    damage(Path(model.file.path))

    with pytest.raises(CommandError, match=f"model {model.version} is missing or damaged"):
        call_command("score", "--from-scratch", stderr=StringIO())
    assert Run.objects.first().status == "failed"
    assert Score.objects.values().get() == before

    registry.roll_back(model)
    assert score_of(slope).basis.stability_model.startswith("starter")


def test_only_an_engineer_of_the_whole_agency_changes_models(client, cases, engineer, viewer):
    model = train("bishop")
    for user in (engineer, viewer):
        client.force_login(user)
        assert client.get(page("changelist")).status_code == 200
        for url in (page("train"), page("promote", model.pk), page("roll_back", model.pk)):
            assert client.post(url, {"method": "bishop"} | CONFIRMED).status_code == 403
        api = APIClient()
        api.force_authenticate(user)
        for url in ("models/", f"models/{model.pk}/promote/", "cases/from-register/"):
            assert api.post(f"/api/v1/{url}", {"method": "bishop"}, format="json").status_code == 403


def test_the_starter_has_a_card_with_its_credit_and_figures(client, viewer):
    client.force_login(viewer)
    card = client.get(page("starter")).text
    assert "Sah et al." in card
    assert f"{registry.starter_card()['results'][-1]['auc']:.3f}" in card
    assert registry.starter_card()["threshold"] == models_in_use().stability.threshold


def test_the_api_trains_previews_promotes_and_rolls_back(chief, cases, slope):
    api = APIClient()
    api.force_authenticate(chief)
    assert api.post("/api/v1/models/", {"method": "nonsense"}, format="json").status_code == 400
    assert api.post("/api/v1/models/", {"method": "default"}, format="json").status_code == 202
    url = f"/api/v1/models/{api.get('/api/v1/models/').json()['results'][0]['id']}/"
    assert api.post(url + "promote/").status_code == 400
    assert api.post(url + "preview/").status_code == 202
    assert api.get(url).json()["preview"]["slopes"] == 1
    assert api.post(url + "promote/").json()["in_use"] is True
    assert api.post(url + "roll-back/").json()["in_use"] is False
