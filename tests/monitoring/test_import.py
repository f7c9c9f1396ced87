from datetime import datetime, timedelta
from io import StringIO

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from monitoring.models import Downpour, Instrument, RainTrigger, Reading, Storm
from monitoring.services.series import moment, read_series
from monitoring.tables import INSTRUMENTS, READINGS
from slopeasset.notices.models import Notice
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from tests.monitoring.records import make_instrument, send, stored_values
from tests.records import edit, open_causes


@pytest.fixture(autouse=True)
def local_zone(settings):
    settings.TIME_ZONE = "Asia/Hong_Kong"


@pytest.fixture
def load(tmp_path, db):
    def run(table, content, *options):
        path, output = content, StringIO()
        if isinstance(content, str):
            (path := tmp_path / "table.csv").write_text(content)
        call_command(f"import_{table}", str(path), *options, stdout=output, stderr=StringIO())
        return output.getvalue().strip()

    return run


def utc_times(instrument):
    return [f"{moment(time):%Y-%m-%d %H:%M}" for time in read_series(instrument.pk).times]


def test_instruments_import_and_again_changes_nothing(load, slope):
    text = "code,kind,slope,longitude,latitude,warning,alarm\nRG,rain,,110,30,,\nW,水位计,N-1,,,3,5\n"
    assert load("instruments", text, "--dry-run").startswith("instruments: 2 new") and not Instrument.objects.exists()
    load("instruments", text)
    assert load("instruments", text) == "instruments: 0 new, 0 changed, 2 unchanged"
    assert Instrument.objects.values_list("kind", "slope", "alarm").get(code="W") == ("water_level", slope.pk, 5)


def test_an_imported_level_is_checked_against_the_last_reading(load, meter, slope):
    send(meter, [15])
    load("instruments", "code,kind,alarm\nD-1,displacement,12\n")
    assert open_causes(slope) == {"alarm"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("X,crack,,,", "Name the slope"),
        ("X,crack,N-9,,", "No slope has this code"),
        ("X,crack,N-1,5,2", "cannot be lower"),
        ("X,crack,N-1,,-2", "above 0"),
        ("X,tilt,N-1,,", "Write one of"),
        ("D-1,crack,N-1,,", "cannot change its kind"),
    ],
)
def test_a_bad_instrument_is_refused_with_its_cause(load, meter, row, message):
    send(meter, [1])
    with pytest.raises(CommandError, match=message):
        load("instruments", f"code,kind,slope,warning,alarm\n{row}\n")


def test_another_district_can_load_neither_settings_nor_readings(tmp_path, meter, gauge, outsider):
    for table, text in [
        (INSTRUMENTS, "code,kind,alarm\nD-1,displacement,900\nRG-1,rain,900\n"),
        (READINGS, "instrument,time,value\nD-1,2025-05-01,1\nRG-1,2025-05-01,1\n"),
    ]:
        (path := tmp_path / "table.csv").write_text(text)
        assert import_file(table, path, user=outsider).error_count == 2


@pytest.mark.parametrize(
    "text",
    [
        "instrument,time,value\nD-1,2025-05-14 08:00,2.5\nD-1,2025-05-13 08:00,1.5\n",
        "instrument,time,value\nD-1,2025-05-13T00:00:00Z,1.5\nD-1,2025-05-14T00:00:00Z,2.5\n",
        "instrument,time,value\nD-1,2025-05-13T02:00+02:00,1.5\nD-1,2025-05-14T01:00+01:00,2.5\n",
        "instrument,time (UTC),value\nD-1,2025-05-13 00:00,1.5\nD-1,2025-05-14 00:00,2.5\n",
        "instrument,time,value\nD-1,1747094400,1.5\nD-1,1747180800,2.5\n",
        "instrument;time;value\nD-1;13.05.2025 8:00;1,5\nD-1;14.05.2025 8:00;2,5\n",
        "instrument,time,value,unit\nD-1,2025-05-13 08:00,0.15,cm\nD-1,2025-05-14 08:00,0.0025,m\n",
        "测点编号,监测时间,累计位移(cm)\nD-1,2025/5/13 8:00,0.15\nD-1,2025/5/14 8:00,0.25\n",
        "Date,Time,d-1 (cm),Remarks\n5/13/2025,8:00 AM,0.15,dry\n5/14/2025,8:00 AM,0.25,\n",
        "year,month,day,hour,D-1\n2025,5,13,8,1.5\n2025,5,14,8,2.5\n2025,2,30,8,***\n",
    ],
)
def test_the_same_readings_in_any_layout_give_the_same_result(load, meter, text):
    load("readings", text)
    assert utc_times(meter) == ["2025-05-13 00:00", "2025-05-14 00:00"] and stored_values(meter) == [1.5, 2.5]


@pytest.mark.parametrize("mark", ["", "***", "NAN", "-9999", "n/a", "缺测", "M"])
def test_a_missing_value_is_never_zero(load, gauge, meter, mark):
    summary = load("readings", f"time,RG-1,D-1\n2025-05-01,Trace,{mark}\n2025-05-02,{mark},3\n")
    assert summary == "readings: 2 new, 0 changed, 0 unchanged, 2 left out"
    assert (stored_values(gauge), stored_values(meter)) == ([0], [3])


