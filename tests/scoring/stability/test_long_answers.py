"""No request waits for a slow solver. A job gives the same answer as the request would have."""

import json
import math
from html import unescape

import pytest
from playwright.sync_api import expect

from scoring.api import views
from scoring.engine.progress import OutOfTime, time_limit
from scoring.engine.stability.analysis import analyse
from scoring.engine.stability.parser import parse_section
from scoring.models import CalculationSheet, Run
from scoring.services import long_answers
from slopeasset.common import jobs
from slopeasset.common.models import Job
from slopes.models import CrossSection
from tests.conftest import sign_in
from tests.records import WEAK, edit, make_slope, score_of
from tests.scoring.stability.examples import BEDDING, PLAIN
from tests.scoring.stability.test_pages import answer, api
from tests.scoring.stability.test_sheets import SEAM, assess

SLIPPED = PLAIN | {"polyline": [[20, 0], [34, 6], [55, 10]]}
EDITOR = "/admin/slopes/crosssection/"


@pytest.fixture
def slow_down(monkeypatch):
    """Before its call no solving is too slow for a request. After it all is, and jobs wait for `run_jobs`."""
    monkeypatch.setattr(long_answers, "SECONDS_IN_A_REQUEST", math.inf)

    def call():
        monkeypatch.setattr(long_answers, "SECONDS_IN_A_REQUEST", -1)
        monkeypatch.setattr(jobs, "enqueue", lambda *task: None)

    return call


def run_jobs():
    for job in Job.objects.filter(status="queued"):
        jobs.run_job(job.pk)


def test_the_solver_stops_within_a_search():
    with pytest.raises(OutOfTime), time_limit(1e-4):
        analyse(parse_section(SEAM | {"kh": 0.123}))


def test_a_job_gives_each_answer_that_a_request_would(client, engineer, north, slow_down):
    slope, asker = make_slope(district=north, **WEAK), api(engineer)
    client.force_login(engineer)
    posted = {"geometry": json.dumps(SLIPPED), "layer": 1, "fos": 1}
    survey = {"slope": slope.pk, "face_direction": 180, "joints": json.dumps([BEDDING])}
    asks = [
        *(lambda url=url: asker.get(f"/api/v1/{url}/N-1/") for url in ("slips", "reliability", "remedies")),
        lambda: asker.post("/api/v1/back-analysis/", {"geometry": SLIPPED}, format="json"),
        lambda: client.get(f"{EDITOR}slope/{slope.pk}/what_if/?cohesion=30"),
        lambda: client.post(f"{EDITOR}preview/", posted),
        lambda: client.post(f"{EDITOR}tool/strengths/", posted | {"fos": 1.1}),
        lambda: client.post("/admin/slopes/jointsurvey/preview/", survey),
    ]
    at_once = [ask() for ask in asks]
    assert not Job.objects.exists() and {each.status_code for each in at_once} == {200}
    slow_down()
    for ask, expected in zip(asks, at_once, strict=True):
        waiting = ask()
        assert waiting.status_code == 202 or "0 % done" in unescape(waiting.text)
        run_jobs()
        assert ask().text == expected.text


def test_an_answer_is_one_job_until_the_slope_changes(client, engineer, north, slow_down):
    slope, asker, url = make_slope(district=north, **WEAK), api(engineer), "/api/v1/slips/N-1/"
    client.force_login(engineer)
    slow_down()
    assert asker.get(url).status_code == 202 and "0 % done" in client.get(slope.get_absolute_url()).text
    assert "still being solved" in client.get(f"/admin/scoring/score/reports/slope/{slope.pk}/").text
    assert Job.objects.count() == 1
    edit(slope, cohesion=9)
    run_jobs()
    assert asker.get(url).status_code == 202, "what was solved for is no longer what is asked"
    Job.objects.update(status="failed", error="It broke")
    assert "It broke" in answer(client, slope, "thrusts").text
    assert asker.get(url).status_code == 202 and Job.objects.count() == 3


def test_a_later_draft_takes_the_place_of_one_that_waits(client, engineer, slow_down):
    client.force_login(engineer)
    slow_down()
    for kh in (0.1, 0.2):
        client.post(f"{EDITOR}preview/", {"geometry": json.dumps(PLAIN | {"kh": kh})})
    assert Job.objects.get().arguments["geometry"]["kh"] == 0.2


@pytest.mark.parametrize(("kind", "row"), [("sections", PLAIN), ("slopes", WEAK | {"benches": "6@1:1/6@1:1.5"})])
def test_what_is_not_stored_is_refused_once_it_takes_too_long(engineer, monkeypatch, kind, row):
    monkeypatch.setattr(views, "SECONDS_TO_ASSESS", -1)
    refused = api(engineer).post(f"/api/v1/assess/{kind}/", [row], format="json")
    assert refused.status_code == 400 and "Send fewer" in refused.text


def test_a_slow_section_is_scored_by_a_run_and_its_sheet_made_by_a_job(engineer, slope, slow_down):
    slow_down()
    CrossSection.objects.create(slope=slope, geometry=SEAM)
    assert (Run.objects.get().scored, score_of(slope).method) == (1, "spencer")
    assessment = assess(engineer, make_slope("N-2", district=slope.district))
    assert not CalculationSheet.objects.exists()
    run_jobs()
    sheet = CalculationSheet.objects.get(assessment=assessment, prepared_by=engineer)
    assert Job.objects.get().result_url == sheet.get_absolute_url()


@pytest.mark.browser
def test_the_slope_page_fills_in_when_the_job_is_done(browser, live_server, engineer, north, slow_down):
    slope, page = make_slope(district=north, **WEAK), browser.new_page()
    slow_down()
    sign_in(page, live_server.url + slope.get_absolute_url(), engineer)
    expect(page.get_by_text("0 % done")).to_be_visible()
    run_jobs()
    page.get_by_text("Reliability", exact=True).click()
    expect(page.get_by_text("0 % done")).to_be_visible()
    run_jobs()
    expect(page.locator("#stability-panel details[open] table")).to_be_visible()


@pytest.mark.browser
def test_quick_edits_wait_for_the_preview_that_is_under_way(browser, live_server, engineer, slope):
    page, held = browser.new_page(), []
    page.route("**/preview/", lambda route: held.append(route))
    with page.expect_request("**/preview/"):
        sign_in(page, f"{live_server.url}{EDITOR}add/?slope={slope.pk}", engineer)
    for cohesion in ("21", "22"):
        page.locator("[data-key=cohesion]").first.fill(cohesion)
        page.wait_for_timeout(400)
    [first] = held
    with page.expect_request("**/preview/") as second:
        first.fulfill(body="of the first draft")
    assert json.loads(second.value.post_data_json["geometry"])["layers"][0]["cohesion"] == 22
    expect(page.get_by_text("of the first draft")).to_have_count(0)
