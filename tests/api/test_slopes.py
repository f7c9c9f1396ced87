from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from slopeasset.common.models import AuditEntry
from slopes.models import Route, Slope
from slopes.signals import slopes_changed
from tests.api.conftest import api, codes
from tests.records import FIRM, WEAK, edit, make_slope, score_of

SLOPES, BULK = "/api/v1/slopes/", "/api/v1/bulk/slopes/"


@pytest.mark.parametrize(
    "code", ["K12+300.5", "G80/左/7", "cut 4 b", "a.json", "bulk", "50%?#", "007", "a//b/", "a\nb"]
)
def test_any_code_is_an_address(engineer, code):
    client = api(engineer)
    assert client.post(SLOPES, {"code": code, "district": "North"} | FIRM).status_code == 201
    assert client.patch(f"{SLOPES}{quote(code)}/", {"name": "x"}).json()["code"] == code
    for safe in ("/", ""):
        assert client.get(f"/api/v1/scores/{quote(code, safe=safe)}/").json()["code"] == code


def test_a_change_is_audited_and_re_scored(engineer, slope):
    assert api(engineer).patch(f"{SLOPES}N-1/", WEAK).status_code == 200
    assert score_of(slope).needs_measures
    entry = AuditEntry.objects.get(kind="slopes.slope", action="changed")
    assert (entry.user, entry.changes["cohesion"]) == (engineer, [25, 8])


def test_a_new_value_drops_the_text_that_the_old_one_was_read_from(engineer, slope):
    edit(slope, original_text={"height": "10-12", "cohesion": "25-30", "ru": "0-0.1"})
    api(engineer).patch(f"{SLOPES}N-1/", {"height": 14, "ru": 0.1})
    api(engineer).post(BULK, [{"code": "N-1", "cohesion": 20}])
    assert Slope.objects.get().original_text == {"ru": "0-0.1"}


def test_what_was_read_can_be_sent_back(engineer, slope):
    client = api(engineer)
    read = client.get(f"{SLOPES}N-1/").json()
    assert client.patch(f"{SLOPES}N-1/", read).json() == read
    assert client.post(BULK, [read]).json() == {"created": 0, "changed": 0, "unchanged": 1}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"hieght": 3}, "hieght"),
        ({"height": -1}, "height"),
        ({"height": "nan"}, "height"),
        ({"height": True}, "height"),
        ({"longitude": 108}, "non_field_errors"),
        ({"district": "South"}, "district"),
        ({"district": None}, "district"),
        ({"route": "No such road"}, "route"),
        ({"extra": [1]}, "extra"),
        ({"outline": {"type": "LineString", "coordinates": [[500_000, 2_500_000]]}}, "outline"),
    ],
)
def test_a_bad_value_is_refused_by_name_singly_and_in_bulk(engineer, slope, south, change, field):
    client, before = api(engineer), list(Slope.objects.values())
    single = client.patch(f"{SLOPES}N-1/", change)
    many = client.post(BULK, [{"code": "N-2", "district": "North"}, {"code": "N-1"} | change])
    assert (single.status_code, list(single.json())) == (400, [field])
    assert (many.status_code, many.json()) == (400, {"1": single.json()})
    assert list(Slope.objects.values()) == before


def test_a_bulk_write_keeps_what_it_leaves_out_and_re_scores_once(engineer, slope):
    heard = []
    slopes_changed.connect(listen := lambda slope_ids, **kwargs: heard.append(len(slope_ids)))
    rows = [{"code": "N-1", "cohesion": 0, "ru": 0.5}, {"code": "N-2", "district": "North"} | FIRM]
    answer = api(engineer).post(BULK, rows)
    slopes_changed.disconnect(listen)
    assert (answer.json(), heard) == ({"created": 1, "changed": 1, "unchanged": 0}, [2])
    assert Slope.objects.get(code="N-1").height == FIRM["height"]
    assert score_of(slope).needs_measures
    assert score_of(Slope.objects.get(code="N-2")).stability_state == "stable"
    logged = AuditEntry.objects.filter(user=engineer, kind="slopes.slope")
    assert logged.get(action="changed").changes == {"cohesion": [25, 0], "ru": [0.1, 0.5]}
    assert logged.get(action="created").label == "N-2"


