"""A clock that is wrong, or was. Only the clock that the tested process sees is changed."""

import signal
import sys
from datetime import UTC, datetime, time, timedelta

import pytest
import time_machine
from django.utils import timezone

from desk.models import Digest
from desk.services.digest import store_digest
from scoring.services import rules
from scoring.tasks import score_nightly
from slopeasset.common.clock import last_time_it_was
from slopeasset.common.jobs import resume_jobs
from slopeasset.common.models import Job
from slopeasset.notices import delivery
from slopeasset.notices.escalation import escalate_notices
from slopeasset.notices.models import Delivery, Notice
from tests.production.site import Site
from tests.records import inspect
from tests.servers import ROOT, wait_until

YEAR = timedelta(days=365)
# Its clock shows the time in a file, which it reads again at a signal.
MANAGE_WITH_A_CLOCK = f"""
import os, pathlib, runpy, signal, time_machine
shown = lambda: float(pathlib.Path(os.environ["CLOCK"]).read_text())
clock = time_machine.travel(shown()).start()
signal.signal(signal.SIGUSR1, lambda *_: clock.move_to(shown()))
runpy.run_path({str(ROOT / "manage.py")!r}, run_name="__main__")
"""


@pytest.mark.servers
def test_runs_go_on_after_a_start_a_year_ahead_and_through_daylight_saving(installation, tmp_path):
    clock = tmp_path / "clock"

    def show(moment):
        clock.write_text(str(datetime.fromisoformat(moment).timestamp()))
        for server in installation.processes:
            server.send_signal(signal.SIGUSR1)

    def wait_for_a_run_on(day):
        done = f"SELECT 1 FROM scoring_run WHERE status = 'done' AND started_at LIKE '{day}%'"
        wait_until(lambda: installation.rows(done), f"a run on {day}")

    # New York's clocks go from 02:00 to 03:00 on 10 March 2030, which is at 07:00 UTC.
    installation.env |= {"SLOPEASSET_TIME_ZONE": "America/New_York", "SLOPEASSET_NIGHTLY_AT": "02:30"}
    installation.env |= {"CLOCK": str(clock), "SLOPEASSET_BACKUPS_KEPT": "0"}
    installation.program = (sys.executable, "-c", MANAGE_WITH_A_CLOCK)
    installation.start_migrated()
    show("2030-03-09T12:00Z")
    site = Site(installation)
    show("2031-03-09T12:00Z")
    site.serve()
    wait_for_a_run_on("2031-03-09")
    assert "clock" in site.troubles()

    show("2030-03-09T13:00Z")
    wait_for_a_run_on("2030-03-09")
    assert installation.rows("SELECT substr(scored_at, 1, 4) FROM scoring_score") == [("2030",)]
    wait_until(lambda: "clock went back from 2031-03-09" in site.page(), "the banner", pause=0.5)
    wait_until(lambda: site.troubles() == {"clock"}, "beat and the workers to be heard from")
    metrics = site.metrics()
    assert min(metrics.values()) >= 0 and metrics["last_good_run_age_seconds"] < 90

    show("2030-03-10T07:10Z")
    swept = "SELECT 1 FROM slopeasset_pulse WHERE part = 'periodic_tasks' AND at > '2030-03-10 07:10:02'"
    wait_until(lambda: installation.rows(swept), "a sweep in the hour after the gap")
    show("2030-03-10T07:31Z")
    wait_for_a_run_on("2030-03-10 07:31")
    assert installation.rows("SELECT count(*) FROM scoring_run WHERE started_at LIKE '2030-03-10%'") == [(1,)]


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Rome", "Australia/Lord_Howe", "America/Nuuk"])
@pytest.mark.parametrize("at", [time(1, 30), time(2, 15), time(23, 30)])
def test_a_daily_time_comes_once_a_day_and_never_lies_ahead(settings, zone, at):
    settings.TIME_ZONE = zone
    for month, day in ((3, 9), (3, 30), (4, 6), (10, 5), (10, 26), (11, 2)):
        found = []
        with time_machine.travel(datetime(2030, month, day, tzinfo=UTC), tick=False) as clock:
            for _ in range(2 * 72):
                found.append(last_time_it_was(at))
                assert timedelta(0) <= timezone.now() - found[-1].astimezone(UTC) < timedelta(hours=25)
                clock.shift(timedelta(minutes=20))
        moments = [moment.timestamp() for moment in found]
        assert moments == sorted(moments) and len(set(moments)) == len({moment.date() for moment in found})


def test_a_run_that_lies_ahead_is_shown_and_is_never_fresh(client, settings, manager, slope):
    with time_machine.travel(timezone.now() + YEAR):
        score_nightly()
    settings.METRICS_TOKEN = "secret"
    assert "good_run_age_seconds +Inf" in client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    client.force_login(manager)
    assert "which has not yet come" in client.get("/admin/").text


def test_leases_deliveries_and_escalations_do_not_wait_for_the_wrong_year(settings, slope, manager, monkeypatch):
    settings.EMAIL_URL = "memorymail://"
    with time_machine.travel(timezone.now() + YEAR), monkeypatch.context() as patched:
        patched.setattr(delivery, "enqueue", lambda task: None)
        Job.objects.create(work="back_up", status="running", attempts=3)
        delivery.notify_urgently(Notice.Kind.ALARM, 1, slope.pk, instrument="D-1")
        Delivery.objects.create(notice=Notice.objects.get(), user=manager)
    monkeypatch.setattr("slopeasset.notices.escalation.dealt_with", lambda notices: set())
    resume_jobs()
    escalate_notices()
    assert Job.objects.get().status == "failed"
    assert set(Delivery.objects.values_list("notice__kind", "status")) == {("alarm", "sent"), ("escalation", "sent")}


def test_a_digest_made_ahead_of_time_hides_neither_the_days_between_nor_its_own(slope):
    inspect(slope, ago=30)
    today = timezone.localtime().replace(hour=12) + timedelta(days=1)
    with time_machine.travel(today + timedelta(days=2)):
        store_digest()
    for days, defects in enumerate([{"D1": 20}, {"R4": 60}]):
        with time_machine.travel(today + timedelta(days=days)) as clock:
            inspect(slope, **defects)
            clock.shift(timedelta(days=1))
            told_before = Notice.objects.filter(kind="digest").count()
            store_digest()
            store_digest()
            assert Notice.objects.filter(kind="digest").count() == told_before + 1
    first, second = Digest.objects.order_by("day")
    assert second.since == first.until


def test_rules_put_in_use_under_a_wrong_clock_can_be_replaced(db):
    starter = rules.rule_set_in_use()
    with time_machine.travel(timezone.now() + YEAR):
        rules.put_in_use(rules.copy_as_draft(starter, "Ahead"))
    rules.put_in_use(starter)
    assert rules.rule_set_in_use() == starter
