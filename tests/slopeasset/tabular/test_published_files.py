"""Real agencies' files, against an independent reading of each."""

import csv
import json

import openpyxl
import pyproj
import pytest

from scoring.tables import CASES
from slopes.models import Failure, Slope
from slopes.tables import FAILURES
from tests.records import make_slope
from tests.slopeasset.tabular.helpers import counts


def rows_of(path, encoding="utf-8"):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def test_the_cases_import_as_slopes_and_as_cases(load, shared_data):
    path = shared_data / "cases.csv"
    assert counts(load(path)) == counts(load(path, CASES)) == (366, 0, 0)
    for row, slope in zip(rows_of(path), Slope.objects.order_by("pk"), strict=True):
        assert (slope.cohesion, slope.extra["family"]) == (float(row["cohesion"]), row["family"])


def test_the_highway_ledger_needs_only_its_coordinate_system(load, shared_data):
    path = shared_data / "files/g209-ledger-gbk.csv"
    assert "--crs" in load(path).errors[0].message
    assert counts(load(path, crs="EPSG:4546")) == (13, 0, 0) and counts(load(path, crs="EPSG:4546")) == (0, 0, 13)
    to_grid = pyproj.Transformer.from_crs(4326, 4546, always_xy=True).transform
    for row, slope in zip(rows_of(path, "gbk"), Slope.objects.order_by("pk"), strict=True):
        assert (slope.chainage.replace("–", "-"), slope.material) == (row["起止桩号"], "rock")
        assert slope.side == {"左侧": "left", "右侧": "right"}[row["位置"]]
        assert slope.slope_angle == (float(row["坡度"][-3:-1]) if row["坡度"] else None)
        assert slope.height == (float(row["坡高(m)"][-2:]) if row["坡高(m)"] else None)
        grid = float(row["起点X"]), float(row["起点Y"])
        assert to_grid(slope.longitude, slope.latitude) == pytest.approx(grid, abs=0.01)


def test_the_korean_registers_need_only_a_mapping(load, shared_data):
    path = shared_data / "files/korea-register-cp949.csv"
    load(path, mapping={"관리번호": "code", "급경사지명": "name"})
    expected = {row["관리번호"]: row["급경사지명"].strip() for row in rows_of(path, "cp949")}
    assert dict(Slope.objects.values_list("code", "name")) == expected

    load(path := shared_data / "files/changwon-register.csv", mapping={"gid": "code"})
    for row in rows_of(path, "utf-8-sig"):
        slope = Slope.objects.get(code=row["gid"])
        assert (slope.height, slope.latitude) == (float(row["slope_height"]), float(row["lat"]))
        assert slope.slope_angle == (float(row["slope_angle"]) if row["slope_angle"] else None)


def test_the_taipei_lines_keep_their_shape(load, shared_data):
    load(path := shared_data / "files/taipei-lines.geojson")
    for feature, slope in zip(json.loads(path.read_bytes())["features"], Slope.objects.order_by("pk"), strict=True):
        assert slope.outline["coordinates"] == [point[:2] for point in feature["geometry"]["coordinates"]]
        assert slope.extra == feature["properties"]


def test_each_guangdong_failure_is_stored_or_listed(load, shared_data):
    path = shared_data / "files/guangdong-failures.xlsx"
    rows = list(openpyxl.load_workbook(path, read_only=True).active.values)[1:]
    place = next(row[:2] for row in rows if isinstance(row[0], str))
    make_slope(latitude=float(place[0]), longitude=float(place[1]))
    report = load(path, FAILURES, within=1)
    assert report.stored and report.new + report.left_out_count == len(rows)
    assert set(Failure.objects.exclude(slope=None).values_list("date", flat=True)) == {
        row[2].date() for row in rows if row[:2] == place
    }
    assert counts(load(path, FAILURES, within=1)) == (0, 0, report.new)
