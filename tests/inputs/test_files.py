"""Made-up files in the shapes of real ones, each held to its right result. A number names a file in files/."""

import os
import subprocess
import sys

import pytest
from django.core.management import CommandError

from monitoring.models import Alarm
from slopes.models import Slope
from tests.inputs.conftest import FILES, readings

RAIN, WATER, METER = "--instrument RG-1", "--instrument W-1", "--instrument D-1"
HOBO = (
    '"Plot Title: Cut 7"\n"#","Date Time, GMT-07:00","Temp, °F (LGR S/N: 1, SEN S/N: 1)","{}","Stopped (LGR S/N: 1)"\n'
)
HOBO_ROWS = "1,06/13/26 10:00:00 AM,60.1,0.00,\n2,06/13/26 10:20:07 AM,,{},\n3,06/13/26 11:00:00 AM,61.0,,\n"
HOBO_ROWS += "4,06/13/26 01:05:30 PM,,{},\n5,06/13/26 01:06:00 PM,,{},\n6,06/13/26 02:00:00 PM,,,Logged\n"
TOA5 = '"TOA5","Cut7","CR6"\n"TIMESTAMP","RECORD",{}\n"TS","RN",{}\n"","","Smp"\n"2026-06-01 00:00:00",0,{}\n'


def hourly(header, *values):
    return f'time,"{header}"\n' + "".join(f"2026-06-01 {hour:02}:00,{value}\n" for hour, value in enumerate(values))


def hobo(header, *totals):
    return HOBO.format(f"{header} (LGR S/N: 1, SEN S/N: 1)") + HOBO_ROWS.format(*totals)


