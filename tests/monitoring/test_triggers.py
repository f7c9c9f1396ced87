"""Triggers as data, their fitting, and forecasts."""

import re
from datetime import date, datetime, timedelta
from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from monitoring.models import Downpour, RainForecast, RainTrigger, Reading
from monitoring.services import fitting, forecasts
from monitoring.services.outlook import Outlooks
from monitoring.services.starters import add_starter_triggers
from monitoring.services.triggers import Triggers
from slopeasset.accounts.models import User
from slopeasset.tabular.models import Import
from slopes.models import Failure, Route, Stretch
from tests.monitoring.records import make_instrument, send, send_at
from tests.records import edit

JSON = "application/json"
FIRST_DAY, UNTIL = date(2015, 1, 1), date(2018, 6, 30)


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def test_own_triggers_replace_others_level_by_level(gauge):
    stretch = Stretch.objects.create(route=Route.objects.create(name="G1"), gauge=gauge.code)
    own = RainTrigger.objects.create(gauge_id=gauge.pk, level="watch", hours=24, millimetres=10)
    closing = RainTrigger.objects.create(stretch=stretch, level="close", millimetres=15)
    rows = Triggers().rows(gauge.pk, stretch.pk)
    assert [row for row in rows if row.level != "patrol"] == [own, closing] and len(rows) == 7
    send(gauge, [8, 8])
    assert Downpour.objects.get().level == 1
    assert (Outlooks().of("RG-1").now.level, Outlooks().of("RG-1", stretch.pk).now.level) == ("watch", "close")


def test_a_district_engineer_sets_their_own_gauges_triggers_alone(client, gauge, engineer):
    client.force_login(engineer)
    trigger, agency = {"level": "patrol", "hours": 6, "millimetres": 30}, RainTrigger.objects.first()
    assert client.post("/api/v1/rain-triggers/", trigger, JSON).status_code == 400
    assert client.patch(f"/api/v1/rain-triggers/{agency.pk}/", {"gauge": "RG-1"}, JSON).status_code == 400
    assert client.post("/api/v1/rain-triggers/", trigger | {"gauge": "RG-1"}, JSON).status_code == 201
    add = reverse("admin:monitoring_raintrigger_add")
    assert "outside your districts" in client.post(add, trigger).text
    assert client.post(add, trigger | {"gauge": gauge.pk}).status_code == 302


def test_edited_rule_sets_become_triggers_and_the_rules_api_still_answers(client, viewer):
    migration = import_module("monitoring.migrations.0007_triggers_from_rule_sets")
    starter = {name: value for name, (_level, _hours, value) in migration.FIELDS.items()}
    in_use = SimpleNamespace(name="Wary", **starter | {"rain_12h": 40})
    draft = SimpleNamespace(name="Draft", **starter | {"rain_day": 70})
    latest = SimpleNamespace(order_by=lambda name: SimpleNamespace(first=lambda: in_use))
    rule_sets = SimpleNamespace(exclude=lambda **query: latest, order_by=lambda name: [in_use, draft])
    models = {"slopes.RuleSet": SimpleNamespace(objects=rule_sets), "monitoring.RainTrigger": RainTrigger}
    RainTrigger.objects.all().delete()
    migration.keep_edited_values(SimpleNamespace(get_model=models.get), None)
    add_starter_triggers()
    client.force_login(viewer)
    assert client.get("/api/v1/rules/").json().items() >= (starter | {"rain_12h": 40}).items()
    assert RainTrigger.objects.get(retired=True).millimetres == 70


def made_up_years(gauge, seed_after):
    """Six years of daily rain and counts of failures, of which those after UNTIL depend on the seed."""
    days = [FIRST_DAY + timedelta(days=count) for count in range(2190)]
    cut = days.index(UNTIL) + 1
    rain = np.random.default_rng(1).gamma(0.15, 60, len(days)).round(1)
    rain[cut:] = np.random.default_rng(seed_after).gamma(0.15, 30 * seed_after, len(days) - cut).round(1)
    counts = np.random.default_rng(2).poisson((rain / 40) ** 2)
    send_at(gauge, [int(timezone.make_aware(datetime(*day.timetuple()[:3])).timestamp()) for day in days], rain)
    return dict(zip(days, counts.tolist(), strict=True))


def test_nothing_after_the_date_influences_the_fit(gauge):
    first = fitting.fit(UNTIL, User.command_line(), counts=made_up_years(gauge, 2))
    counts = made_up_years(gauge, 7)
    send(gauge, [9] * 3000)  # it is now read every hour
    second = fitting.fit(UNTIL, User.command_line(), counts=counts)
    assert (first.triggers, first.least_failures) == (second.triggers, second.least_failures)
    assert first.fitted[0].before == second.fitted[0].before and first.fitted[0].after != second.fitted[0].after


