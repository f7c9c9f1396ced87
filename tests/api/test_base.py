"""Paging, limits and refusals, which every resource shares."""

import pytest
import time_machine
from django.utils import timezone

from scoring.models import Score
from tests.api.conftest import api, codes

SLOPES = "/api/v1/slopes/"


def test_paging_gives_each_row_once_when_over_a_thousand_tie(administrator):
    client = api(administrator)
    for batch in "ab":
        client.post(
            "/api/v1/bulk/slopes/", [{"code": f"{batch}{n}", "longitude": 1, "latitude": 1} for n in range(600)]
        )
    seen, url = [], f"{SLOPES}?near=1,1&page_size=550"
    while url:
        seen += codes(page := client.get(url))
        url = page.data["next"]
    assert len(seen) == len(set(seen)) == 1200


def test_paging_follows_the_risk_order(administrator):
    client = api(administrator)
    client.post("/api/v1/bulk/slopes/", [{"code": f"s{n}", "consequence": n % 3 + 1} for n in range(12)])
    seen, url = [], "/api/v1/scores/?page_size=5"
    while url:
        seen += codes(page := client.get(url))
        url = page.data["next"]
    assert seen == list(Score.objects.values_list("code", flat=True))
    assert len(seen) == 12


@pytest.mark.parametrize("query", ["cursor=abc", "page_size=0", "page_size=1001"])
def test_a_bad_page_is_refused(viewer, query):
    assert api(viewer).get(f"{SLOPES}?{query}").status_code == 400


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        pytest.param(b"[" * 100_000, 400, "not JSON", id="endless nesting"),
        pytest.param(b'{"extra":' + b"[" * 25 + b"]" * 25 + b"}", 400, "nested", id="deep"),
        pytest.param(b'{"extra": {"a\\u0000": 1}}', 400, "NUL", id="NUL"),
        pytest.param(b'{"name": "\\ud800"}', 400, "not JSON", id="half a character"),
        pytest.param(b'{"height": NaN}', 400, "not JSON", id="NaN"),
        pytest.param('{"name": "边坡"}'.encode("gbk"), 400, "UTF-8", id="GBK"),
        pytest.param(b" " * (11 * 2**20), 413, "10 MB", id="large"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(engineer, body, status, words):
    answer = api(engineer).post(SLOPES, body, content_type="application/json")
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_json_saved_with_a_byte_order_mark_is_read(engineer):
    body = '{"code": "边坡", "district": "North"}'.encode("utf-8-sig")
    assert api(engineer).post(SLOPES, body, content_type="application/json").status_code == 201


def test_a_flood_from_one_token_stops_only_that_token_for_a_minute(viewer, settings):
    settings.API_REQUESTS_PER_MINUTE = 2
    client = api(viewer)
    with time_machine.travel(timezone.now().replace(second=45, microsecond=0), tick=False) as clock:
        assert [client.get(SLOPES).status_code for _ in range(3)] == [200, 200, 429]
        assert client.get(SLOPES)["Retry-After"] == "15"
        assert api(viewer).get(SLOPES).status_code == 200
        clock.shift(15)
        assert client.get(SLOPES).status_code == 200


def test_a_mistyped_address_is_answered_in_json(viewer):
    answer = api(viewer).get("/api/v1/slops/")
    assert (answer.status_code, list(answer.json())) == (404, ["detail"])


def test_a_post_without_the_last_slash_is_not_redirected_into_a_get(engineer):
    answer = api(engineer).post("/api/v1/slopes", {"code": "x", "district": "North"})
    assert answer.status_code == 404
    assert "slash" in answer.json()["detail"]
