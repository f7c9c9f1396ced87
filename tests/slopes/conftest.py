import pytest
from rest_framework.test import APIClient

from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import Options
from slopes.models import Route


@pytest.fixture
def road(db):
    return Route.objects.create(name="G1")


@pytest.fixture
def load(db, tmp_path):
    def run(text, table, user=None, **options):
        (path := tmp_path / "table.csv").write_text(text)
        return import_file(table, path, Options(**options), user)

    return run


@pytest.fixture
def api_of():
    def client_of(user):
        client = APIClient()
        client.force_authenticate(user)
        return client

    return client_of
