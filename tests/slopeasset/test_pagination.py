"""The quicker way to a district's rows finds the same ones. It differs from the plain way only on PostgreSQL."""

from monitoring.models import Instrument
from slopeasset.accounts.access import visible
from slopeasset.common.pagination import read_by_slope
from slopes.models import Failure
from tests.monitoring.records import make_instrument
from tests.records import make_slope


def test_rows_on_no_slope_and_shared_rows_are_found_with_the_districts_own(manager, north, south):
    for district in (north, south):
        slope, name = make_slope(district.name, district=district), district.name
        make_instrument(f"{name} meter", "displacement", slope=slope)
        make_instrument(f"{name} gauge on a slope", "rain", slope=slope)
        make_instrument(f"{name} gauge", "rain", district=district, longitude=110, latitude=30)
        Failure.objects.create(slope=slope, description=name)
        Failure.objects.create(district=district, longitude=110, latitude=30, description=f"{name}, on no slope")

    def found(model, name):
        return sorted(read_by_slope(visible(model.objects.all(), manager), manager).values_list(name, flat=True))

    gauges = [f"{name} {gauge}" for name in ("North", "South") for gauge in ("gauge", "gauge on a slope")]
    assert found(Instrument, "code") == sorted(["North meter", *gauges])
    assert found(Failure, "description") == ["North", "North, on no slope"]
