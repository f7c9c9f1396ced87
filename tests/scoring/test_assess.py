"""None of these tests has a database, so any query fails them."""

import csv
import io

import pytest
from django.core.management import CommandError, call_command


def assess(path, content, *options):
    path.write_text(content)
    call_command("assess", path, *options, stdout=(printed := io.StringIO()))
    return list(csv.DictReader(io.StringIO(printed.getvalue())))


def test_a_table_is_assessed_row_by_row(tmp_path):
    table = "unit_weight,cohesion,friction_angle,slope_angle,height,ru\n20,3,19.6,26.565,10,0\n20,,30,30,10,0\n"
    weak, unknown = assess(tmp_path / "slopes.csv", table, "--reliability")
    assert float(weak["fos"]) == pytest.approx(0.987, rel=0.01)
    assert (weak["code"], weak["stability_state"], weak["needs_measures"]) == ("row 2", "unstable", "true")
    assert 0.5 < float(weak["probability_fos_below_1"]) < 0.7
    assert (unknown["fos"], unknown["stability_state"], unknown["needs_assessment"]) == ("", "not_assessed", "true")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[{", "cannot be read as JSON"), ("[" * 100_000, "cannot be read"), ("{}", "list"), ('[{"code": "X"}]', "X: ")],
)
def test_bad_sections_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(CommandError, match=cause):
        assess(tmp_path / "sections.json", content)
