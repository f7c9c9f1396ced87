"""What goes on while an import is stopped just before its commit. A request that waited for it would never end."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from slopeasset.project.lanes import THREADS
from tests.production.site import Site
from tests.production.waits import add_crack_meters, inspect, raise_an_alarm, read
from tests.servers import wait_until

pytestmark = pytest.mark.servers
MORE_THAN_ALL_THREADS = sum(THREADS.values()) + 1
PAGES = ("/healthz", "/admin/", "/admin/scoring/score/", "/admin/slopes/slope/1/change/", "/api/v1/scores/")
PAUSED_IMPORT = """
import sys, time
from pathlib import Path
from django.db import transaction
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.table import all_tables
from slopeasset.tabular.undo import undo_import
folder = Path({folder!r})
def store():
    assert import_file(all_tables()["slopes"], folder / "slopes.csv").changed == 1
if undoing := {undoing}:
    store()
with transaction.atomic():
    undo_import(Import.objects.get(), None) if undoing else store()
    (folder / "paused").touch()
    while (folder / "paused").exists():
        time.sleep(0.05)
"""


@contextmanager
def an_import_of_the_slope(installation, retired="no", undoing=False):
    paused = installation.folder / "paused"
    (installation.folder / "slopes.csv").write_text(f"code,name,retired\nN-1,Imported,{retired}\n")
    code = PAUSED_IMPORT.format(folder=str(installation.folder), undoing=undoing)
    process = installation.spawn(*installation.program, "shell", "-c", code)
    wait_until(lambda: paused.exists() or process.poll() is not None, "the import")
    try:
        yield
    finally:
        paused.unlink()
    assert process.wait() == 0, installation.log


def score_of(site):
    return json.loads(read(site, "/api/v1/scores/N-1/"))


def test_on_postgresql_news_of_a_slope_does_not_wait_for_its_import(installation, postgres):
    installation.start_migrated(postgres)
    site = Site(installation)
    add_crack_meters(site, ["N-1"])
    site.serve()
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    assert not score_of(site)["out_of_date"]

    with ThreadPoolExecutor(MORE_THAN_ALL_THREADS) as pool, an_import_of_the_slope(installation, retired="yes"):
        edit = json.dumps([{"code": "N-1", "height": 9}]).encode()
        edits = [pool.submit(site.post, "bulk/slopes", edit) for _ in range(MORE_THAN_ALL_THREADS)]
        wait_until(lambda: installation.rows(waiting), "the edits to wait")
        inspect(site, "N-1")
        raise_an_alarm(site, "N-1")
        assert site.report_a_crack()[0] == 201
        wait_until(lambda: installation.log.count("To: administrator@example.org") >= 2, "the mails")
        for path in PAGES:
            read(site, path)
        assert score_of(site)["out_of_date"]
        assert installation.rows("SELECT name FROM slopes_slope") == [("",)]
        assert not any(one.done() for one in edits)

    assert {one.result()[0] for one in edits} == {200}
    wait_until(lambda: installation.rows("SELECT 1 FROM scoring_flag WHERE cause = 'alarm'"), "the flags")
    wait_until(lambda: not score_of(site)["out_of_date"], "the score")
    assert {"alarm", "urgent_report"} <= {cause for (cause,) in installation.rows("SELECT cause FROM scoring_flag")}
    assert installation.rows("SELECT name, retired FROM slopes_slope") == [("Imported", False)]


def test_on_postgresql_news_does_not_wait_for_the_undoing_of_an_import(installation, postgres):
    installation.start_migrated(postgres)
    site = Site(installation)
    site.serve()
    with an_import_of_the_slope(installation, undoing=True):
        assert site.report_a_crack()[0] == 201
        assert installation.rows("SELECT name FROM slopes_slope") == [("Imported",)]
    assert installation.rows("SELECT name FROM slopes_slope") == [("",)]


def test_on_sqlite_pages_do_not_wait_for_an_import_or_for_writers_that_do(installation):
    installation.start_migrated()
    site = Site(installation)
    site.serve()

    with ThreadPoolExecutor(MORE_THAN_ALL_THREADS) as pool, an_import_of_the_slope(installation):
        visits = [pool.submit(inspect, site, "N-1") for _ in range(MORE_THAN_ALL_THREADS)]
        # The token has never been used, so the API would note that it was.
        for path in PAGES * 2:
            read(site, path)
        assert not any(one.done() for one in visits)

    for visit in visits:
        visit.result()
