"""Listing, correcting, withdrawing and restoring readings."""

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from monitoring.models import Alarm, Downpour
from monitoring.services import corrections
from monitoring.services.reading_pages import page_of
from monitoring.services.series import FOREVER, moment
from monitoring.tables import READINGS
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.importer import import_file
from tests.conftest import sign_in
from tests.monitoring.records import hours_ago, notices, send, send_at, state_of, stored_values
from tests.monitoring.test_api import client_of, post, reading
from tests.records import open_causes


@pytest.fixture
def times():
    return hours_ago([3, 2, 1]).tolist()


def act(client, instrument, page, time, seen, **answers):
    address = f"{instrument.page_url(f'{page}_reading')}?time={time}&value={seen}"
    return client.post(address, {"reason": "Misread", "confirmed": ""} | answers, follow=True)


def test_a_withdrawn_reading_is_shown_counts_for_nothing_and_can_be_restored(client, meter, engineer, times):
    send_at(meter, times, [1, 2, 15])
    client.force_login(engineer)
    listed = act(client, meter, "withdraw", times[2], 15).text
    assert "<s>15</s>" in listed and "Misread" in listed
    assert (stored_values(meter), state_of(meter).value, state_of(meter).is_warning) == ([1, 2], 2, False)
    entry = AuditEntry.objects.filter(kind="monitoring.instrument").latest("pk")
    assert entry.user == engineer
    assert entry.changes == {"reason": [None, "Misread"], moment(times[2]).isoformat(): [15, None]}
    assert "withdrawn already" in act(client, meter, "withdraw", times[2], 15).text
    assert "<s>15</s>" not in act(client, meter, "restore", times[2], 15).text
    assert stored_values(meter) == [1, 2, 15] and state_of(meter).is_warning


def test_a_discarded_value_does_not_come_back_but_another_does(meter, engineer, times, tmp_path):
    path = tmp_path / "logger.csv"
    path.write_text("instrument,time,value\n" + "".join(f"D-1,{moment(time).isoformat()},15\n" for time in times))
    import_file(READINGS, path)
    corrections.withdraw(meter, times[0], times[0], engineer, "Knocked")
    corrections.correct(meter, times[1], 15, 1.5, engineer, "A typo")
    assert "not stored again: 2" in " ".join(import_file(READINGS, path).notes)
    receipt = send_at(meter, times, [15] * 3)
    assert (receipt.discarded, receipt.repeated, stored_values(meter)) == (2, 1, [1.5, 15])
    send_at(meter, times[:1], [1])
    corrections.correct(meter, times[1], 1.5, 15, engineer, "Right after all")
    assert stored_values(meter) == [1, 15, 15] and not send_at(meter, times[1:], [15, 15]).discarded
    with pytest.raises(ValidationError):
        corrections.restore(meter, times[0], times[0], "It would replace the newer value")


def test_a_correction_notices_a_colleagues_and_refuses_an_impossible_value(client, gauge, engineer, times):
    send_at(gauge, times, [1, 70, 1])
    client.force_login(engineer)
    for impossible in (-3, -9999, "nan"):
        act(client, gauge, "correct", times[1], 70, value=impossible)
    send_at(gauge, times[1:2], [60])
    assert "changed this reading to 60" in act(client, gauge, "correct", times[1], 70, value=7).text
    assert stored_values(gauge) == [1, 60, 1]
    act(client, gauge, "correct", times[1], 60, value=7)
    assert stored_values(gauge) == [1, 7, 1] and not Downpour.objects.exists()


def test_only_its_districts_office_staff_change_a_reading_or_learn_who_did(
    client, gauge, engineer, viewer, outsider, times
):
    send_at(gauge, times, [1, 2, 3])
    corrections.withdraw(gauge, times[0], times[0], engineer, "A bird's bath")
    for user in (viewer, outsider):
        client.force_login(user)
        listed = client.get(gauge.readings_url).text
        assert ("bath" in listed, "withdraw_reading" in listed) == (user == viewer, False)
        assert act(client, gauge, "withdraw", times[1], 2).status_code == 403


