"""Deterioration in the registry, on a slope's page and in the API."""

from datetime import date
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from benchmarks.deterioration import TRUE_RATES, simulate
from inspections.models import Inspection
from scoring.engine.deterioration.rates import STARTER_RATES
from scoring.models import Run, TrainedModel
from scoring.services.basis import current_basis
from scoring.services.deterioration import Kind, model_in_use, rates_in_use
from scoring.services.repair_outlook import repair_outlook
from scoring.services.training import registry
from scoring.services.training.jobs import start_training
from scoring.services.training.upkeep import refresh_deterioration_model
from slopes.models import Slope
from tests.pages import signed_in
from tests.records import SOUND_SOIL, inspect

CRACKS = (0, 3, 12, 60)  # in mm, at each grade


@pytest.fixture
def history(db):
    """None of its repairs is on record."""
    visits = simulate(150, np.random.default_rng(0))
    slopes = Slope.objects.bulk_create(
        Slope(code=f"S{number}", slope_type=("fill", "wall", "natural")[number % 3]) for number in range(150)
    )
    Inspection.objects.bulk_create(
        Inspection(slope=slopes[number], date=date.fromordinal(day), status="approved", answers={"G1": CRACKS[grade]})
        for number, day, grade in zip(visits.slopes, visits.days.tolist(), visits.grades, strict=True)
    )


def page_of(slope, user):
    return signed_in(user).get(slope.get_absolute_url()).text


def test_training_puts_the_rates_in_use_without_scoring_again(history, administrator):
    basis, out = current_basis(), StringIO()
    call_command("train", "deterioration", stdout=out, stderr=StringIO())
    model, client = model_in_use(), signed_in(administrator)
    assert "Ranked probability score" in out.getvalue() and current_basis() == basis
    fitted = rates_in_use()
    assert fitted[Kind.FILL].rates[0] == pytest.approx(TRUE_RATES[0, 0], rel=0.35)
    assert fitted[Kind.WALL].rates[0] < fitted[Kind.FILL].rates[0]
    assert fitted[Kind.FILL].assumed < fitted[Kind.ROCK].assumed < 1
    card = client.get(model.get_absolute_url()).text
    assert all(words in card for words in ("Embankment", "No change", "Counted transitions", "1050 pairs"))
    assert client.get(f"/api/v1/models/{model.pk}/").json()["rates"][0]["kind"] == "soil"

    assert client.post(f"/api/v1/models/{model.pk}/roll-back/").status_code == 200
    assert rates_in_use()[Kind.FILL].assumed == 1
    assert client.post(f"/api/v1/models/{model.pk}/promote/").json()["in_use"]
    assert not Run.objects.exists()

    model.card["results"][0]["behind"]["starter"]["high"] = -0.01
    assert "worse than the starter rates" in registry.objection(model)


@pytest.mark.any_database
def test_it_is_fitted_again_when_the_visits_change_by_a_tenth(history):
    first = refresh_deterioration_model()
    assert model_in_use() == first and refresh_deterioration_model() is None
    Inspection.objects.filter(slope__slope_type="wall").update(status="withdrawn")
    assert refresh_deterioration_model() == model_in_use() != first


def test_too_few_visits_are_refused_with_the_number_needed(slope, administrator):
    inspect(slope, ago=100)
    inspect(slope)
    with pytest.raises(ValidationError, match=r"It takes 30 pairs.*There are 1\."):
        start_training("deterioration", administrator)
    assert refresh_deterioration_model() is None and not TrainedModel.objects.exists()


def test_the_chance_counts_the_time_since_the_grade_was_seen(slope, viewer, outsider):
    inspect(slope, ago=1826, **SOUND_SOIL | {"G1": 3})
    inspect(slope, ago=10)  # of the works alone
    address = f"/api/v1/deterioration/{slope.code}/"
    answer = signed_in(viewer).get(address).json()
    expected = 1 - np.exp(-STARTER_RATES[1] * np.array([6, 10, 15]))
    assert [one["chance"] for one in answer["chances"]] == pytest.approx(expected, abs=1e-3)
    assert all(one["low"] < one["chance"] < one["high"] for one in answer["chances"])
    assert (answer["grade"], answer["assumed"], answer["model"], answer["needs_repair"]) == ("B", 1, None, False)
    page = page_of(slope, viewer)
    assert "<b>50 %</b>" in page and "wholly assumed" in page
    assert signed_in(outsider).get(address).status_code == 404


@pytest.mark.any_database
def test_what_was_not_seen_is_never_shown_as_good(slope, viewer):
    inspect(slope, ago=30, status="submitted")
    assert repair_outlook(slope).chances == [] and "may need repair already" in page_of(slope, viewer)
    inspect(slope, ago=20)
    assert repair_outlook(slope).partial and "Chance, at least" in page_of(slope, viewer)
    inspect(slope, ago=10, status="submitted", G1=12)
    assert repair_outlook(slope).needs_repair
    inspect(slope, G1=0)  # the rest of the ground is still unseen
    assert "It needs repair now" in page_of(slope, viewer)


@pytest.mark.any_database
def test_a_fitted_model_reaches_the_slope_page_and_a_damaged_one_is_named(history, slope, viewer):
    inspect(slope, **SOUND_SOIL)
    model = refresh_deterioration_model()
    assert repair_outlook(slope).model == model and "fitted to your visits" in page_of(slope, viewer)
    Path(model.file.path).write_text("{}")
    assert "missing or damaged" in page_of(slope, viewer)
    assert signed_in(viewer).get(f"/api/v1/deterioration/{slope.code}/").status_code == 409
