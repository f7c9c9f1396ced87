"""Positions on an older datum."""

import json

import pyproj
import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from slopes.models import Slope
from tests.slopeasset.tabular.helpers import submit, upload, upload_of

pytestmark = pytest.mark.any_database
GRID = "code,easting,northing\nA,500000,3430000\n"
BEIJING, XIAN = "EPSG:2434", "EPSG:2382"  # both on the meridian 111° E


def position(row):
    return pytest.approx((row["longitude"], row["latitude"]), abs=2e-8)


def by_proj(ellipsoid, helmert):
    steps = f"inv proj=tmerc lon_0=111 x_0=500000 {ellipsoid}|proj=cart {ellipsoid}|proj=helmert {helmert}"
    pipeline = "proj=pipeline step " + f"{steps}|inv proj=cart ellps=WGS84".replace("|", " step ")
    return pyproj.Transformer.from_pipeline(pipeline).transform(500000, 3430000)


@pytest.mark.parametrize(("crs", "ellipsoid"), [(BEIJING, "ellps=krass"), (XIAN, "a=6378140 rf=298.257")])
def test_the_shift_is_asked_for_and_gives_what_proj_gives(read, crs, ellipsoid):
    with pytest.raises(ValidationError, match="--datum-shift"):
        read(GRID, crs=crs)
    assert position(read(GRID, crs=crs, datum_shift="-12，-113, -41")[0]) == by_proj(ellipsoid, "x=-12 y=-113 z=-41")
    for convention in ("position_vector", "coordinate_frame"):
        (row,) = read(GRID, crs=crs, datum_shift=f"15 -154 -82 0.3 -0.5 0.8 -0.4 {convention}")
        helmert = f"x=15 y=-154 z=-82 rx=0.3 ry=-0.5 rz=0.8 s=-0.4 convention={convention}"
        assert position(row) == by_proj(ellipsoid, helmert)


def test_nothing_is_asked_where_proj_knows_the_shift(read):
    for crs, place in (("EPSG:4214", (108, 38)), ("EPSG:4611", (114.1, 22.3)), ("EPSG:4490", (111, 31))):
        (row,) = read("code,lng,lat\nA,{},{}\n".format(*place), crs=crs)
        assert position(row) == pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*place)


def test_a_map_that_names_an_older_datum_itself_is_asked_about(read):
    point = {"type": "Point", "coordinates": [250000, 2700000]}
    taiwan = {"type": "Feature", "geometry": point, "crs": {"properties": {"name": "EPSG:3828"}}}
    with pytest.raises(ValidationError, match="TWD67.*datum shift"):
        read(json.dumps(taiwan))


@pytest.mark.parametrize(
    ("crs", "shift", "cause"),
    [
        (BEIJING, "1,2", "Write the datum shift"),
        (BEIJING, "1,2,nan", "Write the datum shift"),
        (BEIJING, "1,2,3,0,0,1,0", "position-vector"),
        ("GCJ-02", "1,2,3", "needs the coordinate system"),
    ],
)
def test_a_shift_that_cannot_be_used_is_refused(read, crs, shift, cause):
    with pytest.raises(ValidationError, match=cause):
        read(GRID, crs=crs, datum_shift=shift)


def test_the_page_api_and_command_take_the_shift_and_the_page_carries_it_over(office, api, file, announced):
    page = submit(office, upload(office, GRID), crs=BEIJING)
    assert "another origin" in page.text and "--datum-shift" not in page.text
    assert "No datum shift was applied" in submit(office, page, crs=BEIJING, datum_shift="none").text
    assert "Datum shift to WGS 84: none" in upload(office, GRID).context["carried"]
    given = {"table": "slopes", "file": upload_of(GRID), "crs": BEIJING, "datum_shift": "1,2,3"}
    assert api.post("/api/v1/imports/", given, format="multipart").status_code == 201
    assert position(Slope.objects.values().get()) == by_proj("ellps=krass", "x=1 y=2 z=3")
    call_command("import_slopes", file(GRID), f"--crs={BEIJING}", "--datum-shift=-12,-113,-41")
    assert position(Slope.objects.values().get()) == by_proj("ellps=krass", "x=-12 y=-113 z=-41")
