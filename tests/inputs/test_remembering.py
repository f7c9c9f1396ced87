"""What carries over from one file of an instrument to the next, and the same options by every route."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from monitoring.models import Instrument
from slopeasset.tabular.models import Import
from tests.inputs.conftest import readings, values_of
from tests.slopeasset.tabular.helpers import submit, upload, upload_of

RAIN = "--instrument RG-1"


def choices():
    return Instrument.objects.get(code="RG-1").file_choices


def test_a_later_file_is_read_as_the_first_unless_it_says_otherwise(load):
    first = "01/06/2026 10:00,1\n01/06/2026 11:00,ERR\n"
    load(first, f"{RAIN} --columns time,value --zone UTC+8 --unit in --date-order dmy --missing ERR --missing 77")
    assert "RG-1 remembers" in load("02/06/2026 10:00,2\n02/06/2026 11:00,77\n02/06/2026 12:00,ERR\n", RAIN)
    load("instrument,time (UTC),value (mm)\nRG-1,06/13/2026 10:00,3\n")
    assert readings()["RG-1"] == {"06-01 02:00": 25.4, "06-02 02:00": 50.8, "06-13 10:00": 3}
    with pytest.raises(CommandError, match="same time zone"):
        load("time,RG-1,D-1\n2026-06-20 10:00,1,1\n")
    with pytest.raises(CommandError, match=r"CST.*--zone"):
        load("time (CST),value\n2026-06-20 10:00,1\n", RAIN)


def test_a_running_total_counts_on_from_the_file_before(load):
    for rows in ("10:00,120\n2026-06-01 11:00,121", "12:00,123", "12:00,123", "13:00,126", "23:00,200"):
        load(f"time,累计雨量\n2026-06-01 {rows}\n", RAIN)
    assert values_of("RG-1") == [1, 2, 3]


def test_an_undo_or_a_dry_run_teaches_nothing(load):
    text = "time,value\n2026-06-01,1\n"
    load(text, f"{RAIN} --unit in --dry-run")
    assert not choices()
    load(text, f"{RAIN} --unit in")
    call_command("undo_import", Import.objects.get().pk, "--yes")
    load(text, RAIN)
    assert values_of("RG-1") == [1]


def test_the_page_and_the_api_take_the_options(instruments, client, manager):
    client.force_login(manager)
    options = {"columns": "time, value", "zone": "UTC+8", "unit": "in", "missing": "-99; 77", "rain": "interval"}
    page = upload(client, "2026-06-01 10:00,1\n2026-06-01 11:00,77\n", "readings")
    page = submit(client, page, fill_instrument="RG-1", **options)
    assert (page.context["report"]["new"], page.context["report"]["error_count"]) == (1, 0)
    (api := APIClient()).force_authenticate(manager)
    given = {"table": "readings", "file": upload_of("2026-06-02 10:00,2\n2026-06-02 11:00,77\n")}
    answer = api.post("/api/v1/imports/", given | options | {"fill": '{"instrument": "RG-1"}'}, format="multipart")
    assert answer.status_code == 201, answer.json()
    assert readings()["RG-1"] == {"06-02 02:00": 50.8}


def test_its_keepers_change_or_forget_the_choices(load, client, engineer, outsider):
    load("time,R\n2026-06-01,1\n", f"{RAIN} --map R=value:in")
    gauge = Instrument.objects.get(code="RG-1")
    client.force_login(outsider)
    assert client.post(gauge.page_url("forget_files"), {"confirmed": ""}).status_code == 403
    client.force_login(engineer)
    assert "Unit of the readings: in" in client.get(gauge.get_absolute_url()).text
    assert "not a known time zone" in client.post(gauge.page_url("file_choices"), {"zone": "x", "confirmed": ""}).text
    client.post(gauge.page_url("file_choices"), {"unit": "cm", "mapping": "on", "confirmed": ""})
    assert choices() == {"unit": "cm", "mapping": {"R": "value"}}
    client.post(gauge.page_url("forget_files"), {"confirmed": ""})
    assert not choices()


def test_a_posted_code_for_missing_is_not_stored_and_the_rest_are(load, engineer):
    load("time,value\n2026-06-01,1\n", "--instrument D-1 --missing 77")
    posted = [
        *(("D-1", value) for value in (-6999, -99.99, 77, 2)),
        *(("RG-1", value) for value in (999.9, -99, 32700)),
    ]
    batch = [
        {"instrument": code, "time": (timezone.now() - timedelta(minutes=minutes)).isoformat(), "value": value}
        for minutes, (code, value) in enumerate(posted)
    ]
    (api := APIClient()).force_authenticate(engineer)
    receipt = api.post("/api/v1/readings/", batch, format="json").json()
    assert (receipt["missing"], receipt["alarms"], values_of("D-1"), values_of("RG-1")) == (5, [], [1, 2], [0])
