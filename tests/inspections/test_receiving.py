import hashlib
from uuid import uuid4

import orjson
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inspections.models import Inspection, Receipt, UrgentReport
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice
from slopes.models import Failure
from tests.inspections.posts import INSPECTIONS, as_user, body, review, submit
from tests.records import days_ago, edit, inspect, make_slope, open_causes, score_of

BULK = f"{INSPECTIONS}bulk/"


def test_zero_not_present_and_not_seen_stay_apart(inspector, slope):
    post = body() | {"indicators": {"D1": 2.5, "D2": 0, "R1": "n/a", "R2": None}}
    response = as_user(inspector).post(INSPECTIONS, post)
    assert response.status_code == 201
    assert response.data["indicators"] == {"D1": 2.5, "D2": 0, "R1": "n/a"}
    assert (response.data["id"], response.data["inspector"]) == (post["id"], "inspector")
    assert AuditEntry.objects.get(kind="inspections.inspection").changes["D1"] == [None, 2.5]


def test_a_replay_returns_the_stored_one_even_after_review_and_correction(inspector, engineer, slope):
    post = body(R4=60)
    as_user(inspector).post(INSPECTIONS, post)
    review(engineer, post["id"], "approve", grade="D")
    edit(Inspection.objects.get(), R4=55)
    reworded = post | {"notes": "", "indicators": post["indicators"] | {"R4": 60.0, "C1": None}}
    response = as_user(inspector).post(INSPECTIONS, reworded)
    assert response.status_code == 200
    assert (response.data["status"], response.data["indicators"]["R4"]) == ("approved", 55)
    assert Inspection.objects.count() == 1


@pytest.mark.parametrize(("given", "stored"), [("09:30", "09:30:00"), ("09:30:15", "09:30:15"), (None, None)])
def test_a_visit_may_give_its_time(inspector, slope, given, stored):
    assert as_user(inspector).post(INSPECTIONS, body() | {"time": given}).data["time"] == stored


def test_a_post_without_a_time_has_the_receipt_that_it_had_before_there_were_times(inspector, slope):
    post = body() | {"indicators": {"R4": 60}}
    content = ["inspections.Inspection", {"R4": 60.0, "date": post["date"], "photos_taken": 0}]
    content[1] |= {"slope": slope.pk, "uuid": post["id"]}
    assert as_user(inspector).post(INSPECTIONS, post).status_code == 201
    assert Receipt.objects.get().fingerprint == hashlib.sha256(orjson.dumps(content)).hexdigest()
    assert as_user(inspector).post(INSPECTIONS, post | {"time": None}).status_code == 200


@pytest.mark.parametrize("change", [{"indicators": {"D1": 1}}, {"notes": "more"}, {"date": "2020-01-01"}])
def test_the_same_id_with_other_content_is_a_conflict(inspector, slope, change):
    post = body()
    stored = as_user(inspector).post(INSPECTIONS, post).data
    assert as_user(inspector).post(INSPECTIONS, post | change).status_code == 409
    assert as_user(inspector).get(f"{INSPECTIONS}{post['id']}/").data == stored


def test_the_id_of_an_imported_or_foreign_inspection_is_a_conflict_that_shows_nothing(
    inspector, outsider, slope, south
):
    make_slope("S-1", district=south)
    for taken in (inspect(slope).uuid, submit(inspector)):
        response = as_user(outsider).post(INSPECTIONS, body("S-1") | {"id": taken})
        assert (response.status_code, list(response.data)) == (409, ["detail"])


@pytest.mark.parametrize(
    "change",
    [
        {"date": "2999-01-01"},
        {"date": "0026-05-01"},
        {"time": "25:00"},
        {"time": "09:30+08:00"},
        {"slope": "S-1"},
        {"grade": "A"},
        {"id": "7"},
        {"revises": str(uuid4())},
        {"indicators": None},
        {"indicators": [1]},
        *({"indicators": values} for values in ({"D1": -1}, {"R1": 1.5}, {"S2": 101}, {"D9": 1}, {"D1": True})),
    ],
)
def test_a_bad_post_names_its_field_and_stores_nothing(inspector, slope, south, change):
    make_slope("S-1", district=south)
    response = as_user(inspector).post(INSPECTIONS, body() | change)
    assert (response.status_code, list(response.data)) == (400, list(change))
    assert not Inspection.objects.exists()


