import csv
import io
import re

import pytest
from django.core.management import call_command
from django.utils import translation

from inspections.checklist import NOT_PRESENT
from inspections.models import Inspection
from inspections.tables import INSPECTIONS_EXPORT
from maintenance.admin.orders import EXPORT as ORDERS_EXPORT
from maintenance.models import WorkOrder
from scoring.tables import SCORES_EXPORT
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import Options
from slopes.models import Route, Slope
from slopes.tables import SLOPES_EXPORT
from tests.records import WEAK, inspect, make_slope

pytestmark = pytest.mark.any_database
IMPORTABLE = [(SLOPES_EXPORT, Slope), (INSPECTIONS_EXPORT, Inspection)]
HAN = re.compile("[一-鿿]")


@pytest.fixture
def records(north):
    place = {"route": Route.objects.create(name="G1"), "chainage_start": 12300, "chainage_end": 12420, "side": "left"}
    works = {"wall": True, "drains": False, "free_swell": 55, "kh": 0.1}
    slope = make_slope("N-1", district=north, longitude=108.3, latitude=22.8, **WEAK, **place, **works)
    inspect(slope, ago=9, R4=60, R1=NOT_PRESENT, D1=None, C1=70, C2=11, C3=28, grade="D", weather="rain", notes="渗水")


@pytest.mark.parametrize("export, model", [*IMPORTABLE, (SCORES_EXPORT, Slope), (ORDERS_EXPORT, WorkOrder)])
def test_each_header_is_chinese_and_its_own(db, export, model):
    with translation.override("zh-hans"):
        headers, _rows = export.listing(model.objects.all())
    assert [header for header in headers if not HAN.search(header) and header.lower() != "id"] == []
    assert len(set(headers)) == len(headers)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("export, model", IMPORTABLE)
def test_a_chinese_export_imports_again_unchanged_in_either_language(records, tmp_path, export, model, kind):
    with translation.override("zh-hans"), (path := tmp_path / f"export.{kind}").open("wb") as file:
        export.write(model.objects.all(), kind, file)
    for language in ("en", "zh-hans"):
        with translation.override(language):
            report = import_file(export.table, path, Options(), None)
        # A header that was not recognised would be kept as another column, which is a change.
        assert (report.errors, report.changes, report.new, report.unchanged) == ([], [], 0, 1)


def test_the_command_line_keeps_english_whatever_the_language_setting(records, settings):
    settings.LANGUAGE_CODE = "zh-hans"
    for command in ("export_slopes", "export_inspections", "export_scores"):
        with translation.override("zh-hans"):
            call_command(command, "-", stdout=(out := io.StringIO()), stderr=io.StringIO())
        headers, row = csv.reader(io.StringIO(out.getvalue()))
        assert "".join(headers).isascii()
    assert "R4 wall sliding" in row[headers.index("reasons")]
