"""Asking a running server, as a program or an administrator does."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from uuid import uuid4

# A short lease, so that pulses, sweeps and the watch come round within a test's patience.
WATCHED = {
    "SLOPEASSET_LEASE_SECONDS": "2",
    "SLOPEASSET_METRICS_TOKEN": "secret",
    "SLOPEASSET_EMAIL_URL": "consolemail://",
    "PYTHONUNBUFFERED": "1",
}
SEED = """
from django.core.management import call_command
from django.test import Client
from tests.conftest import PASSWORD
from tests.records import make_slope
make_slope("N-1", wall=False)
client = Client()
client.force_login(User.objects.create_superuser("administrator", "administrator@example.org", PASSWORD))
print(client.session.session_key)
call_command("create_token", "administrator")
"""


class Site:
    def __init__(self, installation, patience=25):
        self.installation, self.patience = installation, patience
        installation.env |= WATCHED
        self.session, self.token = installation.python(SEED).split()

    def serve(self):
        self.url = self.installation.serve()
        self.server = self.installation.processes[-1]

    def ask(self, path, body=None, **headers):
        """The status and the text. A request that hangs fails the test."""
        try:
            with urlopen(Request(self.url + path, body, headers), timeout=self.patience) as response:
                return response.status, response.read().decode()
        except HTTPError as refusal:
            return refusal.code, refusal.read().decode()

    def post(self, path, body, content_type="application/json"):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": content_type}
        status, text = self.ask(f"/api/v1/{path}/", body, **headers)
        return status, json.loads(text)

    def report_a_crack(self):
        report = {"id": str(uuid4()), "slope": "N-1", "description": "A crack"}
        return self.post("urgent-reports", json.dumps(report).encode())

    def page(self, path="/admin/"):
        return self.ask(path, Cookie=f"sessionid={self.session}")[1]

    def metrics(self):
        lines = self.ask("/metrics", Authorization="Bearer secret")[1].splitlines()
        samples = (line.removeprefix("slopeasset_").rsplit(" ", 1) for line in lines if line[0] != "#")
        return {name: float(value) for name, value in samples}

    def troubles(self):
        return {name.split('"')[1] for name, value in self.metrics().items() if name.startswith("trouble") and value}
