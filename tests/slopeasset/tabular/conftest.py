import pytest
from django.db import transaction
from rest_framework.test import APIClient

from scoring.tasks import rescore
from slopeasset.common import jobs
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import read_records
from slopes.signals import slopes_changed
from slopes.tables import SLOPES


@pytest.fixture
def file(tmp_path):
    """Text or bytes as a file. A path is passed through."""

    def make(content, name="table.csv"):
        if not isinstance(content, str | bytes):
            return content
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def read(file):
    return lambda content, table=SLOPES, **options: read_records(table, file(content), Options(**options))


@pytest.fixture
def announced():
    """The slopes sent for re-scoring, which these tests leave undone."""
    heard = []

    def listen(slope_ids, **kwargs):
        heard.extend(slope_ids)

    slopes_changed.disconnect(rescore)
    slopes_changed.connect(listen)
    yield heard
    slopes_changed.disconnect(listen)
    slopes_changed.connect(rescore)


@pytest.fixture
def load(db, file, announced):
    def run(content, table=SLOPES, user=None, dry_run=False, **options):
        return import_file(table, file(content), Options(**options), user, dry_run=dry_run)

    return run


@pytest.fixture
def jobs_run_at_commit(monkeypatch):
    monkeypatch.setattr(jobs, "enqueue", lambda task, job_id: transaction.on_commit(lambda: task(job_id)))


@pytest.fixture
def office(client, manager):
    client.force_login(manager)
    return client


@pytest.fixture
def api(manager):
    client = APIClient()
    client.force_authenticate(manager)
    return client