def test_an_engineer_fits_to_stored_failures_and_adopts_for_a_gauge(client, gauge, north, engineer):
    counts = made_up_years(gauge, 2)
    off_register = {"district": north, "longitude": 110, "latitude": 30, "is_history": True}
    Failure.objects.bulk_create(Failure(date=day, **off_register) for day in counts for _ in range(counts[day]))
    client.force_login(engineer)
    page = client.post(reverse("admin:monitoring_raintrigger_fit"), {"until": UNTIL, "gauge": "RG-1"})
    fit = page.context["fit"]
    assert fit.fitted[0].after.percent_caught > 70 and not RainTrigger.objects.exclude(gauge=None).exists()
    for _twice in range(2):
        client.post(re.search(r'href="(\S+adopt/\S+)"', page.text)[1], {"confirmed": ""})
    in_force = Triggers().at(gauge.pk)
    assert {one for one in in_force if one.level < 4 and one.hours >= 24} == set(fit.triggers)
    assert len(in_force) == 12 and any(one.hours == 1 for one in in_force)


def test_too_few_failures_are_refused(gauge, slope):
    send(gauge, [1] * 400, every=24)
    Failure.objects.create(slope=slope, date=timezone.localdate() - timedelta(days=390))
    with pytest.raises(CommandError, match="ten days with failures"):
        run("fit_rain_triggers", "--until", timezone.localdate())


def test_hong_kong_fitted_to_2002_catches_later_bad_days(db, shared_data):
    path = shared_data / "files" / "hong-kong-rain-and-landslides.csv"
    make_instrument("HKO", "rain")
    run("import_readings", path, "--instrument", "HKO")
    printed = run("fit_rain_triggers", "--until", "2002-12-31", "--failures", path)
    caught, false_days = re.search(r"patrol: .*\n  after .*\((\S+) %\), (\S+) false", printed).groups()
    assert "5 or more" in printed and float(caught) >= 61 and float(false_days) <= 4


def periods(*rain):
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    return [{"time": (now + timedelta(hours=hour)).isoformat(), "value": mm} for hour, mm in enumerate(rain, 2)]


def test_a_newer_forecast_replaces_an_older_and_none_is_a_reading(client, gauge, manager, outsider):
    def post(*rain, hours_old):
        issued = timezone.now() - timedelta(hours=hours_old)
        return client.post(
            "/api/v1/rain-forecasts/", {"gauge": "RG-1", "issued_at": issued, "periods": periods(*rain)}, JSON
        )

    client.force_login(outsider)
    assert post(1, 1, hours_old=0).status_code == 400
    client.force_login(manager)
    newer = post(60, 60, hours_old=1).json()
    post(0, 0, hours_old=13)
    assert [one["id"] for one in client.get("/api/v1/rain-forecasts/").json()["results"]] == [newer["id"]]
    outlook = Outlooks().of("RG-1")
    assert outlook.ahead.level == "close" and not outlook.forecast.is_stale and not outlook.is_known
    assert not Reading.objects.exists() and not Downpour.objects.exists()
    client.post(f"/api/v1/rain-forecasts/{newer['id']}/withdraw/")
    assert Outlooks().of("RG-1").ahead is None and forecasts.in_use().get().is_stale


def test_a_file_of_daily_forecasts_is_stored_once_and_can_be_undone(gauge, tmp_path):
    today, path = timezone.localdate(), tmp_path / "forecast.csv"
    path.write_text(f"gauge,date,rain (in)\nRG-1,{today},0\nRG-1,{today + timedelta(days=1)},5\n")
    run("import_rain_forecasts", path)
    with time_machine.travel(timezone.now() + timedelta(hours=13)):
        assert "2 unchanged" in run("import_rain_forecasts", path) and RainForecast.objects.get().is_stale
    assert timezone.localdate(Outlooks().of("RG-1").ahead.time) == today + timedelta(days=1)
    assert RainForecast.objects.get().total == 127
    run("undo_import", Import.objects.get().pk, "--yes")
    assert not forecasts.in_use().exists()


def test_a_gauge_that_misses_readings_is_not_known_to_be_dry(gauge):
    edit(gauge, interval=60)
    send(gauge, [0] * 10, ago=4)
    assert not Outlooks().of("RG-1").is_known and Outlooks().of("RG-1").dry_hours is None
    send(gauge, [0])
    assert not Outlooks().of("RG-1").is_known and Outlooks().of("RG-1").dry_hours == 1