# The file, its options, and then the one instrument's values, its readings by time, or the words of the refusal.
READINGS = [
    ("01", RAIN, [0, 12.5, 0, 64]),
    ("02", RAIN, [12.7, 50.8]),
    ("04", WATER, [3.048, 3.2004]),
    ("06", WATER, "depths to water.*--depth-from"),
    ("06", f"{WATER} --depth-from 20", [11.5, 18]),
    ("07", RAIN, {"06-01 11:00": 0.5, "06-01 12:00": 0.5}),
    ("08", WATER, [3.048, 3.2004]),
    ("08", f"{WATER} --map Level_Avg=value", [3.048, 3.2004]),
    ("08", RAIN, [0, 0.2]),
    ("08", METER, "--map.*Level_Avg"),
    ("09", WATER, [3.048, 3.2004]),
    ("10", RAIN, {"06-01 18:00": 2}),
    ("12", RAIN, "999.9.*--missing"),
    ("12", f"{RAIN} --missing 999.9", [0, 3.5]),
    ("14", METER, "-99.99.*--missing"),
    ("14", f"{METER} --missing -99.99 --missing -99", [1.2]),
    ("15", RAIN, {"06-13 10:00": 0.2, "06-13 10:15": 0.2, "06-13 11:40": 0.2}),
    ("17", RAIN, [0.2, 0.6, 0.2]),
    ("18", RAIN, "no header.*--columns"),
    ("18", f"{RAIN} --columns time,value", [1.5, 2.5, 3.5]),
    ("27", RAIN, "no header.*--columns"),
    ("27", f"{RAIN} --columns year,month,day,hour,minute,value", {"06-01 13:30": 0, "06-01 13:45": 0.02}),
    ("29", "", {"D-1": [0, 0.8, 1.9], "D-2": [0, 0.2, 0.4]}),
    ("30", "", {"06-13 10:00": 1.5, "06-13 11:00": 2.5}),
    ("30", RAIN, [1.5, 2.5]),
    ("31", RAIN, "-9.8.*--missing"),
    ("31", f"{RAIN} --missing -9.8 --missing -99", {"06-01 00:00": 0, "06-04 00:00": 0}),
    ("32", RAIN, {"06-13 13:12": 0.2}),
    ("34", RAIN, {"06-13 08:30": 0.2, "06-13 14:00": 0.3}),
    ("35", RAIN, [0.5, 12.5]),
    ("39", METER, {"D-1@0.5m": [3.1, 5.1], "D-1@1m": [2.8, 4.4]}),
    ("42", RAIN, [0.254, 0]),
    # Units
    (hourly("Rain (1/100 in)", 50), RAIN, [12.7]),
    (hourly("PRCP (tenths of mm)", 125), RAIN, [12.5]),
    (hourly("value (0.1 mm)", 125), RAIN, [12.5]),
    (hourly("Rain (10 mm)", 2), RAIN, [20]),
    (hourly("降水量0.1mm", 125), RAIN, [12.5]),
    (hourly("位移厘米", 2), METER, [20]),
    (hourly("rain_tenths_mm", 125), RAIN, "tenths.*--unit"),
    (hourly("Rain (mm*10)", 125), f"{RAIN} --skip-bad", "--unit"),
    (hourly("Rain (mm/10 min)", 2), RAIN, [2]),
    (hourly("Disp_Hz", 2), METER, "hz.*--unit"),
    (hourly("Rain_in_Tot", 2), RAIN, [50.8]),
    (hourly("Rain in the gauge", 2), RAIN, [2]),
    (hourly("CM-1", 2), METER, [2]),
    (hourly("CM_1", 2), METER, [2]),
    (hourly("Level_ft_2", 10), WATER, [3.048]),
    (hourly("Movement at 5 m", 2), METER, "--unit"),
    (hourly("Level (m below casing)", 2), f"{WATER} --depth-from 5", [3]),
    (hourly("Level_ft_Avg", 10), WATER, [3.048]),
    (hourly("Niederschlag [Zoll]", 2), RAIN, "zoll.*--unit"),
    (hourly("Niederschlag [Zoll]", 2), f"{RAIN} --unit in", [50.8]),
    (hourly("rain_mm_hr", 2), RAIN, "--unit"),
    (hourly("Pressure (kPa)", 98), WATER, "kpa.*--unit"),
    (hourly("Level", 10), f"{WATER} --map Level=value:ft", [3.048]),
    ("单位：cm\n测点编号,2026-05-01\nD-1,0.8\n", "", [8]),
    ("time,D-1 (0.01mm),W-1 (ft)\n2026-06-01,120,10\n", "", {"D-1": [1.2], "W-1": [3.048]}),
    # Columns
    (hourly("BattV", 12.9), RAIN, "--map"),
    (hourly("Rain", 2), WATER, "--map"),
    (hourly("DTW (ft)", 10), f"{WATER} --depth-from 5", [1.952]),
    (hourly("Depth (m)", 2), WATER, "--depth-from"),
    (hourly("Depth (m)", 2), f"{WATER} --depth-from none", [2]),
    ("date,本次位移(mm),累计位移(mm)\n2026-06-01,1,7\n", METER, [7]),
    ("time,D-1 (mm),D-1 (cm)\n2026-06-01,1,1\n", "", "Several columns.*--map"),
    # Zones and times
    ("Timestamp UTC+8,value\n2026-06-01 10:00,2\n", RAIN, {"06-01 02:00": 2}),
    ("日期,时间(北京时间),雨量\n2026-06-01,10:00,2\n", RAIN, {"06-01 02:00": 2}),
    ("time (America/Denver),value\n6/13/2026 10:00,2\n", RAIN, {"06-13 16:00": 2}),
    ("time,tz_cd,value\n2026-06-01 10:00,PDT,2\n", RAIN, {"06-01 17:00": 2}),
    ("Time zone: UTC+05:30\ntime,value\n2026-06-01 10:00,2\n", RAIN, {"06-01 04:30": 2}),
    ("time (CST),value\n2026-06-01 10:00,2\n", RAIN, "CST.*--zone"),
    ("time (CST),value\n2026-06-01 10:00,2\n", f"{RAIN} --zone Asia/Shanghai", {"06-01 02:00": 2}),
    ("time,value\n2026-06-01T10:00Z,2\n", f"{RAIN} --zone UTC+8", {"06-01 10:00": 2}),
    ("time,value\n2026-06-01 10:00,2\n", f"{RAIN} --zone Mars", "not a known time zone"),
    ("Tag;Uhr;Regen\n13.06.2026;08:30;1,5\n", f"{RAIN} --map Tag=time", {"06-13 08:30": 1.5}),
    ("2026,164,830,1.5\n", f"{RAIN} --columns year,doy,hhmm,value", {"06-13 08:30": 1.5}),
    ("year,month,day,minute,value\n2026,6,13,30,1\n", RAIN, "no hours.*--columns"),
    # Missing marks
    (hourly("value", -97, -99, -101), "--instrument D-2", [-97, -99, -101]),
    (hourly("value", 1, -99), "--instrument D-2 --missing none", [1, -99]),
    (hourly("value", 1, -7999, "ERR", 2), f"{METER} --missing ERR", [1, 2]),
    (hourly("value", 1, "ERR"), METER, "ERR.*--missing"),
    (hourly("Rain (in)", 0, 99.99), RAIN, "--missing"),
    # Running totals
    (hourly("Cumulative rain", 120, 121, 0.5, 2.5), RAIN, [1, 0.5, 2]),
    (hourly("RainCum", 120, 119.9, 120, -9999, 120.4), RAIN, [0, 0, 0.4]),
    (hourly("累计雨量", 120, 0, 120.5), RAIN, "--missing 0"),
    (hourly("累计雨量", 120, 100), RAIN, "falls here.*--rain"),
    (hourly("日累计雨量", 1, 2), RAIN, "--rain total or interval"),
    (hourly("Rain_24h", 1, 2), RAIN, "--rain total or interval"),
    (hourly("value", 120, 120.5, 121), RAIN, "--rain total or interval"),
    (hourly("value", 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6), RAIN, "--rain total or interval"),
    (hourly("value", 120, 120.5), f"{RAIN} --rain total", [0.5]),
    # Rows that share a time
    (hourly("value", 0, 0.4, 0.2) + "2026-06-01 02:00,0.2\n", RAIN, "--repeats add or drop"),
    (hourly("value", 0, 0.4, 0.2) + "2026-06-01 02:00,0.2\n", f"{RAIN} --repeats drop", [0, 0.4, 0.2]),
    (hourly("value", 0.2) + "2026-06-01 00:00,0.4\n", RAIN, "another value.*--repeats add"),
    (hourly("value", 0.2) + "2026-06-01 00:00,0.4\n", f"{RAIN} --repeats add", [0.6]),
    (hourly("value", 0.2, 0.2) + "2026-06-01 00:00,0.2\n2026-06-01 01:00,0.2\n", RAIN, [0.2, 0.2]),
    # Loggers and inclinometers
    (hobo("Event, mm", 0.2, 0.4, 0.6), RAIN, {"06-13 17:20": 0.2, "06-13 20:05": 0.2, "06-13 20:06": 0.2}),
    (hobo("Rain, in", 0.01, 0.02, 0.03), RAIN, [0.254] * 3),
    (hobo("Event, units", 1, 2, 3), RAIN, "units.*--unit"),
    (hobo("Event, units", 1, 2, 3), f"{RAIN} --unit 0.2mm", [0.2] * 3),
    ('#,Date-Time (PDT),"Water Level , ft",Host Connected\n1,06/13/2026 10:00:00,10,\n', WATER, {"06-13 17:00": 3.048}),
    (TOA5.format('"Disp(1)"', '""', '2\n"2026-06-01 01:00:00",1,"INF"'), METER, [2]),
    ("Depth (ft),2026-05-01,2026-06-01\n10,1,2\n20,3,4\n", METER, {"D-1@3.048m": [1, 2], "D-1@6.096m": [3, 4]}),
    ("date,0.5 m,1.0 m\n2026-05-01,1,2\n", METER, {"D-1@0.5m": [1], "D-1@1m": [2]}),
]


