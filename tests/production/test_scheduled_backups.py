from datetime import UTC, datetime, timedelta
from functools import partial
from unittest.mock import patch

import pytest
import time_machine
from django.db import connection
from django.test import override_settings

from slopeasset.backup import folder
from slopeasset.common.models import Job
from slopeasset.operations.backups import back_up_if_due
from slopeasset.operations.status import SystemStatus

DAY = timedelta(days=1)


def stand_in(path, require_room, missing=()):
    path.write_text("whole")
    return {"missing_files": missing}


@pytest.fixture
def clock(db, settings, tmp_path, monkeypatch):
    """It is noon in Shanghai. A backup is a stand-in here: the tests with real processes make real ones."""
    settings.BACKUP_DIR, settings.BACKUPS_KEPT = tmp_path / "backups", 3
    monkeypatch.setattr(folder, "write_backup", stand_in)
    with time_machine.travel(datetime(2030, 5, 1, 4, tzinfo=UTC)) as traveller:
        back_up_if_due()
        yield traveller


def after(clock, span):
    """The numbers of the backups that are kept, once two schedulers have looked."""
    clock.shift(span)
    back_up_if_due()
    back_up_if_due()
    return [backup.number for backup in folder.kept_backups()]


def finding():
    return next(one.code for one in SystemStatus().findings if one.part == "backup")


def test_one_is_made_each_night_and_only_its_own_old_ones_are_deleted(clock, settings):
    assert (folder.kept_backups(), finding()) == ([], "first_backup")
    settings.BACKUP_DIR.mkdir()
    others = [settings.BACKUP_DIR / name for name in ("mine.zip", "slopeasset-00000000-00001-20200101T000000Z.zip")]
    for other in others:
        other.touch()
    assert [after(clock, DAY) for _ in range(4)] == [[1], [2, 1], [3, 2, 1], [4, 3, 2]]
    assert all(other.exists() for other in others) and finding() == "backed_up"


def test_a_backup_made_just_before_a_restore_outlasts_those_that_follow_it(clock):
    after(clock, DAY)
    for _ in range(2):
        folder.add_backup()
    assert [after(clock, DAY) for _ in range(3)] == [[4, 3, 2, 1], [5, 4, 3, 2, 1], [6, 5, 4]]


def test_a_copy_with_the_same_secret_key_neither_deletes_our_backups_nor_stands_in_for_them(clock):
    after(clock, DAY)
    clock.shift(DAY)
    with patch.dict(connection.settings_dict, NAME="trial"), override_settings(BACKUPS_KEPT=1):
        folder.add_backup()
    assert [backup.number for backup in folder.kept_backups()] == [1]
    folder.add_backup()  # as a clone of the whole machine would
    assert after(clock, timedelta(0)) == [3, 2, 1]


def test_a_wrong_clock_neither_empties_the_folder_nor_stops_backups(clock):
    after(clock, DAY), after(clock, DAY)
    assert after(clock, 365 * DAY) == [3, 2, 1]
    clock.shift(-364 * DAY)
    assert finding() == "backup_old"
    assert [after(clock, span) for span in (timedelta(0), DAY, DAY)] == [[4, 3, 2], [5, 4, 3], [6, 5, 4]]


def test_a_failed_backup_displaces_none_and_is_tried_again(clock, settings, monkeypatch):
    def fail_half_way(path, require_room):
        path.write_text("half")
        raise OSError("The share has gone")

    after(clock, DAY)
    with monkeypatch.context() as patched:
        patched.setattr(folder, "write_backup", fail_half_way)
        assert [after(clock, DAY) for _ in range(4)] == [[1]] * 4
    assert (finding(), Job.objects.count(), len(list(settings.BACKUP_DIR.iterdir()))) == ("backup_failed", 5, 1)
    assert (after(clock, timedelta(hours=4)), finding()) == ([2, 1], "backed_up")


def test_backups_that_lack_files_are_reported_and_never_displace_the_last_complete_one(clock):
    assert after(clock, DAY) == [1]
    with patch.object(folder, "write_backup", partial(stand_in, missing=["photos/1.jpg"])):
        assert [after(clock, DAY) for _night in range(5)][-1] == [6, 5, 4, 1]
        assert finding() == "backup_incomplete"
    assert (after(clock, DAY), finding()) == ([7, 6, 5], "backed_up")


def test_a_folder_that_cannot_be_read_is_reported_with_all_the_rest(clock, settings, client, administrator, tmp_path):
    settings.BACKUP_DIR.touch()
    assert finding() == "backups_unreadable"
    settings.BACKUP_DIR, settings.METRICS_TOKEN = tmp_path / ("too long" * 50), "secret"
    assert finding() == "backups_unreadable"
    client.force_login(administrator)
    assert "cannot be read" in client.get("/admin/slopeasset/installation/").text
    assert 'trouble{part="backup"} 1' in client.get("/metrics", headers={"Authorization": "Bearer secret"}).text


@pytest.mark.any_database
def test_only_an_administrator_sees_the_status_or_starts_a_backup(client, manager):
    client.force_login(manager)
    page = "/admin/slopeasset/installation/"
    assert (client.get(page).status_code, client.post(page, {"back_up": ""}).status_code) == (403, 403)
