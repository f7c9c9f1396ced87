"""Loading readings beside a bare insert, and charting ten years: python -m benchmarks.monitoring [--readings N]

Every load starts from an empty table. Each kind runs in a process of its own, since the millions of objects that one
leaves scattered in memory would slow the next.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from benchmarks.harness import DATABASES, scratch_installation, step_in, timed

step = partial(step_in, "benchmarks.monitoring")
INSTRUMENTS = 20  # one in four is a rain gauge
STEP = 600
Load = Callable[[], object]
Readings = tuple[np.ndarray, np.ndarray, np.ndarray]  # instruments' ids, times and values


def prepare() -> None:
    from monitoring.models import Instrument
    from slopeasset.accounts.models import User
    from tests.records import make_slope

    User.objects.create_user("engineer", role="engineer", all_districts=True)
    for n in range(INSTRUMENTS):
        if n % 4:
            slope = make_slope(f"S-{n}")
            Instrument.objects.create(code=f"D-{n}", kind="displacement", slope=slope, alarm=100, rate_alarm=5)
        else:
            Instrument.objects.create(code=f"RG-{n}", kind="rain")


def simulate(instruments: list[Any], each: int) -> Readings:
    """Ten-minute readings up to now, in order of time as a logger writes them."""
    rng = np.random.default_rng(each)
    series = [
        (rng.random(each) < 0.04) * rng.exponential(0.8, each).round(1)
        if instrument.is_gauge
        else (np.linspace(0, 60, each) + rng.normal(0, 0.5, each)).round(2)
        for instrument in instruments
    ]
    times = int(time.time()) // STEP * STEP - STEP * np.arange(each)[::-1]
    ids = np.tile([instrument.pk for instrument in instruments], each)
    return ids, np.repeat(times, len(instruments)), np.column_stack(series).ravel()


def as_written(ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> zip:
    from monitoring.models import Instrument

    code_of = dict(Instrument.objects.values_list("pk", "code"))
    texts = times.astype("datetime64[s]").astype(str).tolist()
    return zip(map(code_of.get, ids.tolist()), texts, values.tolist(), strict=True)


def bare_insert(readings: Readings) -> Load:
    from monitoring.models import Reading
    from monitoring.services.readings import COLUMNS
    from slopeasset.common import bulk

    return partial(bulk.insert, Reading, COLUMNS, list(zip(*(column.tolist() for column in readings), strict=True)))


def bulk_create(readings: Readings) -> Load:
    from monitoring.models import Reading

    rows = list(zip(*(column.tolist() for column in readings), strict=True))
    return lambda: Reading.objects.bulk_create(
        (Reading(instrument_id=pk, time=at, value=value) for pk, at, value in rows), batch_size=5000
    )


def from_arrays(readings: Readings) -> Load:
    from monitoring.services.readings import receive

    return partial(receive, *readings)


def from_csv(readings: Readings) -> Load:
    from monitoring.tables import READINGS
    from slopeasset.tabular.importer import import_file

    path = Path(os.environ["SLOPEASSET_DATA_DIR"], "readings.csv")
    lines = (f"{code},{text},{value}\n" for code, text, value in as_written(*readings))
    path.write_text("instrument,time,value\n" + "".join(lines))
    return partial(import_file, READINGS, path)


def by_api(readings: Readings) -> Load:
    from monitoring.api.views import MOST_IN_A_BATCH

    starts = range(0, len(readings[0]), MOST_IN_A_BATCH)
    bodies = [as_body(*(column[start : start + MOST_IN_A_BATCH] for column in readings)) for start in starts]
    post = poster()
    return lambda: [post(body) for body in bodies]


def as_body(*readings: np.ndarray) -> bytes:
    return orjson.dumps([{"instrument": code, "time": at, "value": value} for code, at, value in as_written(*readings)])


def poster() -> Callable[[bytes], None]:
    from django.test import Client

    from slopeasset.accounts.models import Token, User

    secret = Token.issue(User.objects.get(username="engineer"), scope="readings")[1]
    client = Client(headers={"Authorization": f"Token {secret}", "Host": "localhost"})

    def post(body: bytes) -> None:
        answer = client.post("/api/v1/readings/", body, "application/json")
        assert answer.status_code == 201, answer.content[:500]

    return post


LOADS = {
    "Bare insert of ready rows (executemany or COPY)": bare_insert,
    "Django's bulk_create": bulk_create,
    "Ours, from arrays": from_arrays,
    "Ours, from a CSV file": from_csv,
    "Ours, by the API": by_api,
}


def forget_readings() -> None:
    from django.db import connection

    from monitoring.models import Downpour, InstrumentState, Reading

    with connection.cursor() as cursor:
        cursor.execute(f"{'DELETE FROM' if connection.vendor == 'sqlite' else 'TRUNCATE'} {Reading._meta.db_table}")
    Downpour.objects.all().delete()
    InstrumentState.objects.all().delete()  # or it would say that later readings have come already


def time_load(name: str, total: int, repeats: int) -> float:
    from monitoring.models import Instrument, Reading

    readings = simulate(list(Instrument.objects.order_by("pk")), total // INSTRUMENTS)
    load, trials = LOADS[name](readings), []
    for _trial in range(repeats):
        forget_readings()
        trials.append(timed(load))
        assert Reading.objects.count() == len(readings[0]), name
    return min(trials)


def time_one_more() -> float:
    from monitoring.models import InstrumentState

    state, post = InstrumentState.objects.get(instrument__code="D-1"), poster()
    later = count(int(state.read_at.timestamp()) + 1)
    bodies = [as_body(*np.array([[state.pk], [next(later)], [60]])) for _trial in range(10)]
    return min(timed(partial(post, body)) for body in bodies)


def time_charts(years: float) -> dict[str, float]:
    from django.test import Client
    from django.urls import reverse

    from monitoring.models import Instrument
    from monitoring.services.readings import receive
    from slopeasset.accounts.models import User

    forget_readings()
    gauge, meter = instruments = list(Instrument.objects.order_by("pk")[:2])
    receive(*simulate(instruments, int(years * 365 * 86400 / STEP)))
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="engineer"))

    def fetch(days: str) -> None:
        address = reverse("admin:monitoring_instrument_chart", args=[meter.pk])
        assert client.get(address, {"days": days, "gauge": gauge.code}).json()["values"]

    spans = {"90 days": "90", f"{years:g} years": ""}
    return {label: min(timed(partial(fetch, days)) for _trial in range(3)) for label, days in spans.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=1_000_000)
    parser.add_argument("--years", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=3, help="the best is reported")
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for database in options.databases:
        with scratch_installation(database) as installation:
            step(installation, "prepare()")
            print(f"\n| {options.readings:,} readings, {database} | Seconds | Rate ÷ bare |\n|---|---|---|")
            bare = None
            for name in LOADS:
                seconds = step(installation, f"time_load({name!r}, {options.readings}, {options.repeats})")
                bare = bare or seconds
                print(f"| {name} | {seconds:.2f} | {bare / seconds:.2f} |", flush=True)
            print(f"\nPosting one more reading: {1000 * step(installation, 'time_one_more()'):.0f} ms")
            for label, seconds in step(installation, f"time_charts({options.years})").items():
                print(f"Chart of {label} of ten-minute movement and rain: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
