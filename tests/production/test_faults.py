"""Real processes broken in the middle of a run. Each must end with the scores and flags of an undisturbed run."""

import json
from contextlib import contextmanager

import psycopg
import pytest

from scoring.services.runs import CHUNK_SIZE
from tests.conftest import require
from tests.servers import Installation, Postgres, wait_until

pytestmark = pytest.mark.servers

SLOPES = CHUNK_SIZE + 500
# With no confirmed grades, so that no health model comes into use part-way through a test.
SEED = f"from benchmarks.nightly import seed; seed({SLOPES}, 1); Inspection.objects.update(grade='')"
IN_SECOND_CHUNK = CHUNK_SIZE + 1
# A short lease, so that dead work is noticed within the test's patience.
QUICK = {"SLOPEASSET_LEASE_SECONDS": "4"}


def results(installation, but_for=0):
    columns = "slope_id, fos, failure_likelihood, stability_state, health_grade, risk, reasons"
    return {
        "scores": installation.rows(f"SELECT {columns} FROM scoring_score WHERE slope_id != {but_for} ORDER BY 1"),
        "history": installation.rows(
            f"SELECT slope_id FROM scoring_scorechange WHERE slope_id != {but_for} ORDER BY 1"
        ),
        "flags": installation.rows(
            f"SELECT slope_id, cause, status FROM scoring_flag WHERE slope_id != {but_for} ORDER BY 1, 2"
        ),
        "notices": installation.rows("SELECT kind FROM slopeasset_notice WHERE kind NOT IN ('digest', 'system')"),
    }


def first_run(installation):
    """Wait for the end of the run, and return its status and count."""
    sql = "SELECT status, scored FROM scoring_run WHERE id = 1 AND active IS NULL"
    return wait_until(lambda: installation.rows(sql), "the run to end")[0]


@pytest.fixture(scope="module")
def server():
    """A PostgreSQL of this module's own, as one test restarts it."""
    require("initdb")
    with Postgres() as own:
        yield own


@pytest.fixture(scope="module")
def unscored(server, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("seed"), DATABASE_URL=server.migrated_database())
    installation.python(SEED)
    return installation.env["DATABASE_URL"]


@pytest.fixture(scope="module")
def undisturbed(server, unscored, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("calm"), DATABASE_URL=server.new_database(unscored))
    installation.run("score")
    assert len(results(installation)["scores"]) == SLOPES and results(installation)["flags"]
    return installation


@pytest.fixture
def site(installation, server, unscored, redis):
    installation.env |= {"DATABASE_URL": server.new_database(unscored), "REDIS_URL": redis.url} | QUICK
    return installation


def start_workers(site):
    site.celery("beat")
    site.celery("worker", "--queues", "prompt", "--pool", "solo", "--without-mingle")
    return start_long_worker(site)


def start_long_worker(site, processes=1):
    return site.celery("worker", "--queues", "long", "--concurrency", str(processes), "--without-mingle")


@contextmanager
def held_mid_chunk(site, slope_id=IN_SECOND_CHUNK):
    """Start the workers, which make up the missed night, and hold one between judging a chunk and storing it."""
    holder = psycopg.connect(site.env["DATABASE_URL"])
    holder.execute("SELECT 1 FROM slopes_slope WHERE id = %s FOR NO KEY UPDATE", [slope_id])
    worker = start_workers(site)
    blocked = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    wait_until(lambda: site.rows(blocked), "a worker to reach the held slope")
    yield worker
    holder.close()


def test_a_worker_killed_mid_chunk(site, undisturbed):
    with held_mid_chunk(site) as worker:
        site.kill(worker)
    start_long_worker(site)
    assert first_run(site) == ("done", SLOPES)
    assert results(site) == results(undisturbed)


def test_redis_restarted_empty(site, redis, undisturbed):
    with held_mid_chunk(site, slope_id=1) as worker:
        # The worker goes too, so that no copy of the second chunk's message survives.
        site.kill(worker)
        redis.stop()
        redis.start()
    start_long_worker(site)
    assert first_run(site) == ("done", SLOPES)
    assert results(site) == results(undisturbed)


def test_postgresql_restarted(site, server, undisturbed):
    with held_mid_chunk(site):
        server.stop()
        server.start()
    assert first_run(site) == ("done", SLOPES)
    assert results(site) == results(undisturbed)


