"""Inspectors and imports while the server is busy, cut off from its broker, or killed."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen
from uuid import uuid4

import psycopg
import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from redis import from_url

from tests.production.site import Site
from tests.servers import free_port, wait_until

pytestmark = pytest.mark.servers

SEED = """
from benchmarks.nightly import seed
seed({slopes}, 1)
Inspection.objects.update(grade="")
for number in range({inspectors}):
    user = User.objects.create_user(f"inspector{{number}}", role="inspector", all_districts=True)
    call_command("create_token", user.username)
"""


def prepare(installation, slopes, inspectors):
    """Returns a token for each inspector."""
    code = "from django.core.management import call_command" + SEED.format(slopes=slopes, inspectors=inspectors)
    return installation.python(code).split()


def post(url, token, **body):
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps({"id": str(uuid4())} | body).encode(), headers), timeout=90) as response:
        return response.status


def post_bad_inspection(url, token, code):
    return post(f"{url}/api/v1/inspections/", token, slope=code, date=time.strftime("%Y-%m-%d"), indicators={"R4": 60})


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_fifty_inspectors_post_during_a_run(database, installation, request):
    installation.start_migrated(request.getfixturevalue("postgres") if database == "postgresql" else None)
    tokens = prepare(installation, slopes=20_000, inspectors=50)
    codes = [code for (code,) in installation.rows("SELECT code FROM slopes_slope WHERE id % 400 = 0")]
    url = installation.serve()
    wait_until(lambda: installation.rows("SELECT 1 FROM scoring_run WHERE status = 'running'"), "the run", pause=0.01)
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(post_bad_inspection, [url] * 50, tokens, codes)) == [201] * 50

    ended = "SELECT status, finished_at FROM scoring_run WHERE id = 1 AND active IS NULL"
    [(status, finished_at)] = wait_until(lambda: installation.rows(ended), "the end of the run")
    [(first_post,)] = installation.rows(
        "SELECT received_at FROM inspections_inspection WHERE status = 'submitted' ORDER BY 1 LIMIT 1"
    )
    assert status == "done" and first_post < finished_at
    assert installation.rows("SELECT health_grade FROM scoring_score WHERE slope_id % 400 = 0") == [("D",)] * 50
    assert "ERROR" not in installation.log


def test_with_the_broker_down_an_inspection_is_accepted_and_scored(installation, redis):
    installation.env["REDIS_URL"] = redis.url
    installation.start_migrated()
    [token] = prepare(installation, slopes=5, inspectors=1)
    [(code,)] = installation.rows("SELECT code FROM slopes_slope WHERE id = 1")
    redis.stop()
    url = installation.serve()
    assert post_bad_inspection(url, token, code) == 201
    assert post(f"{url}/api/v1/urgent-reports/", token, slope=code, description="A crack") == 201
    assert installation.rows("SELECT health_grade, tier FROM scoring_score WHERE slope_id = 1") == [("D", 0)]
    assert installation.rows("SELECT kind FROM slopeasset_notice") == [("urgent_report",)]


@pytest.mark.parametrize("fault", ["stopped", "hung", "wants a password", "read-only"])
def test_a_faulty_broker_is_reported_though_no_task_has_been_sent_to_it(installation, redis, fault):
    installation.start_migrated()
    site = Site(installation)
    installation.env["REDIS_URL"] = redis.url
    {
        "stopped": redis.stop,
        "hung": lambda: redis.process.send_signal(signal.SIGSTOP),
        "wants a password": lambda: from_url(redis.url).config_set("requirepass", "another"),
        "read-only": lambda: from_url(redis.url).replicaof("127.0.0.1", free_port()),  # as after a failover
    }[fault]()
    site.serve()
    assert "broker" in site.troubles()
    assert "It does not answer" in site.page("/admin/slopeasset/installation/")
    wait_until(lambda: "needs attention: Broker" in installation.log, "mail about the broker")
    assert site.report_a_crack()[0] == 201


def test_a_read_only_database_is_shown_at_once_and_told_of_afterwards(installation, postgres):
    def set_read_only(value):
        with psycopg.connect(postgres.url(), autocommit=True) as server:
            server.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
            server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])

    installation.start_migrated(postgres)
    name, site = installation.env["DATABASE_URL"].rpartition("/")[2], Site(installation)
    site.serve()
    set_read_only("on")
    wait_until(lambda: site.ask("/healthz") == (503, '{"status": "the database is read-only"}'), "/healthz")
    assert "database" in site.troubles()
    wait_until(lambda: "It is read-only" in site.page(), "the banner", pause=0.3)
    set_read_only("off")
    wait_until(lambda: "needs attention: Database" in installation.log, "mail about the database")
    assert site.ask("/healthz")[0] == 200


def test_serve_killed_during_an_import_stores_every_row_once(installation, tmp_path):
    rows = 30_000
    ledger = tmp_path / "ledger.csv"
    ledger.write_text("code,height\n" + "".join(f"A-LONG-CODE-{number},{5 + number % 30}\n" for number in range(rows)))
    installation.env["SLOPEASSET_LEASE_SECONDS"] = "4"
    installation.start_migrated()
    installation.python("User.objects.create_superuser('admin')")
    token = installation.run("create_token", "admin").stdout.strip()
    url = installation.serve()
    form = encode_multipart(BOUNDARY, {"table": "slopes", "file": ledger.open("rb")})
    headers = {"Authorization": f"Token {token}", "Content-Type": MULTIPART_CONTENT}
    with urlopen(Request(f"{url}/api/v1/imports/", form, headers)) as response:
        assert response.status == 202

    storing = "SELECT 1 FROM slopeasset_job WHERE status = 'running' AND percent > 0"
    wait_until(lambda: installation.rows(storing), "the import to be under way", pause=0.005)
    installation.kill(installation.processes[0])
    assert installation.rows("SELECT count(*) FROM slopes_slope")[0][0] in (0, rows)

    installation.serve()
    wait_until(lambda: installation.rows("SELECT count(*) FROM scoring_score") == [(rows,)], "every slope's score")
    assert installation.rows("SELECT status, attempts FROM slopeasset_job") == [("done", 2)]
    assert installation.rows("SELECT count(*) FROM slopeasset_auditentry WHERE kind = 'slopes.slope'") == [(rows,)]
