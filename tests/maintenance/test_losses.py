"""Risk in money: what is assumed, what the agency's own figures replace, and where it shows."""

import csv
import io
from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from desk.services import figures
from desk.tasks import recount_if_due
from maintenance.models import FailureCount, LossRules
from maintenance.services.losses import Pricing
from maintenance.services.yearly_losses import slope_losses
from maintenance.tasks import count_failures
from scoring.services.basis import out_of_date_slopes
from slopeasset.common.models import AuditEntry
from slopes.models import Failure, Route, Stretch
from tests.conftest import member
from tests.desk.conftest import LIST, unscored_slope
from tests.records import days_ago, edit, inspect, make_slope, score_of


def beside(code, district, *stretches, **fields):
    route = Route.objects.create(name=code)
    for aadt, detour_km in stretches:
        Stretch.objects.create(route=route, aadt=aadt, detour_km=detour_km, road_class="trunk")
    return make_slope(code, district=district, route=route, chainage_start=0, chainage_end=100, **fields)


def loss_of(slope):
    return slope_losses([slope.pk])[slope.pk]


def test_a_loss_comes_from_the_dearest_stretch_and_a_missing_figure_never_lowers_it(north):
    known = loss_of(slope := beside("known", north, (6000, 12), (7000, 1)))
    assert (known.repair, known.closure, known.harm) == pytest.approx((100_000, 6000 / 2 * 12 * 2, 14_000))
    assert known.loss == pytest.approx(186_000 * LossRules().rates[score_of(slope).likelihood - 1])
    assert known.low < known.loss < known.high
    assert (known.assumed, known.gaps) == (1, [])

    lacking = {
        "no_detour": beside("a", north, (6000, None)),
        "no_traffic": beside("b", north, (None, 12)),
        "no_stretch": beside("c", north),
    }
    for gap, slope in lacking.items():
        assert loss_of(slope).gaps == [gap]
        assert loss_of(slope).of_one_failure > known.of_one_failure
    assert loss_of(beside("far", north, (6000, 900))).closure == loss_of(lacking["no_detour"]).closure
    assert loss_of(beside("school", north, (10, 1), consequence=5)).harm > known.harm
    blank = loss_of(unscored_slope("blank", north))
    assert (blank.gaps, blank.likelihood) == (["no_score", "no_stretch"], 3)
    assert blank.loss > 10 * known.loss


def test_a_failure_counts_at_the_likelihood_before_it_and_only_while_records_were_kept(north, south):
    with time_machine.travel(timezone.now() - timedelta(days=1000)):
        slope, unwatched = make_slope(district=north), make_slope("S-1", district=south)
    likelihood = score_of(slope).likelihood
    assert score_of(unwatched).likelihood == likelihood < 5
    Failure.objects.create(slope=slope, date=days_ago(100), volume=0.1, cost=7)
    failure = Failure.objects.create(slope=slope, volume=80, cost=40_000, closure_hours=0)
    Failure.objects.create(slope=slope, date=days_ago(2000), resolved_on=days_ago(1999), cost=0)
    assert score_of(slope).likelihood == 5

    pricing = Pricing()
    record = pricing.record
    assert record.failures == [int(level == likelihood) for level in range(1, 6)]
    assert sum(record.slope_years) == record.slope_years[likelihood - 1] == pytest.approx(100 / 365)
    assert (record.earlier_failures, sum(record.earlier_slope_years)) == (0, pytest.approx(1))
    assert (pricing.repair.value, pricing.closure_hours.value) == pytest.approx((90_000, 10))
    assert pricing.casualties.assumed == 1

    count_failures()
    assert FailureCount.objects.get().record and Pricing().record == record
    edit(failure, withdrawn_at=timezone.now())
    assert (sum(Pricing().record.failures), Pricing().repair.value) == (0, 100_000)


@pytest.mark.any_database
def test_only_staff_of_all_districts_change_prices_and_that_rescores_nothing(api, client, north, manager):
    slope, chief = beside("N-1", north, (6000, 12)), member("chief", "manager", north)
    edit(chief, all_districts=True)
    scored_at, url = score_of(slope).scored_at, "/api/v1/loss-rules/1/"
    assert api(manager).patch(url, {"detour_price": 4}).status_code == 403
    for wrong in ({"detour_price": 0}, {"rate_1": 0.5}, {"repair_cost": "nan"}):
        assert api(chief).patch(url, wrong).status_code == 400
    shown = {one["name"]: one for one in api(chief).patch(url, {"detour_price": 4}).json()["figures"]}
    assert (shown["detour_price"]["assumed"], shown["trip_price"]["assumed"]) == (0, 1)
    assert api(manager).get("/api/v1/losses/N-1/").json()["yearly"]["closure"] == 144_000

    client.force_login(chief)
    assert client.post("/admin/maintenance/lossrules/1/change/", {"repair_cost": 5000}).status_code == 302
    assert "5,000" in client.get("/admin/maintenance/lossrules/").text
    assert AuditEntry.objects.filter(kind="maintenance.lossrules").count() == 2
    assert score_of(slope).scored_at == scored_at and not out_of_date_slopes().exists()


def test_pages_api_and_export_agree_and_total_only_the_users_slopes(api, client, viewer, north, south, monkeypatch):
    inspect(worn := beside("N-1", north, (6000, 12)), R4=60)
    theirs = [worn, beside("N-2", north), unscored_slope("N-3", north)]
    beside("S-1", south)
    edit(beside("N-4", north), retired=True)
    assert loss_of(worn).loss == pytest.approx(18_400)

    total = api(viewer).get("/api/v1/loss-total/").json()["total"]
    assert total["loss"] == pytest.approx(sum(loss_of(slope).loss for slope in theirs))
    assert total["low"] < total["loss"] < total["high"]
    assert total["gaps"] == {"no_score": 1, "no_stretch": 2, "no_traffic": 0, "no_detour": 0}
    monkeypatch.setattr(figures, "MOST_COUNTED_LIVE", 0)
    recount_if_due()
    stored = api(viewer).get("/api/v1/loss-total/").json()
    assert stored["counted_at"] and stored["total"] == total

    client.force_login(viewer)
    assert "No stretch: traffic is assumed" in client.get("/admin/").text
    for page in (LIST, worn.get_absolute_url()):
        text = client.get(page).text
        assert "18,400" in text and "100 % assumed" in text
    call_command("export_scores", "-", stdout=(out := io.StringIO()))
    first, *_, unscored = csv.DictReader(io.StringIO(out.getvalue()))
    assert [float(value) for value in list(first.values())[-3:]] == [0.1, 18_400, 1]
    assert float(unscored["expected_loss"]) > 18_400
