"""The main job through real processes."""

import csv
import io
import signal
import sys

import pytest

from tests.servers import ROOT, wait_until
from tests.slopeasset.notices.stand_ins import running, web_server

pytestmark = pytest.mark.servers

# Stored behind scoring's back, so that only a run can score it.
ADD_WEAK_SLOPE = """
from slopes.models import Slope
from tests.records import WEAK
Slope.objects.bulk_create([Slope(code="S-1", **WEAK)])
"""
TELL_A_WEBHOOK = """
from slopeasset.notices import delivery, models
models.Webhook.objects.create(name="Control room", url="{url}")
delivery.notify("silent_instrument", 1, instrument="D-1")
"""
# The clock stands a second before 03:10 in Kathmandu, until a signal moves it on.
MANAGE_JUST_BEFORE_THE_NIGHT = f"""
import datetime, runpy, signal, time_machine
tomorrow = datetime.date.today() + datetime.timedelta(days=1)
clock = time_machine.travel(datetime.datetime.fromisoformat(f"{{tomorrow}}T21:24:59Z").timestamp(), tick=False).start()
signal.signal(signal.SIGUSR1, lambda *_: clock.shift(2))
runpy.run_path({str(ROOT / "manage.py")!r}, run_name="__main__")
"""


def finished_runs(installation):
    return installation.rows("SELECT trigger, status, scored FROM scoring_run WHERE active IS NULL ORDER BY id")


def test_a_night_missed_is_made_up_at_start_and_the_schedule_starts_the_next(installation):
    installation.start_migrated()
    installation.python(ADD_WEAK_SLOPE)
    installation.program = (sys.executable, "-c", MANAGE_JUST_BEFORE_THE_NIGHT)
    # A long lease keeps the sweep from starting the second run instead.
    installation.env |= {
        "SLOPEASSET_TIME_ZONE": "Asia/Kathmandu",
        "SLOPEASSET_NIGHTLY_AT": "03:10",
        "SLOPEASSET_LEASE_SECONDS": "3600",
    }
    installation.serve()
    wait_until(lambda: finished_runs(installation), "the missed night")
    assert finished_runs(installation) == [("nightly", "done", 1)]
    installation.processes[0].send_signal(signal.SIGUSR1)
    wait_until(lambda: len(finished_runs(installation)) > 1, "the scheduled run")
    assert finished_runs(installation)[1] == ("nightly", "done", 0)
    assert "ERROR" not in installation.log


def test_a_worker_scores_and_sends_notices_through_redis_and_postgresql(installation, postgres, redis):
    installation.env |= {"DATABASE_URL": postgres.migrated_database(), "REDIS_URL": redis.url}
    with running(web_server()) as receiver:
        scoring = ADD_WEAK_SLOPE + "from scoring.tasks import score_nightly; score_nightly.delay()"
        installation.python(scoring + TELL_A_WEBHOOK.format(url=receiver.url))
        assert installation.rows("SELECT * FROM scoring_run") == [] and not receiver.heard
        installation.celery("worker", "--concurrency", "2")
        assert wait_until(lambda: finished_runs(installation), "the run") == [("nightly", "done", 1)]
        wait_until(lambda: installation.rows("SELECT 1 FROM slopeasset_delivery WHERE status = 'sent'"), "the notice")
        assert [heard.json["kind"] for heard in receiver.heard] == ["silent_instrument"]
    assert installation.rows("SELECT stability_state, needs_measures FROM scoring_score") == [("unstable", True)]


def test_the_published_slopes_are_imported_scored_and_listed(installation, shared_data):
    installation.start_migrated()
    installation.run("import_slopes", shared_data / "cases.csv")
    installation.run("score")
    scores = list(csv.DictReader(io.StringIO(installation.run("export_scores", "-").stdout)))
    assert len(scores) == 366
    assert all(score["fos"] and score["failure_likelihood"] and score["scored_at"] for score in scores)
    assert scores[0]["needs_measures"] == "true"
    page = installation.python(
        "from django.test import Client; client = Client(SERVER_NAME='localhost');"
        "client.force_login(User.objects.create_superuser('admin'));"
        "print(client.get('/admin/scoring/score/').text)"
    )
    assert scores[0]["code"] in page and "is below the required" in page
