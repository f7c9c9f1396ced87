import numpy as np
import pytest
from django.urls import reverse

from demo.instruments import add_monitoring
from monitoring.models import Alarm, Gauge, Instrument, Storm
from tests.conftest import sign_in
from tests.monitoring.records import make_instrument, send
from tests.records import edit, open_causes


def address(name, *args):
    return reverse(f"admin:monitoring_{name}", args=args)


def test_ten_years_are_thinned_without_losing_a_peak(client, viewer, meter, gauge):
    values, rain = np.zeros(14_600), np.full(14_600, 0.5)
    values[[4321, 9876]], rain[5000] = [77, -66], 300
    send(meter, values, every=6)
    send(gauge, rain, every=6)
    client.force_login(viewer)
    chart = client.get(address("instrument_chart", meter.pk), {"gauge": "RG-1"}).json()
    _times, lows, highs = zip(*chart["values"], strict=True)
    assert len(lows) <= 500 and len(chart["rain"]) <= 500
    assert (min(lows), max(highs), max(total for _time, total in chart["rain"])) == (-66, 77, 301.5)


def test_every_page_opens_and_none_shows_another_districts_slope(client, meter, gauge, manager, viewer, outsider):
    send(meter, [1, 25])
    send(gauge, [0, 60])
    on_slope = make_instrument("RG-2", "rain", slope=meter.slope)
    lists = [address(f"{name}_changelist") for name in ("instrument", "gauge", "alarm", "storm", "downpour")]
    shared = [gauge.get_absolute_url(), on_slope.get_absolute_url(), address("storm_change", Storm.objects.get().pk)]
    own = [
        meter.get_absolute_url(),
        address("instrument_chart", meter.pk),
        address("alarm_change", Alarm.objects.get().pk),
    ]
    for user in (manager, viewer):
        client.force_login(user)
        assert {client.get(page).status_code for page in lists + shared + own} == {200}
    client.force_login(outsider)
    assert not any("N-1" in client.get(page).text for page in lists + shared)
    assert 200 not in {client.get(page).status_code for page in own}
    assert client.post(gauge.get_absolute_url(), {"code": "mine"}).status_code == 403


def test_a_manager_adds_a_gauge_and_names_it_for_a_slope(client, manager, slope):
    client.force_login(manager)
    client.post(address("gauge_add"), {"code": "RG-7"})
    gauge = Gauge.objects.get()
    client.post(address("owngauge_add"), {"slope": slope.pk, "gauge": gauge.pk})
    assert gauge.is_kept_by(manager) and slope.own_gauge.gauge == gauge


def test_the_lists_lead_to_the_upload_pages(client, manager):
    client.force_login(manager)
    for button, table in (("gauge_import_file", "instruments"), ("instrument_import_readings", "readings")):
        answer = client.get(address(button), follow=True)
        assert answer.status_code == 200 and answer.redirect_chain[0][0].endswith(f"table={table}")


def test_only_a_post_by_office_staff_clears_an_alarm(client, meter, slope, viewer, engineer):
    send(meter, [25])
    page, answer = address("alarm_clear", Alarm.objects.get().pk), {"note": "Seen", "confirmed": ""}
    client.force_login(viewer)
    client.post(page, answer)
    client.force_login(engineer)
    client.get(page, answer)
    assert open_causes(slope) == {"alarm"}
    client.post(page, answer)
    assert not open_causes(slope)


def test_the_demo_has_a_storm_a_creeping_slope_and_a_silent_meter(slope):
    edit(slope, longitude=110.0, latitude=30.0)
    add_monitoring(np.random.default_rng(1))
    assert Storm.objects.count() == 1 and Alarm.objects.get().instrument.state.failure_likeliest
    assert Instrument.objects.get(state__silent=True).code == "CM-1"


@pytest.mark.browser
def test_the_slope_page_draws_movement_against_rain(live_server, browser, meter, gauge, engineer):
    send(meter, np.arange(30) / 10, every=24)
    send(gauge, [5] * 30, every=24)
    page = browser.new_page()
    sign_in(page, live_server.url + meter.slope.get_absolute_url(), engineer)
    chart = "Chart.getChart(document.querySelector('.readings-chart canvas'))"
    lengths = f"() => {chart}?.data.datasets.map(set => set.data.length)"
    assert page.wait_for_function(lengths).json_value()[:3] == [30, 2, 2]
    page.click(".readings-chart button[value='7']")
    page.wait_for_function(f"({lengths})()?.[0] === 8")
    assert page.evaluate(lengths)[3] in (7, 8)
