"""Likely duplicates and typed chainage, by import, form and API."""

import pytest
from django.urls import reverse

from inspections.tables import INSPECTIONS
from slopes.models import District, Route, Slope
from tests.records import make_slope
from tests.slopeasset.tabular.helpers import counts, places

pytestmark = pytest.mark.usefixtures("announced")


@pytest.mark.parametrize(("stored", "given"), [("S001", "s001"), ("S001", "S 001"), ("Ｓ００１", "S001")])
def test_a_code_that_differs_only_in_spelling_is_not_stored_unless_allowed(load, stored, given):
    make_slope(stored)
    report = load(f"code\n{given}\n")
    assert not report.stored and f"Slope {stored} is already stored" in report.errors[0].message
    report = load(f"code\n{given}\n", allow_duplicates=True)
    assert report.stored and stored in report.warnings[0]


def test_two_spellings_of_a_code_in_one_file_are_doubted(load):
    assert places(load("code\nS001\nB\ns001\n")) == [(4, "code", "s001")]


def test_a_twin_in_another_district_is_not_named(load, manager, south):
    make_slope("SECRET-1", district=south)
    assert "SECRET" not in load("code\nsecret-1\n", user=manager).errors[0].message


def test_another_spelling_of_a_district_or_route_is_read_as_it_and_reported(load, north):
    report = load("code,district,route\nA,north,G72\nB,North,g 72\n")
    assert (District.objects.count(), Route.objects.get().name, len(report.warnings)) == (1, "G72", 2)


def test_an_inspection_under_another_spelling_is_told_the_code(load, slope):
    assert "Did you mean N-1?" in load("slope,date,D1\nn-1,2026-05-01,1\n", INSPECTIONS).errors[0].message


@pytest.mark.parametrize(
    ("first", "second", "is_doubted"),
    [
        ("route,chainage\nG1,K1+200\n", "chainage\nK1+200\n", True),
        ("code,route,chainage\nA,G1,K1+200\n", "route,chainage\nG1,K1+200\n", True),
        ("route,chainage\nG1,K1+200\n", "code,route,chainage\nA,G1,K1+200\n", True),
        ("code,lon,lat\nA,110.5,30.5\n", "lon,lat\n110.50002,30.5\n", True),
        ("code,lon,lat\nA,110.5,30.5\n", "code,lon,lat\nB,110.5,30.5\n", False),
        ("route,chainage\nG1,K1+200\n", "route,chainage\nG2,K1+200\n", False),
        ("route,chainage\nG1,K1+200L\n", "route,chainage\nG1,K1+200R\n", False),
        ("route,chainage\nG1,ZK1+200\n", "route,chainage\nG1,YK1+200\n", False),
    ],
)
def test_an_invented_code_where_a_stored_slope_lies_is_doubted(load, first, second, is_doubted):
    assert counts(load(first)) == (1, 0, 0)
    assert load(second).duplicate_count == is_doubted


def test_the_api_asks_before_it_stores_a_likely_duplicate(api, slope):
    row = {"code": "n-1", "district": "North"}
    for url, body in (("/api/v1/slopes/", row), ("/api/v1/bulk/slopes/", [row])):
        answer = api.post(url, body, format="json")
        assert answer.status_code == 400 and "N-1 is already stored" in answer.text
    assert api.post("/api/v1/slopes/", row | {"allow_duplicate": True}, format="json").status_code == 201


def test_a_slope_may_change_the_case_of_its_own_code_but_not_take_anothers(api, slope, north):
    make_slope("N-2", district=north)
    assert api.patch("/api/v1/slopes/N-1/", {"code": "n-2"}, format="json").status_code == 400
    assert api.patch("/api/v1/slopes/N-1/", {"code": "n-1"}, format="json").status_code == 200


def test_the_form_asks_before_it_stores_a_likely_duplicate(office, slope, north):
    url, typed = reverse("admin:slopes_slope_add"), {"code": "n-1", "district": north.pk}
    page = office.post(url, typed)
    assert "N-1 is already stored" in page.text and Slope.objects.count() == 1
    assert office.post(url, typed | {"allow_duplicate": "on"}).status_code == 302


@pytest.mark.parametrize(("kind", "name"), [("district", "north"), ("route", "ｇ 72")])
def test_a_district_or_route_is_not_added_twice(office, api, kind, name):
    Route.objects.create(name="G72")
    assert "differs only in case" in office.post(reverse(f"admin:slopes_{kind}_add"), {"name": name}).text
    assert "differs only in case" in api.post(f"/api/v1/{kind}s/", {"name": name}, format="json").text


def test_the_api_finds_a_code_and_a_route_in_any_case(api, north):
    make_slope("N-1", district=north, route=Route.objects.create(name="G72"), chainage_start=2410330)
    for query in ({"code": "n-1"}, {"district": "north"}, {"route": "g72", "chainage": "K2410+300", "within": 50}):
        assert len(api.get("/api/v1/slopes/", query).data["results"]) == 1


def test_the_form_shows_and_takes_chainage_as_it_is_written(office, north):
    typed = {"code": "A", "district": north.pk, "chainage_start": "K2410+330", "chainage_end": "2410400.25"}
    office.post(reverse("admin:slopes_slope_add"), typed)
    slope = Slope.objects.get()
    assert (slope.chainage_start, slope.chainage_end) == (2410330, 2410400.25)
    page = office.get(reverse("admin:slopes_slope_change", args=[slope.pk]))
    assert 'value="K2410+330"' in page.text and 'value="K2410+400.25"' in page.text


@pytest.mark.parametrize("given", ["K2410+330", "k2410 + 330", "2410330", 2410330])
def test_the_api_takes_chainage_as_written_or_in_metres(api, slope, given):
    answer = api.patch("/api/v1/slopes/N-1/", {"chainage_start": given}, format="json")
    assert answer.data["chainage_start"] == 2410330


@pytest.mark.parametrize("given", ["K1+200-K1+300", "ZK1+200", "K1+200L", "12+30", "1,234", "far", "", -1, 3e7, True])
def test_the_api_refuses_what_is_not_one_chainage(api, slope, given):
    answer = api.patch("/api/v1/slopes/N-1/", {"chainage_start": given}, format="json")
    assert (answer.status_code, list(answer.data)) == (400, ["chainage_start"])
