import pytest

from tests.monitoring.records import make_instrument
from tests.records import edit


@pytest.fixture
def meter(slope):
    return make_instrument("D-1", "displacement", slope=slope, warning=10, alarm=20, rate_warning=2, rate_alarm=5)


@pytest.fixture
def gauge(slope, north):
    """It stands 3 km from the slope."""
    edit(slope, longitude=110.0, latitude=30.0)
    return make_instrument("RG-1", "rain", longitude=110.0, latitude=30.027, district=north)