def test_two_runs_started_at_once_and_every_task_delivered_twice(site, undisturbed):
    site.python("""
from concurrent.futures import ThreadPoolExecutor
from scoring import tasks
list(ThreadPoolExecutor(4).map(tasks.start_run, ["on_demand"] * 4))
for _ in range(2):
    tasks.plan_run(Run.objects.get().pk)
""")
    start_long_worker(site, processes=2)
    ended = wait_until(lambda: site.rows("SELECT status, scored FROM scoring_run WHERE active IS NULL"), "the run")
    assert ended == [("done", SLOPES)]
    assert results(site) == results(undisturbed)


def test_a_chunk_that_always_crashes(site, undisturbed):
    with psycopg.connect(site.env["DATABASE_URL"]) as database:
        database.execute(f"ALTER TABLE scoring_score ADD CONSTRAINT doomed CHECK (slope_id != {IN_SECOND_CHUNK})")
    start_workers(site)
    assert first_run(site) == ("failed", CHUNK_SIZE)
    assert results(site)["notices"] == [("run_failed",)]
    assert results(site)["scores"] == results(undisturbed)["scores"][:CHUNK_SIZE]


def test_an_inspection_that_arrives_during_a_run_wins(site, undisturbed):
    with held_mid_chunk(site):
        site.python(f"from tests.records import inspect; inspect(Slope.objects.get(pk={SLOPES}), R4=60)")
    assert first_run(site) == ("done", SLOPES)
    assert site.rows(f"SELECT health_grade FROM scoring_score WHERE slope_id = {SLOPES}") == [("D",)]
    assert site.rows(f"SELECT count(*) FROM scoring_flag WHERE slope_id = {SLOPES} AND cause = 'health'") == [(1,)]
    assert results(site, but_for=SLOPES) == results(undisturbed, but_for=SLOPES)


PROMOTE_A_BOLDER_MODEL = """
import hashlib, json
from django.core.files.base import ContentFile
from scoring.engine.learning.catalogue import STABILITY, USABLE
from scoring.engine.learning.catalogue import STARTER_FILE
from scoring.services.training import registry
data = json.dumps(json.loads(STARTER_FILE.read_bytes()) | {"scale": 3.0}).encode()
model = TrainedModel.objects.create(
    method=USABLE[STABILITY], task=STABILITY, file=ContentFile(data, "bolder.json"),
    checksum=hashlib.sha256(data).hexdigest(), libraries={}, card={},
)
registry.preview(model)
registry.promote(model)
"""


def test_a_model_promoted_during_a_run(site, server, unscored, undisturbed, tmp_path):
    calm = Installation(tmp_path / "calm", DATABASE_URL=server.new_database(unscored))
    calm.python(PROMOTE_A_BOLDER_MODEL)
    assert results(calm)["scores"] != results(undisturbed)["scores"]
    with held_mid_chunk(site):
        site.python(PROMOTE_A_BOLDER_MODEL)
    by_new_model = "SELECT count(*) FROM scoring_score WHERE basis_id > 1"
    wait_until(lambda: site.rows(by_new_model) == [(SLOPES,)], "every slope to be scored by the new model")
    assert first_run(site) == ("done", SLOPES)
    assert results(site)["scores"] == results(calm)["scores"]
    still_open = "SELECT slope_id, cause FROM scoring_flag WHERE cleared_at IS NULL ORDER BY 1, 2"
    assert site.rows(still_open) == calm.rows(still_open)


def test_serve_killed_during_a_run(installation, undisturbed):
    installation.env |= QUICK
    installation.start_migrated()
    installation.python(SEED)
    installation.serve()
    running = "SELECT 1 FROM scoring_runchunk WHERE status = 'running'"
    wait_until(lambda: installation.rows(running), "a chunk to start", pause=0.005)
    installation.kill(installation.processes[0])
    assert installation.rows(running)
    installation.serve()
    assert first_run(installation) == ("done", SLOPES)
    found, expected = results(installation), results(undisturbed)
    # SQLite gives the reasons as text, and PostgreSQL as parsed JSON.
    found["scores"] = [(*row[:-1], json.loads(row[-1])) for row in found["scores"]]
    assert found == expected
