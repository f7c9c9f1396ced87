"""The same data on hosts in different time zones."""

from shutil import copytree
from zipfile import ZipFile

import pytest

from slopeasset.common.installation import adopt_after_migrating, adopt_time_zone
from tests.servers import Installation

COMMANDS = """
from django.core.management import CommandError, call_command
for command in {commands!r}:
    try:
        call_command(*command.split())
    except CommandError as refusal:
        print(refusal)
"""


def run(host, *commands):
    """Several in one process, as starting one is slow."""
    return host.run("shell", "-v0", "-c", COMMANDS.format(commands=commands))


@pytest.mark.servers
def test_a_rain_file_counts_once_on_any_host_and_a_wrong_zone_can_be_put_right(tmp_path):
    gauge, rain, backup = tmp_path / "gauge.csv", tmp_path / "rain.csv", tmp_path / "backup.zip"
    gauge.write_text("code,kind,longitude,latitude\nRG,rain,110,30\n")
    rain.write_text("instrument,time,value\nRG,2025-05-01 10:00,5\nRG,2025-05-01 11:00,7\n")
    first = Installation(tmp_path / "first", TZ="Asia/Tokyo", SLOPEASSET_TIME_ZONE="")
    first.start_migrated()
    run(first, f"import_instruments {gauge}", f"import_readings {rain}", f"backup {backup}")

    # test_backup.py shows that every table is restored, so the quicker way to move will do here.
    assert b"Asia/Tokyo" in ZipFile(backup).read("tables/slopeasset.installation.jsonl")
    copytree(first.folder, tmp_path / "second")
    second = Installation(tmp_path / "second", TZ="Europe/Rome", SLOPEASSET_TIME_ZONE="")
    moved = run(second, f"import_readings {rain}", "set_time_zone")
    assert moved.stdout.splitlines() == ["readings: 0 new, 0 changed, 2 unchanged", "Asia/Tokyo"]

    second.env["SLOPEASSET_TIME_ZONE"] = "Asia/Manila"
    mending = ["undo_import 2 --yes", "set_time_zone Asia/Manila --yes", f"import_readings {rain}"]
    mended = run(second, f"import_readings {rain}", "set_time_zone Manila", "set_time_zone Asia/Manila", *mending)
    assert "but the data is kept in Asia/Tokyo, which is used instead" in mended.stderr
    for said in ("0 new, 0 changed, 2 unchanged", "no time zone 'Manila'", "would be counted twice", "2 new"):
        assert said in mended.stdout
    assert second.rows("SELECT count(*) FROM monitoring_reading") == [(2,)]
    logged = second.rows("SELECT changes FROM slopeasset_auditentry WHERE kind = 'slopeasset.installation'")
    assert len(logged) == 1 and "Asia/Manila" in logged[0][0]


@pytest.mark.parametrize(("setting", "kept"), [("", "Asia/Tokyo"), ("Europe/Rome", "Europe/Rome")])
def test_an_upgrade_keeps_the_machines_zone_unless_the_server_has_been_given_one(settings, slope, setting, kept):
    settings.TIME_ZONE_ASKED_FOR, settings.TIME_ZONE = "", "Asia/Tokyo"
    adopt_after_migrating()
    for asked_for in (setting, "America/Lima"):
        settings.TIME_ZONE_ASKED_FOR, settings.TIME_ZONE = asked_for, asked_for or "UTC"
        adopt_time_zone()
        assert kept == settings.TIME_ZONE
