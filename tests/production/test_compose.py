"""docker-compose.yml, checked by Compose itself, and its own commands run as plain processes."""

import json
import os
import random
import socket
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.conftest import require
from tests.servers import ROOT, free_port, is_listening, wait_until
from tests.slopeasset.tabular.costly_files import sheet_of

pytestmark = pytest.mark.servers

FILLED_IN = {
    "POSTGRES_PASSWORD": "one",
    "REDIS_PASSWORD": "two",
    "SLOPEASSET_SITE_URL": "https://slopes.example.org",
    "SLOPEASSET_TIME_ZONE": "Asia/Shanghai",
    "SLOPEASSET_TLS": "internal",
}
SEED = """
from django.core.management import call_command
from benchmarks.nightly import seed
seed(50, 1)
User.objects.create_superuser("administrator")
call_command("create_token", "administrator")
"""


def compose_config(variables):
    command = [require("docker-compose"), "--env-file", ".env.example", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def services(**variables):
    result = compose_config(FILLED_IN | variables)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("password", ["POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_no_password_has_a_default(password):
    result = compose_config({name: value for name, value in FILLED_IN.items() if name != password})
    assert result.returncode and password in result.stderr


def test_only_the_proxy_publishes_a_port():
    assert [name for name, service in services().items() if service.get("ports")] == ["proxy"]


@pytest.mark.parametrize(("ending", "cure"), [(":8443/", "SLOPEASSET_HTTPS_PORT=8443"), ("/slopes/", "no path")])
def test_an_address_that_cannot_be_served_stops_the_proxy_with_the_cure(ending, cure):
    proxy = services(SLOPEASSET_SITE_URL=f"https://slopes.example.org{ending}")["proxy"]
    result = subprocess.run(
        ["sh", ROOT / "proxy.sh"], env=os.environ | proxy["environment"], capture_output=True, text=True
    )
    assert result.returncode and cure in result.stderr


def test_an_ip_address_is_served_on_its_own_port_with_its_own_certificate(installation, tmp_path):
    require("caddy")
    port, files = free_port(), "/own-certificates/site.crt /own-certificates/site.key"
    proxy = services(
        SLOPEASSET_SITE_URL=f"https://127.0.0.2:{port}", SLOPEASSET_HTTPS_PORT=str(port), SLOPEASSET_TLS=files
    )["proxy"]
    assert (str(port), port) in {(each["published"], each["target"]) for each in proxy["ports"]}
    assert "/own-certificates" in {each["target"] for each in proxy["volumes"]}
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout site.key -out site.crt -subj /CN=site"
    subprocess.run(
        [*make.split(), "-addext", "subjectAltName=IP:127.0.0.2"], cwd=tmp_path, check=True, capture_output=True
    )
    installation.env |= proxy["environment"] | {
        "SLOPEASSET_TLS": files.replace("/own-certificates", str(tmp_path)),
        # As in a container, the address that it listens on is not the site's.
        "BIND_ADDRESS": "127.0.0.1",
        "HTTP_PORT": str(free_port()),
        "XDG_DATA_HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    installation.spawn("sh", "proxy.sh")
    wait_until(lambda: is_listening(port), "the proxy", seconds=20)
    trust = ssl.create_default_context(cafile=tmp_path / "site.crt")
    with trust.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="127.0.0.2") as connection:
        assert connection.getpeercert()["subjectAltName"] == (("IP Address", "127.0.0.2"),)


def test_the_services_run_score_and_serve_over_https(installation, postgres, redis, tmp_path):
    require("caddy")
    web_port, https_port = free_port(), free_port()
    site = f"https://localhost:{https_port}"
    found = services(SLOPEASSET_SITE_URL=f"{site}/", SLOPEASSET_HTTPS_PORT=str(https_port))
    # Only addresses differ from the file: the names of its network stand for loopback ports here.
    installation.env |= found["web"]["environment"] | found["proxy"]["environment"]
    installation.env |= {
        "DATABASE_URL": postgres.new_database(),
        "REDIS_URL": redis.url,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SLOPEASSET_METRICS_TOKEN": "secret",
        "SLOPEASSET_LEASE_SECONDS": "4",
        "BIND_ADDRESS": "127.0.0.1",
        "HTTP_PORT": str(free_port()),
        "WEB_ADDRESS": f"127.0.0.1:{web_port}",
        "XDG_DATA_HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    here = {"0.0.0.0": "127.0.0.1", "8000": str(web_port), "/etc/caddy/proxy.sh": "proxy.sh"}

    def start(name):
        return installation.spawn(*(here.get(word, word) for word in found[name]["command"]))

    assert start("migrate").wait() == 0, installation.log
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
    token = installation.python(SEED).split()[-1]
    for name in ("web", "worker", "prompt-worker", "beat", "proxy"):
        start(name)
    wait_until(lambda: installation.rows("SELECT 1 FROM scoring_run WHERE status = 'done'"), "beat to start a run")
    wait_until(lambda: is_listening(web_port) and is_listening(https_port), "the web service and the proxy")

    trust = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
    with urlopen(f"{site}/admin/", context=trust) as page:
        assert page.url.startswith(f"{site}/admin/login/")
        assert "Secure" in page.headers["Set-Cookie"] and page.headers["Strict-Transport-Security"]
        assert page.headers["X-Request-ID"] in installation.log
    with urlopen(Request(f"{site}/metrics", headers={"Authorization": "Bearer secret"}), context=trust) as page:
        samples = dict(line.rsplit(" ", 1) for line in page.read().decode().splitlines() if line[0] != "#")
    assert float(samples["slopeasset_last_good_run_age_seconds"]) < 90
    assert sum(float(value) for name, value in samples.items() if name.startswith("slopeasset_slopes")) == 50

    # A workbook this large goes to the worker's prefork pool, which starts a process for the job and one to read it.
    remarks = {f"B{row}": random.Random(row).randbytes(15_000).hex() for row in range(2, 42)}
    book = sheet_of({"A1": "code", "B1": "remark"} | {f"A{row}": f"NEW-{row}" for row in range(2, 42)} | remarks)
    form = encode_multipart(BOUNDARY, {"table": "slopes", "file": ContentFile(book, "ledger.xlsx")})
    headers = {"Authorization": f"Token {token}", "Content-Type": MULTIPART_CONTENT}
    with urlopen(Request(f"{site}/api/v1/imports/", form, headers), context=trust) as answer:
        assert answer.status == 202
    ended = "SELECT status, error FROM slopeasset_job WHERE finished_at IS NOT NULL"
    assert wait_until(lambda: installation.rows(ended), "the import") == [("done", "")]
    wait_until(lambda: installation.rows("SELECT count(*) FROM scoring_score") == [(90,)], "the new slopes' scores")

    _, *web_check = (word.replace("8000", str(web_port)) for word in found["web"]["healthcheck"]["test"])
    assert installation.spawn(*web_check).wait() == 0
    worker_check = found["worker"]["healthcheck"]["test"][1].replace("$$", "$")
    assert installation.spawn("sh", "-c", worker_check).wait() == 0
