import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from monitoring.models import Alarm, Reading
from slopeasset.accounts.models import Token
from tests.monitoring.records import send, stored_values
from tests.records import open_causes


def client_of(user, **scope):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {Token.issue(user, **scope)[1]}")
    return client


def post(client, body, path="readings"):
    return client.post(f"/api/v1/{path}/", body, format="json")


def reading(**fields):
    return {"instrument": "D-1", "time": "2025-05-01T08:00", "value": 1} | fields


def test_a_logger_posts_a_batch_that_raises_an_alarm_and_can_do_nothing_else(meter, slope, engineer):
    logger = client_of(engineer, scope="readings")
    batch = [reading(time=timezone.now().isoformat(), value=25), reading(value=None), reading(value=-9999)]
    same = {"corrected": 0, "discarded": 0, "missing": 2}
    assert post(logger, batch).json() == same | {"created": 1, "repeated": 0, "alarms": ["D-1"]}
    assert post(logger, batch).json() == same | {"created": 0, "repeated": 1, "alarms": []}
    assert post(logger, {"note": "x"}, f"alarms/{Alarm.objects.get().pk}/clear").status_code == 403
    assert logger.get("/api/v1/readings/?instrument=D-1").status_code == 403
    assert open_causes(slope) == {"alarm"}


def test_a_time_with_no_zone_is_local(meter, engineer, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    answer = post(client_of(engineer), [reading(), reading(time="2025-05-01T00:00Z")]).json()
    assert (answer["created"], answer["repeated"]) == (1, 1)


@pytest.mark.parametrize(
    "bad",
    [
        *(reading(value=value) for value in (2, True, "much", "nan", [1], 10**30)),
        *(reading(time=time) for time in ("2999-01-01", "9999-12-31T23:59-12:00", "0001-01-01", "May", 5, None)),
        *(reading(instrument=code) for code in ("D-9", ["D-1"])),
        reading(unit="cm"),
        "D-1",
    ],
)
def test_one_bad_reading_refuses_the_batch_and_is_named(meter, engineer, bad):
    answer = post(client_of(engineer), [reading(), bad])
    assert (answer.status_code, list(answer.json())) == (400, ["1"]) and not Reading.objects.exists()


def test_only_office_staff_of_its_district_feed_an_instrument(meter, gauge, outsider, viewer, manager):
    for code in ("D-1", "RG-1"):
        answers = [post(client_of(user), [reading(instrument=code)]) for user in (outsider, viewer, manager)]
        assert [answer.status_code for answer in answers] == [400, 403, 201]


def test_readings_are_read_back_in_pages(meter, viewer, outsider):
    send(meter, [1, 2, 3])
    client, address, values = client_of(viewer), "/api/v1/readings/?instrument=D-1&page_size=2", []
    assert client_of(outsider).get(address).json()["results"] == []
    while address:
        page = client.get(address).json()
        address, values = page["next"], values + [row["value"] for row in page["results"]]
    assert values == stored_values(meter)


def test_other_districts_see_a_gauge_but_cannot_change_it_or_learn_its_slope(meter, slope, manager, outsider):
    assert post(client_of(manager), {"code": "RG", "kind": "rain", "slope": "N-1"}, "instruments").status_code == 201
    client = client_of(outsider)
    assert [(row["code"], row["slope"]) for row in client.get("/api/v1/instruments/").json()["results"]] == [
        ("RG", None)
    ]
    assert client.patch("/api/v1/instruments/RG/", {"retired": True}, format="json").status_code == 403


def test_whoever_adds_a_gauge_can_feed_it(manager):
    client = client_of(manager)
    assert post(client, {"code": "RG", "kind": "rain"}, "instruments").json()["district"] == "North"
    assert post(client, [reading(instrument="RG")]).status_code == 201


def test_a_changed_level_shows_in_the_answer(meter, engineer):
    send(meter, [5])
    answer = client_of(engineer).patch("/api/v1/instruments/D-1/", {"warning": 4}, format="json")
    assert answer.json()["state"]["warning"] is True


def test_an_alarm_is_cleared_with_a_note(meter, slope, engineer, viewer):
    send(meter, [25])
    client = client_of(engineer)
    (alarm,) = client.get("/api/v1/alarms/?open=true").json()["results"]
    path = f"alarms/{alarm['id']}/clear"
    assert (post(client_of(viewer), {"note": "x"}, path).status_code, post(client, {}, path).status_code) == (403, 400)
    assert post(client, {"note": "Seen"}, path).json()["cleared_by"] == "engineer" and not open_causes(slope)
