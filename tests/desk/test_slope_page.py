import re
from datetime import date
from pathlib import Path

import pytest
import time_machine
from django.utils import timezone
from django.utils.html import strip_tags

from inspections.models import Photo, UrgentReport
from maintenance.models import WorkOrder
from maintenance.services.ordering import raise_orders
from scoring.models import Flag
from scoring.services.flags import acknowledge, defer
from scoring.services.training.upkeep import refresh_health_model
from slopes.models import Failure, Slope
from slopes.models.register import new_revision
from tests.desk.conftest import LIST, unscored_slope
from tests.records import WEAK, edit, inspect, make_slope
from tests.scoring.learning.conftest import quick  # noqa: F401
from tests.scoring.learning.test_health_training import confirm_grades


@pytest.fixture
def shown(client, manager):
    """The words of a slope's page, and of its printed record."""
    client.force_login(manager)

    def words(slope):
        urls = (slope.get_absolute_url(), f"{LIST}reports/slope/{slope.pk}/")
        responses = [client.get(url) for url in urls]
        assert [response.status_code for response in responses] == [200, 200]
        return [strip_tags(response.text) for response in responses]

    return words


def test_the_page_gives_the_verdict_its_gaps_and_what_produced_it(shown, slope):
    edit(slope, ru=None)
    inspect(slope, ago=30, R4=10, D1=2)
    inspect(slope, R4=60, D1=None)
    for text in shown(slope):
        assert "R4 wall sliding 60 mm is grade D" in text and "Assumed: ru 0.25" in text
        assert "Starter rules" in text and "starter-" in text and "only the weighted grade is used" in text
        assert "last seen" in text and "Flag opened" in text
        assert not re.search(r"\bsafe\b", text, re.IGNORECASE)


@pytest.mark.usefixtures("quick")
def test_the_page_says_when_gs_svm_disagrees_and_still_opens_when_its_file_is_lost(client, shown, slope):
    inspect(slope, D1=8)
    confirm_grades(blocked_drain_is="C")
    model = refresh_health_model()
    for text in shown(slope):
        assert (
            "The two disagree" in text and f"GS-SVM ({model.version})" in text and "weighted grade is used" not in text
        )

    Path(model.file.path).unlink()
    assert all("This score is out of date" in text for text in shown(slope))
    assert "no score, or one that is out of date" in client.get("/admin/").text


def test_a_slope_with_no_score_says_so(shown, north):
    for text in shown(unscored_slope("N-9", north)):
        assert "has not been scored yet" in text and "Not flagged" not in text


def test_a_stale_score_says_so(shown, slope):
    assert not any("is out of date" in text for text in shown(slope))
    Slope.objects.update(revision=new_revision())
    assert all("This score is out of date" in text for text in shown(slope))


def test_a_retired_slope_says_so_and_keeps_its_history(shown, slope):
    inspect(slope, R4=60)
    edit(slope, retired=True)
    for text in shown(slope):
        assert "This slope is retired" in text and "Flag withdrawn" in text and "Needs measures" not in text


def test_a_trend_puts_each_value_in_its_grades_band(client, manager, slope):
    for ago, value in ((40, 0), (30, 5), (20, 49), (10, 400)):
        inspect(slope, ago, R4=value, R1=-1, S1=None)
    client.force_login(manager)
    trends = client.get(slope.get_absolute_url()).context["trends"]["works"]
    chart = next(chart for chart in trends["charts"] if chart["item"].code == "R4")
    for point, band in zip(chart["points"], chart["bands"], strict=True):
        assert band["y"] <= point["y"] <= band["y"] + band["height"]
    assert (trends["not_present"], trends["not_seen"]) == (["R1"], ["S1", "P2", "P3"])


def test_another_districts_slope_and_reports_are_not_found(client, outsider, slope):
    visit = inspect(slope)
    client.force_login(outsider)
    for url in (slope.get_absolute_url(), f"reports/slope/{slope.pk}/", f"reports/inspection/{visit.pk}/", "x/change/"):
        assert client.get(url if url.startswith("/") else LIST + url).status_code == 404
    assert "None of your slopes" in client.get(LIST + "reports/", {"code": slope.code}).text
    assert "standing" not in client.get(LIST + "reports/", {"district": slope.district_id, "year": 2026}).context
    assert client.get(LIST + "reports/", {"year": 2026}).context["slopes"] == 0


