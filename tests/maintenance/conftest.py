from decimal import Decimal

import pytest

from maintenance.models import Measure
from tests.records import make_slope

A_HUNDRED_METRES = {"chainage_start": 0, "chainage_end": 100}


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