def name_of(case):
    return case[:40] if isinstance(case, str) else ""


@pytest.mark.any_database
@pytest.mark.parametrize(("content", "options", "right"), READINGS, ids=name_of)
def test_a_file_of_readings_gives_its_right_result(load, content, options, right):
    if isinstance(right, str):
        with pytest.raises(CommandError, match=right):
            load(content, options)
        assert not readings()
        return
    load(content, options)
    values = {code: list(by_time.values()) for code, by_time in readings().items()}
    assert right in ([values] if len(values) > 1 else [*readings().values(), *values.values()])
    assert not Alarm.objects.exists()


SLOPES = [
    ("19", "name height", [("石桥一号边坡", 12), ("河湾二号边坡", 8)]),
    ("22", "longitude latitude", [(-122.5, 45.5)]),
    ("code,Lat_S,Lon (°W)\nB-1,33.5,-70.5\n", "longitude latitude", [(-70.5, -33.5)]),
    ("25", "longitude", [(30.101,), (30.201,)]),
    ("36", "name", [("石桥边坡",)]),
    ("37", "code height", [("B-1", 14)]),
    ("38", "code longitude", [("B-1", 110.2), ("B-2", None)]),
    ("41", "name", [("Forêt",)]),
    ("43", "slope_angle unit_weight friction_angle", [(35, 19, 25), (40, 19, 25)]),
]


@pytest.mark.any_database
@pytest.mark.parametrize(("content", "names", "right"), SLOPES, ids=name_of)
def test_a_file_of_slopes_gives_its_right_result(run, content, names, right):
    run("import_slopes", content, "--set district=North")
    assert list(Slope.objects.order_by("code").values_list(*names.split())) == right


def test_an_ags_file_is_refused_by_name(run):
    with pytest.raises(CommandError, match="AGS files are not read"):
        run("import_slopes", "40")


def test_assess_reads_a_papers_header_and_names_one_that_it_does_not_know(run):
    assert float(run("assess", "21").splitlines()[1].split(",")[1]) == pytest.approx(1.02, abs=0.01)
    assert "not read: wetness" in run("assess", "γ,c,φ,β,H,wetness\n19,15,28,33,12,0.45\n")


def test_results_are_utf_8_whatever_standard_output_is():
    [path] = FILES.glob("44_*")
    command = [sys.executable, "manage.py", "assess", path]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert not printed.stdout.decode("utf-8").isascii()