@pytest.mark.parametrize("form", ["2025-10-26 {}", "26/10/2025 {}", "26 Oct 2025 {}:00.0"])
def test_the_hour_that_comes_twice_lands_twice(load, gauge, settings, form):
    settings.TIME_ZONE = "Europe/Rome"
    rows = "".join(f"{form.format(clock)},1\n" for clock in ["01:30", "02:30", "02:30", "03:30"])
    load("readings", f"time,rain\n{rows}", "--instrument", "RG-1")
    assert [time[11:] for time in utc_times(gauge)] == ["23:30", "00:30", "01:30", "02:30"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("D-9,2025-05-02,1", "row 3.*no instrument “D-9”"),
        ("D-1,2025-02-30,1", "row 3.*not a date"),
        ("D-1,,1", "row 3.*must be given"),
        ("D-1,2525-05-02,1", "row 3.*in the future"),
        ("D-1,2025-05-02,inf", "row 3.*not a number"),
        ("D-1,2025-05-02,Trace", "row 3.*Only rain"),
        ("D-1,2025-05-01,2", "row 3.*another value"),
        ("RG-1,2025-05-02,-1", "row 3.*from 0 to"),
        ("D-1,01/02/2025,1", "date order"),
    ],
)
def test_a_bad_reading_stops_the_file_and_names_its_row(load, meter, gauge, row, message):
    with pytest.raises(CommandError, match=message):
        load("readings", f"instrument,time,value\nD-1,2025-05-01,1\n{row}\n")
    assert not Reading.objects.exists()


def test_a_wide_column_of_no_instrument_is_refused_unless_left_out(load, meter):
    text = "time,D-1,battery\n2025-05-01,1,12.6\n"
    with pytest.raises(CommandError, match="battery"):
        load("readings", text)
    assert load("readings", text, "--map", "battery=").startswith("readings: 1 new")


def test_a_dry_run_counts_and_raises_no_alarm(load, meter, slope):
    text = f"instrument,time,value\nD-1,{timezone.now().isoformat()},99\n"
    assert load("readings", text, "--dry-run").startswith("readings: 1 new") and not open_causes(slope)
    load("readings", text)
    assert open_causes(slope) == {"alarm"}


def test_a_retired_instrument_takes_no_readings(load, meter):
    edit(meter, retired=True)
    with pytest.raises(CommandError, match="retired"):
        load("readings", "instrument,time,value\nD-1,2025-05-01,1\n")


def test_hong_kong_trigger_days_equal_a_count_by_pandas(load, gauge, shared_data):
    path = shared_data / "files" / "hong-kong-daily-rain.csv"
    RainTrigger.objects.exclude(starter__in=["rain_day", "rain_day_extreme"]).update(retired=True)
    load("readings", path, "--instrument", "RG-1")
    table = pd.read_csv(path, skiprows=3, names=["year", "month", "day", "rain", "complete"], dtype=str)
    rain = pd.to_numeric(table.rain.replace("Trace", "0"), errors="coerce")
    expected = {datetime(*map(int, row[:3])).date() for row in table[rain >= 50].to_numpy()}

    def days(downpour):
        first, last = timezone.localdate(downpour.started_at), timezone.localdate(downpour.ended_at)
        return {first + timedelta(days=count) for count in range((last - first).days + 1)}

    assert Reading.objects.count() == rain.count()
    assert set().union(*map(days, Downpour.objects.all())) == expected and len(expected) > 1000
    spell = (rain < 50).cumsum()
    assert Downpour.objects.filter(level=3).count() == spell[rain >= 100].nunique()
    assert not Storm.objects.exists() and not Notice.objects.exists()


def test_lamosano_imports_and_its_eleven_day_rain_supports_no_trigger(load, slope, shared_data):
    path = shared_data / "files" / "lamosano-displacement.csv"
    point, rain = make_instrument("p5", "displacement", slope=slope), make_instrument("rain", "rain", slope=slope)
    load("readings", path)
    table = pd.read_csv(path)
    assert stored_values(point) == pytest.approx(table.p5) and stored_values(rain) == pytest.approx(table.rain)
    assert table.rain.max() > 100 and not Downpour.objects.exists() and not open_causes(slope)


def test_a_gauge_on_no_slope_takes_its_district_from_the_file(load, slope, south, manager, tmp_path):
    def districts():
        return dict(Instrument.objects.values_list("code", "district__name"))

    load("instruments", "code,kind,slope,district\nA,rain,,South\nB,rain,,\nC,crack,N-1,Elsewhere\n")
    assert districts() == {"A": "South", "B": None, "C": None}
    assert "1 changed, 1 unchanged" in load("instruments", "code,kind,district\nA,rain,\nB,rain,North\n")
    call_command("undo_import", Import.objects.latest("pk").pk, "--yes", stdout=StringIO())
    (path := tmp_path / "own.csv").write_text("code,kind,district\nD,rain,South\nE,rain,\n")
    report = import_file(INSTRUMENTS, path, Options(skip_bad=True), manager)
    assert [(problem.row, problem.column) for problem in report.errors] == [(2, "district")]
    assert districts() == {"A": "South", "B": None, "C": None, "E": "North"}


def test_a_unit_in_a_readings_cell_is_not_taken_for_a_missing_mark(load, slope):
    load("instruments", "code,kind,slope\nD-1,crack,N-1\n")
    with pytest.raises(CommandError, match="Put its unit, “cm”, in the header") as refusal:
        load("readings", "instrument,time,value\nD-1,2025-05-13 08:00,1.5 cm\n")
    assert "missing" not in str(refusal.value)