def test_a_printed_inspection_keeps_zero_not_present_and_not_seen_apart(client, manager, slope):
    visit = inspect(slope, status="submitted", D1=0, D2=-1, S1=None, R4=60)
    client.force_login(manager)
    text = " ".join(strip_tags(client.get(f"{LIST}reports/inspection/{visit.pk}/").text).split())
    assert re.search(r"D1.* 0 mA – sound.*D2.*Not present.*S1.*Not seen.*R4.* 60 mmD – needs urgent", text)
    assert "is not approved" in text


def test_a_districts_year_counts_only_that_year_and_never_prices_the_unpriced(client, manager, north):
    with time_machine.travel("2024-06-01 12:00Z"):
        mended, failed = make_slope("N-1", district=north), make_slope("N-2", district=north, **WEAK)
        inspect(mended, R4=60)
    with time_machine.travel("2025-06-01 12:00Z"):
        raise_orders(Slope.objects.all(), manager)
        WorkOrder.objects.update(status="finished", finished_on=date(2025, 6, 1))
        WorkOrder.objects.filter(slope=mended).update(actual_cost=1234)
        inspect(mended)
        Failure.objects.create(slope=failed)
    inspect(mended, R4=25)
    client.force_login(manager)
    year = client.get(LIST + "reports/", {"district": north.pk, "year": 2025}).context

    standing = {str(label): numbers for label, *numbers in year["standing"]}
    assert standing["Needs measures"] == [2, 1, -1]
    assert standing["Protection works: D – needs urgent work"] == [1, 0, -1]
    assert standing["Protection works: A – sound"] == [0, 1, 1]
    flags = {row["cause"]: [row[name] for name in ("before", "opened", "cleared", "after")] for row in year["flags"]}
    assert flags == {"failure": [0, 1, 0, 1], "health": [1, 0, 1, 0], "stability": [1, 0, 0, 1]}
    assert (year["inspections"]["visits"], year["failure_count"]) == (1, 1)
    assert year["works_total"] == {"orders": 2, "spent": 1234, "estimated": 0, "unpriced": 1}


def test_the_language_chosen_is_stored_and_holds_in_another_browser(client, manager):
    client.force_login(manager)
    assert client.post("/language/", {"language": "zh-hans", "next": "https://example.org/"}).url == "/"
    client.post("/language/", {"language": "xx"})
    client.cookies.pop("django_language")
    assert 'lang="zh-hans"' in client.get("/admin/", headers={"accept-language": "en"}).text


def events(client, slope):
    return client.get(slope.get_absolute_url()).context["timeline"]["events"][::-1]


def test_the_timeline_keeps_a_days_events_in_order_and_shows_every_deferral(client, manager, engineer, north):
    with time_machine.travel("2026-05-01 04:00Z"):
        slope = make_slope(district=north, **WEAK)
        defer(Flag.objects.get(), date(2026, 6, 1), "No money")
        defer(Flag.objects.get(), date(2026, 7, 1), "No money")
        acknowledge(Flag.objects.get())
        UrgentReport.objects.create(slope=slope)
        client.force_login(manager)
        shown = events(client, slope)
    assert [str(event.title) for event in shown] == [
        *("New score", "Flag opened", "Flag deferred", "Flag deferred", "Flag acknowledged"),
        *("Urgent report", "Score worsened", "Flag opened", "Flag opened again"),
    ]
    assert [event.detail for event in shown if event.title == "Flag deferred"] == [
        "until 2026-06-01 · No money",
        "until 2026-07-01 · No money",
    ]


def test_withdrawn_records_are_shown_as_withdrawn_and_count_nowhere(client, manager, slope):
    withdrawn = {"withdrawn_at": timezone.now(), "withdrawal_reason": "Another slope"}
    visit, failure = inspect(slope, R4=60), Failure.objects.create(slope=slope)
    kept = Photo.objects.create(slope=slope, inspection=inspect(slope), file="kept.jpg")
    Photo.objects.create(slope=slope, inspection=visit, file="a.jpg")
    Photo.objects.create(slope=slope, failure=failure, file="b.jpg")
    edit(visit, status="withdrawn", **withdrawn)
    edit(failure, **withdrawn)
    client.force_login(manager)

    page = client.get(slope.get_absolute_url())
    assert "Inspection (withdrawn)" in page.text and "Failure (withdrawn)" in page.text
    assert sum(event.detail.endswith("Another slope") for event in events(client, slope)) == 2
    assert list(page.context["photos"]) == [kept] and page.context["trends"]["visits"] == [kept.inspection]
    year = client.get(LIST + "reports/", {"year": visit.date.year}).context
    assert (year["inspections"]["visits"], year["failure_count"]) == (1, 0)
    assert list(client.get(LIST + "reports/", {"code": "N-1"}).context["inspections"]) == [kept.inspection]
