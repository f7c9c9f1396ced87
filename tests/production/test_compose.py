"""docker-compose.yml, checked by Compose itself, and its own commands run as plain processes."""

import json
import os
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.conftest import require
from tests.servers import ROOT, free_port, is_listening, wait_until

pytestmark = pytest.mark.servers

FILLED_IN = {
    "POSTGRES_PASSWORD": "one",
    "REDIS_PASSWORD": "two",
    "SLOPEASSET_SITE_URL": "https://slopes.example.org",
    "SLOPEASSET_TIME_ZONE": "Asia/Shanghai",
    "SLOPEASSET_TLS": "internal",
}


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


def test_the_services_run_score_and_serve_over_https(installation, postgres, redis, tmp_path):
    caddy, web_port, https_port = require("caddy"), free_port(), free_port()
    site = f"https://localhost:{https_port}"
    found = services(SLOPEASSET_SITE_URL=site)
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
    here = {"0.0.0.0": "127.0.0.1", "8000": str(web_port), "/etc/caddy/Caddyfile": "Caddyfile", "caddy": caddy}

    def start(name):
        return installation.spawn(*(here.get(word, word) for word in found[name]["command"]))

    assert start("migrate").wait() == 0, installation.log
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
    installation.python("from benchmarks.nightly import seed; seed(50, 1)")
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

    _, *web_check = (word.replace("8000", str(web_port)) for word in found["web"]["healthcheck"]["test"])
    assert installation.spawn(*web_check).wait() == 0
    worker_check = found["worker"]["healthcheck"]["test"][1].replace("$$", "$")
    assert installation.spawn("sh", "-c", worker_check).wait() == 0