def test_a_poster_cannot_approve_their_own_post_and_a_viewer_cannot_post(inspector, viewer, slope):
    as_user(inspector).post(INSPECTIONS, body() | {"status": "approved"})
    assert not Inspection.objects.filter(status="approved").exists()
    assert as_user(viewer).post(INSPECTIONS, body()).status_code == 403


def test_the_latest_visit_counts_whenever_it_was_uploaded(inspector, engineer, slope):
    for options in ({"ago": 1, "R4": 60}, {"ago": 30}):
        review(engineer, submit(inspector, **options), "approve")
    assert score_of(slope).health_grade == "D"


def test_a_bulk_post_stores_all_or_none_and_may_be_repeated(inspector, slope):
    client, first, second = as_user(inspector), body(ago=1), body(R4=60)
    assert client.post(BULK, [first, body(D1=-1)]).status_code == 400
    assert client.post(BULK, [first, first | {"notes": "other"}]).status_code == 409
    assert not Inspection.objects.exists()
    assert client.post(BULK, [first, first]).status_code == 201
    assert client.post(BULK, [second, first]).status_code == 201
    replay = client.post(BULK, [first, second])
    assert (replay.status_code, [row["id"] for row in replay.data]) == (200, [first["id"], second["id"]])
    assert (Inspection.objects.count(), score_of(slope).health_grade) == (2, "D")


def test_a_bulk_post_makes_no_more_queries_for_more_rows(inspector, slope):
    def queries(rows):
        with CaptureQueriesContext(connection) as captured:
            assert as_user(inspector).post(BULK, [body() for _ in range(rows)]).status_code == 201
        return len(captured)

    queries(1)
    assert queries(2) == queries(20)


@pytest.mark.parametrize("moment", ["0001-01-01T00:00:00+08:00", "9999-12-31T23:59:00-08:00"])
def test_a_filter_at_the_end_of_the_calendar_is_no_server_error(inspector, moment):
    assert as_user(inspector).get(INSPECTIONS, {"received_since": moment}).status_code in (200, 400)


def test_the_list_is_filtered(inspector, engineer, slope, north):
    make_slope("N-2", district=north)
    old, other = submit(inspector, ago=9), submit(engineer, slope="N-2")
    review(engineer, old, "approve")
    for query, expected in [
        ("slope=N-2", other),
        ("status=approved", old),
        (f"date_to={days_ago(5)}", old),
        ("inspector=engineer", other),
    ]:
        assert [row["id"] for row in as_user(inspector).get(f"{INSPECTIONS}?{query}").data["results"]] == [expected]


@pytest.mark.parametrize(("path", "model"), [("urgent-reports", UrgentReport), ("failures", Failure)])
def test_a_report_flags_the_slope_and_tells_once_until_an_engineer_resolves_it(inspector, engineer, slope, path, model):
    url, post = f"/api/v1/{path}/", {"id": str(uuid4()), "slope": "N-1", "description": "Fresh cracks"}
    assert [as_user(inspector).post(url, post).status_code for _ in range(2)] == [201, 200]
    assert as_user(inspector).post(url, post | {"description": "other"}).status_code == 409
    assert model.objects.get().reported_by == inspector
    assert Notice.objects.filter(kind=model.notice_kind).count() == 1
    assert score_of(slope).needs_measures and open_causes(slope)

    resolve = f"{url}{post['id']}/resolve/"
    assert as_user(inspector).post(resolve, {"resolution": "Sealed"}).status_code == 403
    assert as_user(engineer).post(resolve, {"resolution": "Sealed"}).data["resolved_by"] == "engineer"
    assert as_user(inspector).post(url, post).status_code == 200
    assert as_user(inspector).get(f"{url}?unresolved=true").data["results"] == []


def test_the_phone_gets_each_indicators_last_value_with_its_date(inspector, slope, south):
    make_slope("S-1", district=south)
    inspect(slope, ago=20, D1=3, R4=60, S1=-1)
    inspect(slope, ago=10, D1=None, D2=4, R4=None, S1=None)
    inspect(slope, ago=5, D2=9, status="superseded")
    edit(slope, datum_reset_on=days_ago(15))
    (row,) = as_user(inspector).get("/api/v1/field-slopes/?code=N-1&code=S-1").data["results"]
    assert row["last"]["D1"] == {"value": 3, "date": days_ago(20)}
    assert row["last"]["D2"] == {"value": 4, "date": days_ago(10)}
    assert row["last"]["S1"]["value"] == "n/a"
    assert "R4" not in row["last"]