def test_a_bulk_write_cannot_take_over_another_districts_slope(outsider, slope):
    answer = api(outsider).post(BULK, [{"code": "N-1", "district": "South"}])
    assert answer.status_code == 400
    assert Slope.objects.get().district.name == "North"


@pytest.mark.parametrize("rows", [[], {"code": "x"}, [{"code": "x", "district": "North"}] * 2, [{"code": "x"}] * 1001])
def test_an_empty_repeated_or_overlong_bulk_write_is_refused(engineer, rows):
    assert api(engineer).post(BULK, rows).status_code == 400
    assert not Slope.objects.exists()


def test_a_bulk_write_reads_no_more_for_more_rows(engineer, slope):
    client = api(engineer)
    client.get(SLOPES)

    def reads(count):
        with CaptureQueriesContext(connection) as queries:
            assert client.post(BULK, [{"code": f"{count}-{n}", "district": "North"} for n in range(count)]).data
        return sum(query["sql"].startswith("SELECT") for query in queries)

    assert reads(100) == reads(2)


def test_search_takes_words_of_code_name_and_route(viewer, north):
    make_slope("A-1", name="南友高速 cutting", district=north, route=Route.objects.create(name="G7211"))
    make_slope("A-2", name="100% fill", district=north)
    make_slope("A-3", name="cutting", district=north, retired=True)
    client = api(viewer)
    for words, found in {"a-": ["A-1", "A-2"], "g72 南友": ["A-1"], "%": ["A-2"], "cutting": ["A-1"]}.items():
        assert codes(client.get(SLOPES, {"search": words})) == found
    assert codes(client.get(SLOPES, {"retired": "true"})) == ["A-3"]


def test_the_nearest_come_first_page_after_page(inspector, north):
    for code, longitude, latitude in [("a", 10.1, 60), ("b", 10, 60.06), ("c", 10.001, 60), ("far", 11, 60)]:
        make_slope(code, district=north, longitude=longitude, latitude=latitude)
    make_slope("nowhere", district=north)
    client = api(inspector)
    first = client.get(SLOPES, {"near": "10,60", "page_size": 2})
    assert codes(first) + codes(client.get(first.data["next"])) == ["c", "a", "b"]
    # A tenth of a degree along the 60th parallel of WGS 84.
    assert first.data["results"][1]["distance"] == pytest.approx(5580, rel=0.005)
    assert codes(client.get(SLOPES, {"near": "10,60", "within": 100})) == ["c"]


def test_nearness_crosses_the_date_line(inspector, north):
    make_slope("Taveuni", district=north, longitude=-179.99, latitude=-16.8)
    assert codes(api(inspector).get(SLOPES, {"near": "179.99,-16.8"})) == ["Taveuni"]


def test_a_chainage_finds_the_slope_that_spans_it_then_its_neighbours(inspector, north):
    route = Route.objects.create(name="G80")
    for code, start, end in [("a", 900, None), ("b", 3000, 1000), ("c", None, 1600), ("d", None, None)]:
        make_slope(code, district=north, route=route, chainage_start=start, chainage_end=end)
    assert codes(api(inspector).get(SLOPES, {"route": "G80", "chainage": 1500})) == ["b", "c", "a"]


@pytest.mark.parametrize("query", ["near=22.8,108.3", "near=x", "near=nan,1", "chainage=5", "distrcit=North"])
def test_a_filter_that_cannot_be_followed_is_refused(viewer, query):
    answer = api(viewer).get(f"{SLOPES}?{query}")
    assert (answer.status_code, list(answer.json())) == (400, [query.split("=")[0]])


def test_only_an_engineer_records_an_assessment_and_it_re_scores(engineer, manager, slope):
    finding = {"slope": "N-1", "state": "unstable"}
    assert api(manager).post("/api/v1/assessments/", finding).status_code == 403
    assert api(engineer).post("/api/v1/assessments/", {"slope": "N-1"}).status_code == 400
    assert api(engineer).post("/api/v1/assessments/", finding).status_code == 201
    assert score_of(slope).stability_state == "unstable"
