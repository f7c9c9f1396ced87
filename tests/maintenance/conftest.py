from decimal import Decimal

import pytest
from django.utils import timezone

from maintenance.models import Measure
from monitoring.models import Downpour, Gauge
from slopes.models import Slope
from tests.records import edit, make_slope

A_HUNDRED_METRES = {"chainage_start": 0, "chainage_end": 100}
IN_THE_RAIN = {"longitude": 108, "latitude": 22}


def coded(*codes):
    return Slope.objects.filter(code__in=codes)


def mine(client, query=""):
    rows, url = [], f"/api/v1/visits/{query}"
    while url:
        page = client.get(url).json()
        rows, url = rows + page["results"], page["next"]
    return rows


def pour(storm, code="G1", longitude=108):
    gauge = Gauge.objects.create(code=code, kind="rain", longitude=longitude, latitude=22)
    now = timezone.now()
    edit(storm, changed_at=now)
    return Downpour.objects.create(gauge=gauge, storm=storm, started_at=now, ended_at=now, level=1, hours=12, total=60)


def price(**unit_costs):
    for need, cost in unit_costs.items():
        assert Measure.objects.filter(need=need).update(unit_cost=Decimal(cost)) == 1


@pytest.fixture
def new_slope(north):
    return lambda code, **fields: make_slope(code, **{"district": north} | A_HUNDRED_METRES | fields)


@pytest.fixture
def api():
    from rest_framework.test import APIClient

    def client_of(user):
        client = APIClient()
        client.force_authenticate(user)
        return client

    return client_of
