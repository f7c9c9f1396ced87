import csv
from datetime import datetime
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from monitoring.engine.simulation import creep_to_failure, with_noise
from monitoring.models import Alarm, Instrument
from monitoring.services.replay import replay_stored
from tests.conftest import sign_in
from tests.monitoring.records import hours_ago, make_instrument, send, send_at, state_of


def replayed(path, *options):
    """No test that calls this asks for the database, so a query would fail it."""
    out = StringIO()
    call_command("replay_readings", path, *options, stdout=out, stderr=StringIO())
    rows = csv.DictReader(out.getvalue().splitlines())
    assert rows.fieldnames == ["time", "level", "earliest", "latest"]
    return list(rows)


def written(tmp_path, text):
    (tmp_path / "series.csv").write_text(text)
    return tmp_path / "series.csv"


def test_a_real_failure_warns_and_then_alarms_with_a_range(shared_data):
    rows = replayed(shared_data / "movement" / "ohto.csv")
    assert (rows[0]["level"], rows[0]["latest"], rows[-1]["level"]) == ("warning", "", "alarm")
    assert rows[-1]["time"] < rows[-1]["earliest"] < "2004-08-10" < rows[-1]["latest"]


def test_a_seasonal_speed_up_is_no_alarm(shared_data):
    rows = replayed(shared_data / "inputs" / "24_seasonal_speed_up.csv")
    assert {(row["level"], row["earliest"]) for row in rows} == {("warning", "")}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,value\n2026-05-03,-125\n2026-05-01,-101\n2026-05-02,-112\n2026-05-02,-112\n2026-05-04,-9999\n", []),
        ("Date;Crest (cm)\n01.05.2026;-10,1\n02.05.2026;-11,2\n03.05.2026;-12,5\n14.05.2026;NaN\n", []),
        ("time,A,B\n2026-05-01,0,-101\n2026-05-02,0,-112\n2026-05-03,0,-125\n", ["--map", "B=value"]),
        ("sensor,time,value\nA,2026-05-01,7\nB,2026-05-02,-112\nB,2026-05-03,-125\n", ["--instrument", "B"]),
    ],
)
def test_levels_are_tried_on_an_ordinary_file(tmp_path, text, options):
    rows = replayed(written(tmp_path, text), "--warning=10", "--alarm=20", "--datum=-100", *options)
    assert [(datetime.fromisoformat(row["time"]).day, row["level"]) for row in rows] == [(2, "warning"), (3, "alarm")]


@pytest.mark.parametrize(
    ("text", "options", "refusal"),
    [
        ("time,value\n2026-05-01,1\n2026-05-01,2\n", [], "another value"),
        ("time,value\n2026-05-01,1\n,2\n", [], "must be given"),
        ("time,value\n2026-05-01,NaN\n", [], "No readings"),
        ("time,value (kPa)\n2026-05-01,1\n", [], "cannot be converted"),
        ("time,Crest (furlongs)\n2026-05-01,1\n", [], "cannot be converted"),
        ("time,A,B\n2026-05-01,1,2\n", [], "--map"),
        ("sensor,time,value\nA,2026-05-01,1\nB,2026-05-02,2\n", [], "A, B"),
        ("time,value\n2026-05-01,1\n", ["--warning=5", "--alarm=2"], "cannot be lower"),
        ("time,value\n2026-05-01,1\n", ["--rate-alarm=nan"], "Enter a number"),
    ],
)
def test_what_is_in_doubt_is_refused(tmp_path, text, options, refusal):
    with pytest.raises(CommandError, match=refusal):
        replayed(written(tmp_path, text), *options)


def test_live_checks_raise_what_a_replay_does_however_readings_are_batched(slope):
    days = np.arange(0, 6, 0.2)
    # It runs, and has stopped by the last reading.
    times, values = hours_ago(24 * (6 - days)), creep_to_failure(np.minimum(days, 4.8), 1, 5, pace=8)
    for batches in (1, 4, len(days)):
        meter = make_instrument(f"D-{batches}", "displacement", slope=slope)
        for rows in np.array_split(np.arange(len(days)), batches):
            send_at(meter, times[rows], values[rows])
        alarm, first = meter.alarms.get(), next(spell for spell in replay_stored(meter).spells() if spell.is_alarm)
        assert (alarm.read_at, alarm.text) == (first.start, first.reason)


def test_the_page_changes_nothing_and_is_only_for_those_who_see_the_instrument(client, meter, viewer, outsider):
    page = reverse("admin:monitoring_instrument_replay", args=[meter.pk])
    client.force_login(viewer)
    assert "Once this instrument has readings" in client.get(page).text
    send(meter, [1, 8, 1])
    assert "D-1 read 8 mm; its alarm level is 7 mm" in client.get(page, {"warning": "", "alarm": 7}).text
    assert "cannot be lower than the warning" in client.get(page, {"alarm": 7}).text
    assert Instrument.objects.get().alarm == 20 and not Alarm.objects.exists()
    client.force_login(outsider)
    assert client.get(page).status_code == 404


@pytest.mark.browser
def test_an_engineer_tries_a_level_on_an_accelerating_slope(live_server, browser, slope, engineer):
    meter, days = make_instrument("D-2", "displacement", slope=slope), np.arange(0, 96.1, 0.25)
    send(meter, with_noise(creep_to_failure(days, 30, 100, pace=1), 0.5, np.random.default_rng(7)), every=6)
    assert state_of(meter).accelerating
    page = browser.new_page()
    sign_in(page, live_server.url + meter.get_absolute_url(), engineer)
    page.click("text=Try levels on past readings")
    page.fill("[name=alarm]", "40")
    page.click("text=Try these levels")
    page.wait_for_selector("text=its alarm level is 40 mm")
    chart = "Chart.getChart(document.querySelector('.readings-chart canvas'))"
    assert page.wait_for_function(f"() => {chart}?.data.datasets[1]?.data[0].y").json_value() == 40


def test_a_loggers_file_is_read_as_an_import_reads_it(tmp_path):
    file = written(tmp_path, "time,time zone,累计位移cm,温度\n2026-05-01 10:00,UTC+8,6,20\n")
    (row,) = replayed(file, "--alarm", "50")
    assert datetime.fromisoformat(row["time"]) == datetime.fromisoformat("2026-05-01T02:00Z")
