from datetime import timedelta

import pytest
import time_machine
from django.http import QueryDict
from django.utils import timezone

from desk.forms import Selection
from desk.models import Recount
from desk.services.figures import Figures
from desk.services.risk_list import bounded_count
from desk.tasks import recount_if_due
from maintenance.services.ordering import raise_orders
from monitoring.models.instruments import Instrument
from scoring.models import Run, Score
from scoring.tasks import start_run
from slopes.models import Slope
from tests.desk.conftest import LIST, all_codes, unscored_slope
from tests.records import WEAK, days_ago, edit, inspect, make_slope


@pytest.mark.parametrize(("who", "stored"), [("manager", False), ("manager", True), ("administrator", True)])
def test_every_figure_is_the_length_of_the_list_that_it_links_to(
    client, request, network, manager, large_register, who, stored
):
    raise_orders(Score.objects.filter(needs_measures=True, slope__district__name="North"), manager)
    for order in Slope.objects.filter(work_orders__isnull=False).first().work_orders.all():
        order.deadline = days_ago(1)
        order.save()
    if stored:
        large_register()
    client.force_login(request.getfixturevalue(who))
    page = client.get("/admin/").context
    assert bool(page["figures"].recount) == stored
    assert all(tile["count"] for tile in page["tiles"])
    out_of_date = {"url": f"{LIST}?list=out_of_date", "count": page["figures"].out_of_date}
    assert out_of_date["count"] == 2

    for figure in (*page["tiles"], page["scored"], out_of_date):
        if figure["url"].startswith(LIST):
            length = len(all_codes(client, figure["url"]))
        else:
            length = client.get(figure["url"]).context["cl"].result_count
        assert length == figure["count"], figure
    for figure in (*page["grades"], *page["bases"], *sum(page["matrix"], [])):
        chosen = Selection(QueryDict(figure["url"].removeprefix(LIST + "?")), page["user"])
        assert chosen.is_narrowed and bounded_count(chosen) == figure["count"], figure
    assert sum(basis["count"] for basis in page["bases"]) == page["scored"]["count"]
    assert page["doubtful"] and all(row.score.needs_assessment for row in page["doubtful"])
    assert [part["count"] for part in page["quarters"][-1]["parts"]] == [grade["count"] for grade in page["grades"]]


@pytest.mark.parametrize("stored", [False, True])
def test_figures_hold_only_the_users_own_districts(network, outsider, viewer, south, large_register, stored):
    if stored:
        large_register()
    viewer.districts.clear()
    assert Figures(outsider).counts["list="] == Score.objects.filter(slope__district=south).count() > 0
    assert not Figures(viewer, south.pk).has_slopes
    assert not Figures(viewer).grade_steps


def test_grades_over_time_follow_a_slope_from_quarter_to_quarter(client, manager, north):
    with time_machine.travel("2026-02-10 12:00Z"):
        slope = make_slope(district=north)
        inspect(slope)
    with time_machine.travel("2026-08-10 12:00Z"):
        inspect(slope, R4=60)
        client.force_login(manager)
        quarters = client.get("/admin/").context["quarters"]
    shown = [(q["number"], [part["label"][0] for part in q["parts"] if part["count"]], q["poor"]) for q in quarters]
    assert shown == [(1, ["A"], 0), (2, ["A"], 0), (3, ["D"], 100)]
    assert not any(quarter["could_be_more"] for quarter in quarters)


def test_with_no_grades_the_share_at_c_or_d_is_only_a_lower_bound(client, manager, north):
    make_slope(district=north)
    client.force_login(manager)
    assert "<b>≥0%</b>" in client.get("/admin/").text


def test_a_partial_good_grade_is_not_counted_as_good(manager, north):
    inspect(make_slope("N-1", district=north), R4=None)
    inspect(make_slope("N-2", district=north), R4=60, D1=None)
    counts = Figures(manager).counts
    assert (counts["grade=A"], counts["grade=none"], counts["grade=D"]) == (0, 1, 1)


def test_a_missing_failed_or_old_run_is_announced(client, manager, slope):
    client.force_login(manager)
    assert "No scoring run has finished" in client.get("/admin/").text
    start_run(Run.Trigger.NIGHTLY)
    assert 'role="alert"' not in client.get("/admin/").text
    Run.objects.update(started_at=timezone.now() - timedelta(hours=26))
    assert "The last scoring run was 1\xa0day" in client.get("/admin/").text
    Run.objects.update(status="failed")
    Run.objects.create(trigger="changes")
    for url in ("/admin/", LIST, LIST + "map/"):
        assert "The last scoring run failed" in client.get(url).text


def test_a_silent_instrument_is_named_to_its_own_district(client, manager, outsider, slope):
    crack = Instrument.objects.create(code="C-1", kind="crack", slope=slope)
    type(crack.state).objects.update(silent=True)
    client.force_login(manager)
    (figure,) = client.get("/admin/").context["silent"]
    assert figure["count"] == client.get(figure["url"]).context["cl"].result_count == 1
    client.force_login(outsider)
    assert client.get("/admin/").context["silent"] == []


def test_stored_totals_say_when_they_are_behind_until_they_are_recounted(client, manager, slope, north, large_register):
    large_register()
    client.force_login(manager)
    assert "The totals are from" not in client.get("/admin/").text

    edit(make_slope("N-2", district=north), **WEAK)
    response = client.get("/admin/")
    assert "recounted within minutes" in response.text
    assert [row.slope.code for row in response.context["worst"]] == ["N-2"]
    assert response.context["worsened"] == response.context["worst"]
    with time_machine.travel(timezone.now() + timedelta(minutes=20)):
        assert "Nothing is recounting them" in client.get("/admin/").text
        recount_if_due()
        response = client.get("/admin/")
    assert "The totals are from" not in response.text
    assert response.context["tiles"][1]["count"] == 1


def test_unchanged_records_are_recounted_only_hourly(manager, slope, north, large_register):
    with time_machine.travel(timezone.localtime().replace(hour=12) + timedelta(days=1)) as clock:
        large_register()
        counted_at = Recount.objects.get().counted_at
        unscored_slope("unlogged", north)
        clock.shift(timedelta(minutes=30))
        recount_if_due()
        assert Recount.objects.get().counted_at == counted_at
        clock.shift(timedelta(minutes=31))
        recount_if_due()
        assert Figures(manager).out_of_date == 1


def test_the_recount_is_on_the_schedule_of_a_fresh_process(installation):
    code = "from slopeasset.project.celery import app; app.loader.import_default_modules(); app.finalize(); "
    assert recount_if_due.name in installation.python(code + "print(app.conf.beat_schedule)")


def test_an_account_with_no_district_is_told_so(client, viewer, slope):
    viewer.districts.clear()
    client.force_login(viewer)
    assert "Your account has no district" in client.get("/admin/").text
