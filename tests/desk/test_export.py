"""An export of scores hides no doubt, and no slope."""

import csv
import io
import json

import openpyxl
import pytest
from django.core.management import call_command

from slopes.models import Failure, Route, Slope
from slopes.models.register import new_revision
from tests.api.conftest import api
from tests.desk.conftest import LIST, unscored_slope
from tests.records import edit, inspect, make_slope


@pytest.fixture
def register(north):
    place = {"route": Route.objects.create(name="G1"), "chainage_start": 1200, "chainage_end": 1300, "side": "left"}
    inspect(make_slope("partial", district=north, name="Long cutting", **place), R4=None)
    inspect(make_slope("stale", district=north))
    Failure.objects.create(slope=make_slope("failed", district=north))
    edit(make_slope("retired", district=north), retired=True)
    Slope.objects.filter(code="stale").update(revision=new_revision())
    unscored_slope("new", north)


def read(content, kind):
    if kind == "geojson":
        return [feature["properties"] for feature in json.loads(content)["features"]]
    if kind == "csv":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    headers, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    return [dict(zip(headers, row, strict=True)) for row in rows]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "geojson"])
def test_command_and_admin_mark_a_partial_grade_and_keep_an_unscored_slope(client, viewer, register, tmp_path, kind):
    call_command("export_scores", path := tmp_path / f"scores.{kind}", stderr=io.StringIO())
    client.force_login(viewer)
    download = client.post(LIST, {"action": f"export_{kind}", "select_across": 1}).getvalue()
    for content in (path.read_bytes(), download):
        grades = [(row["code"], row["health_grade"] or None) for row in read(content, kind)]
        assert grades == [("failed", None), ("partial", "A (partial)"), ("stale", "A"), ("new", None)]


def test_an_export_gives_priority_urgency_age_and_place(register):
    call_command("export_scores", "-", stdout=(out := io.StringIO()))
    failed, partial, stale, new = rows = read(out.getvalue().encode(), "csv")
    assert [row["priority"] for row in rows] == ["1", "2", "3", ""]
    assert [row["urgent"] for row in rows] == ["true", "false", "false", ""]
    assert [row["out_of_date"] for row in rows] == ["false", "false", "true", "true"]
    assert list(partial.items())[12:24] == [
        *{"priority": "2", "partial": "true", "urgent": "false", "likelihood": "2", "consequence": "5"}.items(),
        *{"name": "Long cutting", "district": "North", "route": "G1"}.items(),
        *{"chainage_start": "1200", "chainage_end": "1300", "side": "left", "out_of_date": "false"}.items(),
    ]
    assert list(partial)[24:30] == ["basis", "method", "storm_fos", "load_case", "screening", "ground_grade"]
    assert list(partial)[30:] == ["expected_failures", "expected_loss", "loss_assumed"]
    assert (new["needs_measures"], new["reasons"]) == ("", "This slope has not been scored yet.")


def test_the_api_words_a_partial_grade_as_partial(viewer, register):
    (score,) = api(viewer).get("/api/v1/scores/?partial=true&route=g1").data["results"]
    assert (score["health_grade"], score["health_grade_text"]) == ("A", "A – sound (partial)")
