"""A real server, sent small files that once took gigabytes."""

import json
import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from uuid import uuid4

import psutil
import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from slopeasset.common.confined import WHOLE_INSTALLATION
from tests.servers import wait_until
from tests.slopeasset.tabular import costly_files as costly

pytestmark = [pytest.mark.servers, pytest.mark.any_database]
MOST_GROWTH_MEGABYTES = 200
SEED = """
from django.core.management import call_command
from tests.records import inspect, make_slope
User.objects.create_superuser("admin")
call_command("create_token", "admin")
print(inspect(make_slope("N-1")).uuid)
"""


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000


@pytest.mark.skipif(not psutil.LINUX, reason="reads the peak of memory from /proc")
def test_serve_refuses_costly_uploads_and_stays_small(installation):
    installation.start_migrated()
    token, inspection = installation.python(SEED).split()[-2:]
    url, server = installation.serve(), installation.processes[-1]

    def ask(address, body=None, kind="application/json"):
        request = Request(f"{url}/api/v1/{address}", body, {"Authorization": f"Token {token}", "Content-Type": kind})
        try:
            with urlopen(request) as response:
                return json.load(response)
        except HTTPError as refusal:
            return json.load(refusal)

    def send(address, content, **fields):
        form = encode_multipart(BOUNDARY, fields | {"file": ContentFile(content, "upload")})
        return ask(address, form, MULTIPART_CONTENT)

    def report_on(content):
        address = f"imports/{send('imports/', content, table='slopes', dry_run='true')['id']}/"
        wait_until(lambda: ask(address)["state"] != "working", "the file to be read")
        return ask(address)["report"]

    assert report_on(b"code\nA\n")["new"] == 1
    before = peak_megabytes(server)
    assert "32,000 characters" in report_on(costly.one_long_text_in_every_row())["errors"][0]["message"]
    assert "MB of memory" in report_on(costly.millions_of_styles())["errors"][0]["message"]
    assert "500 columns" in report_on(costly.map_with_many_keys())["errors"][0]["message"]
    stray = report_on(costly.with_a_stray_cell())
    assert (stray["new"], stray["errors"]) == (1, []) and "Row 1048576" in stray["notes"][0]
    assert "2,000 keys" in ask("slopes/", json.dumps(costly.many_keys()).encode())["detail"]
    long_code = json.dumps({"code": "x" * 9_000_000}).encode()
    for _again in range(30):
        assert "code" in ask("slopes/", long_code)
    for side in (7000, 13_000):
        assert "25 as WebP" in send("photos/", costly.webp_of(side), id=uuid4(), inspection=inspection)["file"][0]

    def importing():
        return [child for child in psutil.Process(server.pid).children() if WHOLE_INSTALLATION in child.cmdline()]

    # A large table is checked in a process of its own. It is killed here as a machine that is out of memory would.
    large = send("imports/", b"code\n" + b"A\n" * 1_100_000, table="slopes")
    wait_until(importing, "the import's process", pause=0.02)[0].kill()
    wait_until(lambda: ask(f"imports/{large['id']}/")["state"] == "failed", "the import to fail")
    [(error, attempts)] = installation.rows("SELECT error, attempts FROM slopeasset_job WHERE status = 'failed'")
    assert "lack of memory" in error and attempts == 1
    print(f"Peak of serve: {before:.0f} MB before, {peak_megabytes(server):.0f} MB after")
    assert server.poll() is None and peak_megabytes(server) < before + MOST_GROWTH_MEGABYTES
