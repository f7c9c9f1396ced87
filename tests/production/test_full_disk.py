"""The one-process install on a small disk of its own, which fills."""

import errno
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from slopeasset.common.disk import Space, WholeFileStorage
from slopeasset.operations.status import SystemStatus
from tests.inspections.phone import Phone
from tests.inspections.posts import image
from tests.production.site import Site
from tests.servers import wait_until


@pytest.fixture
def small_disk(installation):
    folder = installation.folder / "data"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a small disk: it takes root, on Linux")
    yield folder
    for process in list(installation.processes):
        installation.kill(process)
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, but_for=0):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        filler.write(bytes(shutil.disk_usage(disk).free - but_for))


def fill_beyond_any_write(installation, disk):
    """SQLite would otherwise go on writing in the space that its log already has."""
    with closing(sqlite3.connect(installation.sqlite_file, timeout=30)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        database.execute("BEGIN IMMEDIATE")
        fill(disk)


def stored_files(disk):
    return [path for path in (disk / "files").rglob("*") if path.is_file()]


@pytest.mark.servers
@pytest.mark.browser
def test_a_full_disk_is_told_and_nothing_is_lost_or_left_broken(installation, small_disk, browser):
    installation.start_migrated()
    site = Site(installation)
    site.serve()
    phone = Phone(browser, SimpleNamespace(url=site.url))
    phone.start(SimpleNamespace(username="administrator"))
    phone.begin("N-1")
    phone.page.get_by_label("D1 blocked drain length").fill("2")
    phone.photograph("D1", image())
    phone.no_defects()

    def back_up_now():
        desk = phone.context.new_page()
        desk.goto(f"{site.url}/admin/slopeasset/installation/")
        with desk.expect_navigation():
            desk.click("[name=back_up]")
        desk.close()
        last = "SELECT status FROM slopeasset_job ORDER BY id DESC LIMIT 1"
        return wait_until(lambda: {"done", "failed"}.intersection(*installation.rows(last)), "the backup")

    assert back_up_now() == {"done"}
    good = list((small_disk / "backups").iterdir())
    fill(small_disk, but_for=3 * 2**20)
    assert back_up_now() == {"failed"} and list((small_disk / "backups").iterdir()) == good
    for part in ("Disk", "Backups"):
        wait_until(lambda part=part: f"needs attention: {part}" in installation.log, f"mail about {part}")
    assert site.ask("/healthz")[0] == 200

    document = {"slope": "N-1", "file": ContentFile(os.urandom(4 * 2**20), f"{uuid4()}.pdf")}
    assert site.post("documents", encode_multipart(BOUNDARY, document), MULTIPART_CONTENT)[0] == 507

    fill_beyond_any_write(installation, small_disk)
    assert site.ask("/healthz") == (503, '{"status": "the disk is full"}')
    answer = wait_until(lambda: (found := site.report_a_crack())[0] != 201 and found, "a write to be refused")
    assert answer == (507, {"detail": "The server’s disk is full. Send this again later."})
    phone.send()
    phone.sees("The server’s disk is full")
    phone.outbox_holds("queued")
    assert stored_files(small_disk) == []
    assert site.metrics()['disk_free_bytes{folder="data"}'] < 2**20
    wait_until(lambda: "The disk is full" in site.page(), "the banner", pause=0.5)

    (small_disk / "filler").unlink()
    phone.tap("Send now")
    phone.outbox_holds("sent")
    assert len(stored_files(small_disk)) == 1
    assert site.ask("/healthz")[0] == 200


@pytest.mark.servers
def test_a_disk_that_fills_at_once_is_told_of_afterwards_and_no_worker_is_blamed(installation, small_disk):
    installation.start_migrated()
    site = Site(installation)
    site.serve()
    wait_until(lambda: not site.troubles(), "every part to be heard from")
    fill_beyond_any_write(installation, small_disk)
    time.sleep(7)  # longer than a worker may be silent
    (small_disk / "filler").unlink()
    wait_until(lambda: "needs attention: Disk" in installation.log, "mail about the disk")
    assert installation.log.count("needs attention") == 1


def test_a_folder_that_takes_no_files_is_reported_until_it_does_and_hides_no_lack_of_space(db, settings, monkeypatch):
    def wrong():
        return {one.code for one in SystemStatus().findings if one.part in ("disk", "files") and one.is_wrong}

    monkeypatch.setattr(Space, "is_low", True)
    monkeypatch.setattr(WholeFileStorage, "last_errors", {})
    settings.MEDIA_ROOT.mkdir()
    (settings.MEDIA_ROOT / "photos").touch()
    with pytest.raises(OSError, match="photos"):
        default_storage.save("photos/one.jpg", ContentFile(b"photo"))
    default_storage.save("imports/one.csv", ContentFile(b"rows"))
    assert wrong() == {"low", "not_stored"}
    (settings.MEDIA_ROOT / "photos").unlink()
    default_storage.save("photos/one.jpg", ContentFile(b"photo"))
    assert wrong() == {"low"}


def test_a_file_that_is_cut_short_leaves_nothing(settings):
    class CutShort(ContentFile):
        def chunks(self):
            yield b"half"
            raise OSError(errno.EDQUOT, "Disk quota exceeded")

    with pytest.raises(OSError, match="quota"):
        default_storage.save("photos/one.jpg", CutShort(b"half and half"))
    assert list((settings.MEDIA_ROOT / "photos").iterdir()) == []


@pytest.mark.any_database
def test_the_api_answers_any_fault_in_json(client, manager, monkeypatch):
    monkeypatch.setattr("slopeasset.common.api.limits.UserThrottle.allow_request", lambda *arguments: 1 / 0)
    client.force_login(manager)
    client.raise_request_exception = False
    response = client.get("/api/v1/slopes/")
    assert (response.status_code, response.json()) == (500, {"detail": "Something went wrong on the server"})
