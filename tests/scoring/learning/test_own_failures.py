"""The model of an agency's own failures."""

from datetime import date, datetime

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from inspections.models import Inspection
from monitoring.models import Gauge, Reading
from scoring.engine.errors import EngineError
from scoring.engine.learning import failure_training
from scoring.engine.learning.failure_years import split_years
from scoring.models import Score, TrainedModel
from scoring.services.rain import Rainfall
from scoring.services.training import own_failures, registry
from scoring.services.training.in_use import load
from scoring.services.training.train import train
from scoring.verdicts.state import Rain
from slopes.models import Assessment, Failure, Slope
from tests.pages import signed_in
from tests.records import inspect, open_causes, reason_codes, score_of

YEARS = range(2015, 2021)


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(failure_training, "ROUNDS", 20)
    monkeypatch.setitem(failure_training.SETTINGS, "learning_rate", 0.3)


def network(count=300, shuffled=False):
    """Slopes with blocked drains fail ten times as often. Screening does not look at the drains' item, D1."""
    random = np.random.default_rng(1)
    heights, is_blocked = random.uniform(5, 40, count).round(), random.random(count) < 0.25
    slopes = Slope.objects.bulk_create(
        Slope(code=f"S{number}", height=height, slope_angle=50, material="rock", slope_type="cut")
        for number, height in enumerate(heights)
    )
    Inspection.objects.bulk_create(
        Inspection(slope=slope, date=date(2014, 6, 1), status="approved", answers={"D1": 8 * int(blocked)})
        for slope, blocked in zip(slopes, is_blocked, strict=True)
    )
    failures = []
    for year in YEARS:
        failed = random.random(count) < np.where(is_blocked, 0.2, 0.02)
        for index in np.flatnonzero(random.permutation(failed) if shuffled else failed):
            failures.append(Failure(slope=slopes[index], date=date(year, 7, 1), resolved_on=date(year, 8, 1)))
    Failure.objects.bulk_create(failures)


def test_it_finds_a_hidden_cause_and_then_has_its_say(chief):
    network()
    model = train("failures")
    importance, bands = model.card["importance"], model.card["bands"]
    assert max(importance, key=importance.get) == "item:D1" and not registry.objection(model)
    assert model.card["learned"]["last"] < model.card["tested"]["first"] and not registry.is_in_use(model)
    assert sum(band["expected"] for band in bands) == pytest.approx(sum(band["failed"] for band in bands), rel=0.35)

    fitted, random = load(model), np.random.default_rng(0)
    table = random.uniform(0, 1, (200, len(fitted.inputs))) * 3 * np.array(fitted.if_missing)
    assert (fitted.chances(table + random.uniform(0, 3, table.shape)) >= fitted.chances(table)).all()
    sound, unseen, blocked = np.array([fitted.typical] * 3)
    column = fitted.inputs.index("item:D1")
    sound[column], unseen[column], blocked[column] = 0, np.nan, 8
    assert (np.diff(fitted.chances(np.array([sound, unseen, blocked]))) > 0).all()

    kind = {"height": 8, "slope_angle": 50, "material": "rock", "slope_type": "cut"}
    clear, choked, assessed, broken = (Slope.objects.create(code=code, **kind) for code in "ABCD")
    for slope, blockage in ((clear, 0), (choked, 8), (assessed, 8), (broken, 100)):
        inspect(slope, D1=blockage)
    Assessment.objects.create(slope=assessed, state="stable", reference="R1")
    before = {score.pk: score for score in Score.objects.all()}
    assert registry.preview(model)["change_likelihood"] >= 1
    registry.promote(model)

    assert score_of(choked).likelihood > before[choked.pk].likelihood and "high_chance" in reason_codes(choked)
    assert score_of(choked).rank < score_of(clear).rank and score_of(choked).basis.failure_model == model.version
    assert score_of(assessed).likelihood == before[assessed.pk].likelihood
    assert open_causes(broken) == {"health"} and score_of(broken).likelihood_left == before[broken.pk].likelihood_left
    assert all(score.likelihood >= before[score.pk].likelihood for score in Score.objects.filter(pk__in=before))
    client = signed_in(chief)
    assert "D1" in client.get(choked.get_absolute_url()).text.partition('id="chance"')[2].partition("</section>")[0]
    assert "What it goes by" in client.get(model.get_absolute_url()).text
    assert client.get(f"/api/v1/models/{model.pk}/").json()["results"][0]["split"] == "later_years"

    registry.roll_back(model)
    assert score_of(choked).rank == before[choked.pk].rank


def test_on_shuffled_failures_it_is_refused(db, monkeypatch):
    monkeypatch.setattr(own_failures, "MOST_THAT_STOOD", 100)
    network(shuffled=True)
    model = train("failures")
    assert model.card["learned"]["slope_years"] + model.card["tested"]["slope_years"] == 300 * len(YEARS)
    with pytest.raises(ValidationError, match="does not beat screening"):
        registry.promote(model)


def test_with_too_few_failures_it_says_how_many_more(chief, slope):
    assert split_years({2018: 30, 2019: 30, 2021: 30}) == (range(2018, 2020), range(2020, 2022))
    for failures_in, more in (({}, 60), ({2019: 35, 2020: 18}, 7), ({2020: 500}, 20)):
        with pytest.raises(EngineError, match=f"At least {more} more"):
            split_years(failures_in)
    Failure.objects.create(slope=slope, date=date(2020, 1, 1))
    asked = {"method": "failures", "confirmed": ""}
    assert "At least 59 more" in signed_in(chief).post(reverse("admin:scoring_trainedmodel_train"), asked).text
    assert not TrainedModel.objects.exists()


def test_rain_is_that_of_finished_years_which_a_gauge_covered(slope):
    gauge = Gauge.objects.create(code="G", slope=slope)
    months = [(2018, 1, 900), *((year, month, year - 2010) for year in (2019, 2020, 2021) for month in range(1, 13))]
    Reading.objects.bulk_create(
        Reading(instrument=gauge, time=int(timezone.make_aware(datetime(year, month, 1, hour)).timestamp()), value=mm)
        for year, month, mm in months
        for hour in (1, 9)
    )
    rainfall = Rainfall([slope.pk], date(2019, 1, 1), date(2022, 1, 1))
    assert rainfall.before(date(2019, 1, 1)) == {slope.pk: Rain()}
    assert rainfall.before(date(2021, 6, 1)) == {slope.pk: Rain(240, 228, 20)}


def test_the_six_parameter_card_tells_of_the_other_cases(chief):
    assert "On 77 other published cases" in signed_in(chief).get(reverse("admin:scoring_trainedmodel_starter")).text
