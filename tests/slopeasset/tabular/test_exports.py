import csv
import io
import json

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from inspections.checklist import NOT_PRESENT
from inspections.models import Inspection
from inspections.tables import INSPECTIONS
from slopes.models import Route, Slope
from slopes.tables import SLOPES_EXPORT
from tests.records import WEAK, inspect, make_slope
from tests.slopeasset.tabular.helpers import counts

AWKWARD = ["=1+1", "'=kept", "+86 10", "@home", "-", 'two\r\nlines, "quoted"', "<r>x</r>", "_x000D_", "边坡"]
KINDS = ["csv", "xlsx", "geojson"]


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture
def register(north, announced):
    line = {"type": "LineString", "coordinates": [[110.1, 30.1], [110.2, 30.3]]}
    extra = {"height": "tall", "=sum": "=2", "list": [1, 2], "count": 3}
    make_slope("007", district=north, route=Route.objects.create(name="G1"), chainage_start=12300.5, side="left")
    make_slope("line", longitude=110.1, latitude=30.1, outline=line, extra=extra, original_text={"height": "约12"})
    make_slope("point", longitude=-110 / 7, latitude=0.1 + 0.2, free_swell=0.5, wall=False, retired=True, ru=1e-5)
    for number, text in enumerate(AWKWARD):
        make_slope(f"={number}", name=text, extra={"remark": text})
    make_slope("Total")


@pytest.mark.parametrize("kind", KINDS)
def test_slopes_import_again_unchanged(register, load, tmp_path, kind):
    run("export_slopes", path := tmp_path / f"slopes.{kind}")
    report = load(path)
    assert not report.changes and counts(report) == (0, 0, Slope.objects.count())


@pytest.mark.parametrize("kind", KINDS)
def test_inspections_import_again_unchanged_and_move_whole(announced, slope, load, tmp_path, kind):
    inspect(slope, ago=9, status="superseded")
    inspect(slope, ago=9, R4=60, R1=NOT_PRESENT, D1=None, S2=0.5, grade="D", notes="=1+1", weather="rain")
    inspect(slope, ago=9, status="submitted")
    run("export_inspections", path := tmp_path / f"inspections.{kind}")
    assert counts(load(path, INSPECTIONS)) == (0, 0, 2)

    kept = Inspection.objects.exclude(status="superseded").order_by("pk")
    fields = ("uuid", "date", "status", "grade", "notes", "weather", "extra", "answers")
    before = list(kept.values(*fields))
    Inspection.objects.all().delete()
    load(path, INSPECTIONS)
    assert list(kept.values(*fields)) == before


def test_text_stays_text_in_a_spreadsheet(register, tmp_path):
    run("export_slopes", tmp_path / "a.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert {"007", "=1+1", "<r>x</r>"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}

    run("export_slopes", tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_bytes().decode()
    assert text.startswith("\ufeffcode,") and "边坡" in text and ",-15.71" in text
    assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.startswith(("=", "+", "@"))]


def test_a_filtered_list_is_streamed_with_its_shapes(register):
    response = SLOPES_EXPORT.response(Slope.objects.filter(code__in=["007", "line", "point"]).order_by("pk"), "geojson")
    shapes = [feature["geometry"] for feature in json.loads(b"".join(response.streaming_content))["features"]]
    assert [shape and shape["type"] for shape in shapes] == [None, "LineString", "Point"]


def test_scores_come_worst_first_with_their_public_names(db):
    make_slope("firm")
    make_slope("weak", **WEAK)
    weak, firm = csv.DictReader(io.StringIO(run("export_scores", "-")))
    assert list(weak)[:3] == ["code", "fos", "seismic_fos"] and list(weak)[10:12] == ["reasons", "scored_at"]
    assert (weak["code"], weak["stability_state"], weak["needs_measures"]) == ("weak", "unstable", "true")
    assert (firm["needs_measures"], firm["seismic_fos"]) == ("false", "") and "below the required" in weak["reasons"]


def test_a_refused_export_leaves_the_earlier_file(announced, db, file):
    make_slope(outline={"type": "LineString", "coordinates": [[110.123456, 30.123456]] * 2000})
    with pytest.raises(CommandError, match="too long for a workbook"):
        run("export_slopes", path := file("earlier", "a.xlsx"))
    assert path.read_text() == "earlier"
    with pytest.raises(CommandError, match=".xlsx, .csv, .geojson"):
        run("export_slopes", "a.pdf")


def test_the_command_reports_counts_and_errors(announced, db, file):
    path = file("No.,H\nA,10\nB,tall\n")
    options = ("--map", "No.=code", "--map", "H=height:ft", "--set", "route=G1")
    with pytest.raises(CommandError, match="row 3, column “H”, value “tall”"):
        run("import_slopes", path, *options)
    assert run("import_slopes", path, *options, "--skip-bad") == "slopes: 1 new, 0 changed, 0 unchanged, 1 left out\n"
    assert list(Slope.objects.values_list("height", "route__name")) == [(3.048, "G1")]
    for arguments, cause in (
        ([path.parent / "none.csv"], "No such file"),
        ([path, "--map", "H=tallness"], "no column"),
    ):
        with pytest.raises(CommandError, match=cause):
            run("import_slopes", *arguments)
