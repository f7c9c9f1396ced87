"""The map layers, as GDAL reads them. The walk of every address checks that none tells of another district."""

import json
import subprocess
import sys
from base64 import b64encode

import pytest
from rest_framework.test import APIClient

from monitoring.models import Instrument
from scoring.choices import Tier
from scoring.models import Score
from slopeasset.accounts.models import Token
from slopes.models import CustomField, Failure
from tests.api.conftest import api
from tests.records import WEAK, days_ago, make_slope

LAYERS = "/api/v1/features/collections/"
# In a process of its own, since pyogrio holds the interpreter while it waits for the server. A page has one feature.
GDAL = """
import json, sys
from pyogrio import raw, read_info

source, options = sys.argv[1], {"USERPWD": f"gis:{sys.argv[2]}", "PAGE_SIZE": "1", "INITIAL_REQUEST_PAGE_SIZE": "1"}

def columns(layer, bbox=None):
    about, _ids, _shapes, found = raw.read(source, layer=layer, bbox=bbox, **options)
    return {name: column.tolist() for name, column in zip(about["fields"], found)}

box, bounds = (108, 22, 108.5, 22.5), read_info(source, layer="slopes", **options)["total_bounds"]
layers = [columns("slopes"), columns("slopes", box), columns("failures", box), columns("instruments")]
print(json.dumps([*layers, bounds], default=str))
"""


@pytest.fixture
def network(north, south):
    for name, kind in {"depth": "number", "risk": "text"}.items():
        CustomField.objects.create(label=name, name=name, header=name, type=kind)
    unplaced = make_slope("N-0", district=north, cohesion=None)
    weak = make_slope(
        "N-1", district=north, longitude=108.1, latitude=22.1, extra={"depth": "2.5", "risk": "高"}, **WEAK
    )
    make_slope("N-2", district=north, longitude=179.5, latitude=22.9)
    make_slope("N-3", district=north, longitude=108.1, latitude=22.1, retired=True)
    theirs = make_slope("S-1", district=south, longitude=108.2, latitude=22.2)
    for slope, days in ((weak, 1), (weak, 400), (theirs, 1)):
        Failure.objects.create(slope=slope, date=days_ago(days), cost=1200)
    Instrument.objects.create(code="meter", kind="displacement", slope=weak)
    Instrument.objects.create(code="gauge", kind="rain", slope=theirs)
    Score.objects.filter(slope=unplaced).delete()


def values(user, layer, name, **query):
    features = api(user).get(f"{LAYERS}{layer}/items", query).json()["features"]
    return [feature["properties"][name] for feature in features]


def test_gdal_reads_each_layer_with_a_token_as_its_password(live_server, viewer, network):
    source, secret = f"OAPIF:{live_server.url}/api/v1/features/", Token.issue(viewer, scope="map")[1]
    printed = subprocess.run(
        [sys.executable, "-c", GDAL, source, secret], stdout=subprocess.PIPE, check=True, timeout=60
    )
    slopes, boxed, failures, instruments, bounds = json.loads(printed.stdout)
    score = Score.objects.get(code="N-1")
    assert (slopes["code"], slopes["list"][:2]) == (["N-0", "N-1", "N-2"], ["not_scored", "urgent"])
    assert (slopes["depth"][1], slopes["custom__risk"][1], slopes["risk"][1]) == (2.5, "高", score.risk)
    assert slopes["fos"][1] == score.fos, "a number, though the first page had none"
    assert (boxed["code"], bounds) == (["N-1"], [108.1, 22.1, 179.5, 22.9])
    assert failures["cost"] == [1200, 1200], "placed by their slope"
    assert instruments["slope"] == ["N-1", None]


def test_an_old_score_is_never_coloured_as_the_rest(viewer, network):
    Score.objects.filter(code="N-2").update(tier=Tier.REST)
    assert values(viewer, "slopes", "list") == ["not_scored", "urgent", "rest"]
    Score.objects.update(slope_revision=0)
    assert values(viewer, "slopes", "list") == ["not_scored", "urgent", "out_of_date"]


def test_filters_follow_the_standard(viewer, network):
    assert values(viewer, "slopes", "code", bbox="179,22,-179,23") == ["N-0", "N-2"]
    assert values(viewer, "slopes", "code", bbox="108,22,0,109,23,9", limit=10**9, datetime="2001-01-01") == [
        "N-0",
        "N-1",
    ]
    assert values(viewer, "failures", "date", datetime=f"{days_ago(30)}T00:00:00Z/..") == [str(days_ago(1))]
    for layer in ("slopes", "failures"):
        for query in (
            "bbox=1,2,3",
            "bbox=0,9,1,8",
            "bbox=nan,0,1,1",
            "limit=0",
            "datetime=soon",
            "colour=red",
            "after=x",
        ):
            assert api(viewer).get(f"{LAYERS}{layer}/items?{query}").status_code == 400, query
        for key in ("x", "9" * 30):
            assert api(viewer).get(f"{LAYERS}{layer}/items/{key}").status_code == 404


def test_a_gauge_of_another_district_does_not_give_away_where_its_slope_is(viewer, network):
    meter, gauge = api(viewer).get(f"{LAYERS}instruments/items").json()["features"]
    assert (meter["geometry"]["coordinates"], gauge["geometry"], gauge["properties"]["district"]) == (
        [108.1, 22.1],
        None,
        None,
    )


def test_a_map_token_reads_nothing_else_and_no_password_will_do(engineer):
    client, secret = APIClient(), Token.issue(engineer, scope="map")[1]
    assert client.get("/api/v1/features").headers["WWW-Authenticate"].startswith("Basic")
    for credentials in (b64encode(b"engineer:a test password").decode(), "é", "abc"):
        assert client.get("/api/v1/features/", HTTP_AUTHORIZATION=f"Basic {credentials}").status_code == 401
    client.credentials(HTTP_AUTHORIZATION=f"Token {secret}")
    assert [client.get(f"/api/v1/{path}/").status_code for path in ("features", "slopes", "me")] == [200, 403, 403]