def test_withdrawing_every_reading_leaves_an_instrument_with_none(meter, slope, engineer, times):
    send_at(meter, times, [1, 25, 15])
    assert corrections.withdraw(meter, times[0], times[2], engineer, "Another slope's file") == 3
    assert (state_of(meter).read_at, state_of(meter).is_warning) == (None, False)
    assert Alarm.objects.get().is_disproved and open_causes(slope) == {"alarm"}
    Alarm.objects.get().clear(engineer, "Seen")
    corrections.restore(meter, times[0], times[2], "It was the right file")
    assert open_causes(slope) == {"alarm"} and notices("alarm").count() == 2


def test_withdrawing_the_last_reading_does_not_raise_a_cleared_alarm_again(meter, slope, engineer, times):
    send_at(meter, times, [1, 25, 2])
    Alarm.objects.get().clear(engineer, "Seen")
    corrections.withdraw(meter, times[2], times[2], engineer, "Knocked")
    assert not open_causes(slope)


def test_the_api_withdraws_and_restores_but_not_for_a_logger(meter, engineer, outsider):
    client, asked = client_of(engineer), {"instrument": "D-1", "time": "2025-05-01T08:00", "reason": "Knocked"}
    post(client, [reading(), reading(time="2025-05-01T09:00", value=2), reading(time="2025-05-01T10:00", value=3)])
    for refused, body, status in [
        (client_of(engineer, scope="readings"), asked, 403),
        (client_of(outsider), asked, 400),
        (client, asked | {"reason": ""}, 400),
        (client, asked | {"until": "2025-04-01T08:00"}, 400),
    ]:
        assert post(refused, body, "readings/withdraw").status_code == status
    assert post(client, asked | {"until": "2025-05-01T09:00"}, "readings/withdraw").json() == {"count": 2}
    assert post(client, [reading()]).json()["discarded"] == 1 and stored_values(meter) == [3]
    withdrawn = client.get("/api/v1/readings/?instrument=D-1&withdrawn=true").json()["results"]
    assert [row["value"] for row in withdrawn] == [1, 2]
    assert post(client, asked, "readings/restore").json() == {"count": 1} and stored_values(meter) == [1, 3]


def test_the_pages_hold_each_time_once_in_either_direction(meter, engineer):
    times = hours_ago(np.arange(120)).tolist()
    send_at(meter, times, [1] * 120)
    corrections.withdraw(meter, times[60], times[40], engineer, "Knocked")
    pages = [page_of(meter, FOREVER)]
    while pages[-1].older:
        pages.append(page_of(meter, pages[-1].older))
    assert [line.time for page in pages for line in page.lines] == times
    assert page_of(meter, pages[2].newer) == pages[1] and pages[0].newer is None
    assert [line.time for line in page_of(meter, FOREVER, only_discarded=True).lines] == times[40:61]


def test_whoever_comes_second_to_clear_an_alarm_is_told_who_came_first(client, meter, engineer, manager):
    send(meter, [25])
    Alarm.objects.get().clear(engineer, "A lorry")
    client.force_login(manager)
    address = reverse("admin:monitoring_alarm_clear", args=[Alarm.objects.get().pk])
    for answer in (client.get(address), client.post(address, {"note": "Mine", "confirmed": ""})):
        assert answer.text.count("engineer already cleared this alarm") == 1
    assert "Mine" in answer.text and Alarm.objects.get().note == "A lorry"


@pytest.mark.browser
def test_a_typo_is_found_from_its_alarm_and_put_right(live_server, browser, meter, slope, engineer):
    send(meter, [1, 1.1, 120, 1.3], every=6)
    page = browser.new_page()
    sign_in(page, live_server.url + slope.get_absolute_url(), engineer)
    page.click("text=See the reading")
    page.click("tr:has-text('120') >> text=Correct")
    page.fill("[name=value]", "1.2")
    page.fill("[name=reason]", "The point was left out")
    page.click("[name=confirmed]")
    page.wait_for_selector("text=no other reaches the alarm level")
    page.click("text=Clear the alarm")
    page.fill("[name=note]", "A typo")
    page.dblclick("[name=confirmed]")
    page.wait_for_selector("text=The alarm is cleared.")
    assert stored_values(meter) == [1, 1.1, 1.2, 1.3] and not open_causes(slope)
