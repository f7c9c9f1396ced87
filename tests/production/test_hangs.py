"""Compose's processes, while Redis and PostgreSQL hang as after a failover, and when beat and the worker die."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psycopg
import pytest

from slopeasset.common.task_queue import REDIS_OPTIONS
from tests.production.site import Site
from tests.servers import wait_until

pytestmark = pytest.mark.servers


@contextmanager
def frozen(*process_ids):
    def send(number):
        for process_id in process_ids:
            with suppress(ProcessLookupError):
                os.kill(process_id, number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


def processes_of(postgres, installation):
    main = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
    return [main, *(pid for (pid,) in installation.rows("SELECT pid FROM pg_stat_activity"))]


def wait_for_periodic_tasks(installation):
    """One sent from now on has gone from beat, through Redis, to the worker and the database."""
    [(now,)] = installation.rows("SELECT now()")
    pulse = f"SELECT 1 FROM slopeasset_pulse WHERE part = 'periodic_tasks' AND at > '{now}'::timestamptz + '1s'"
    wait_until(lambda: installation.rows(pulse), "beat and the worker", pause=0.3)


def test_a_worker_that_starts_a_task_while_redis_hangs_goes_on_taking_tasks(installation, postgres, redis):
    installation.start_migrated(postgres)
    installation.env |= {"REDIS_URL": redis.url, "SLOPEASSET_LEASE_SECONDS": "2"}
    installation.celery("beat")
    installation.celery("worker", "--concurrency", "1", "--without-mingle", "--without-heartbeat")
    wait_for_periodic_tasks(installation)

    with psycopg.connect(installation.env["DATABASE_URL"]) as database:
        # This holds the worker in one task while it fetches the next, which it then starts with Redis hung.
        database.execute("SELECT 1 FROM slopeasset_pulse WHERE part = 'periodic_tasks' FOR UPDATE")
        wait_until(lambda: installation.rows("SELECT 1 FROM pg_locks WHERE NOT granted"), "the worker to wait")
        time.sleep(1)
        with frozen(redis.process.pid):
            database.commit()
            time.sleep(REDIS_OPTIONS["socket_timeout"] + 1)
    wait_for_periodic_tasks(installation)


def test_hung_services_hang_no_request_and_dead_ones_are_announced(installation, postgres, redis):
    installation.start_migrated(postgres)
    installation.env["DATABASE_URL"] += "?connect_timeout=2"
    site = Site(installation)
    installation.env["REDIS_URL"] = redis.url
    beat = installation.celery("beat")
    worker = installation.celery("worker", "--concurrency", "1", "--without-mingle")
    site.serve()
    wait_for_periodic_tasks(installation)
    wait_until(lambda: not site.troubles(), "every part to be heard from")

    assert site.report_a_crack()[0] == 201

    with frozen(redis.process.pid), ThreadPoolExecutor(24) as pool:
        posts = [pool.submit(site.report_a_crack) for _ in range(24)]
        assert site.ask("/healthz")[0] == 200
        assert [post.result()[0] for post in posts] == [201] * 24
        # Those that come just after a timeout do not wait for one of their own.
        assert installation.log.count("The broker is down") < 24
        assert "broker" in site.troubles()

    with frozen(*processes_of(postgres, installation)), ThreadPoolExecutor(24) as pool:
        posts = [pool.submit(site.report_a_crack) for _ in range(24)]
        assert site.ask("/healthz") == (503, '{"status": "the database does not answer"}')
        assert {(post.result()[0], *post.result()[1]) for post in posts} == {(503, "detail")}
    installation.rows("UPDATE slopeasset_installation SET backup_not_before = now() RETURNING id")
    wait_until(lambda: site.ask("/healthz")[0] == 200, "the database to be used again")
    wait_for_periodic_tasks(installation)
    wait_until(lambda: site.metrics()["last_backup_age_seconds"] < 90, "the scheduled backup", pause=0.5)

    for process in (beat, worker):
        installation.kill(process)
    # While their silence is waited out: a query that only waits for a lock is not taken for a hang.
    with psycopg.connect(installation.env["DATABASE_URL"]) as database, ThreadPoolExecutor(1) as pool:
        database.execute("SELECT 1 FROM slopes_slope FOR UPDATE")
        slow = pool.submit(site.report_a_crack)
        time.sleep(4)
        assert not slow.done()
        database.commit()
        assert slow.result()[0] == 201
    # A notice of each is mailed although nothing but the web server is left.
    for part in ("Scheduler (beat)", "Worker for scoring"):
        wait_until(lambda part=part: f"needs attention: {part}" in installation.log, f"mail about {part}")
    assert "Not heard from since" in site.page()
    assert {"beat", "long_worker"} <= site.troubles()
