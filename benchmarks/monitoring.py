"""Loading readings beside a bare insert, and charting ten years: python -m benchmarks.monitoring [--readings N]

It uses a scratch SQLite database, or with --postgres a scratch server. Every load starts from an empty table.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

import django
import numpy as np
import orjson

from tests.servers import Postgres

INSTRUMENTS = 20  # one in four is a rain gauge
STEP = 600


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of this process's CPU."""
    began = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began[0], time.process_time() - began[1]


def simulate(instruments: list[Any], each: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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


def compare_loads(instruments: list[Any], total: int, folder: Path, user: Any, repeats: int) -> None:
    from django.db import connection
    from django.test import Client

    from monitoring.api.views import MOST_IN_A_BATCH
    from monitoring.models import Downpour, InstrumentState, Reading
    from monitoring.services.readings import COLUMNS, receive
    from monitoring.tables import READINGS
    from slopeasset.accounts.models import Token
    from slopeasset.common import bulk
    from slopeasset.tabular.importer import import_file

    ids, times, values = simulate(instruments, total // len(instruments))
    rows = list(zip(ids.tolist(), times.tolist(), values.tolist(), strict=True))
    code_of = {instrument.pk: instrument.code for instrument in instruments}
    written = [
        (code_of[pk], text, value)
        for (pk, _time, value), text in zip(rows, times.astype("datetime64[s]").astype(str).tolist(), strict=True)
    ]
    path = folder / "readings.csv"
    path.write_text("instrument,time,value\n" + "".join(f"{code},{text},{value}\n" for code, text, value in written))
    bodies = [
        orjson.dumps([dict(zip(COLUMNS, row, strict=True)) for row in written[start : start + MOST_IN_A_BATCH]])
        for start in range(0, len(written), MOST_IN_A_BATCH)
    ]
    del written
    headers = {"Authorization": f"Token {Token.issue(user, scope='readings')[1]}", "Host": "localhost"}

    client = Client()  # one for all, since each would start the site anew and list its static files

    def post(body: bytes) -> None:
        answer = client.post("/api/v1/readings/", body, "application/json", headers=headers)
        assert answer.status_code == 201, answer.content[:500]

    loads: dict[str, Callable[[], object]] = {
        "bare insert of ready rows (executemany or COPY)": lambda: bulk.insert(Reading, COLUMNS, rows),
        "Django's bulk_create": lambda: Reading.objects.bulk_create(
            (Reading(instrument_id=pk, time=at, value=value) for pk, at, value in rows), batch_size=5000
        ),
        "ours, from arrays": lambda: receive(ids, times, values),
        "ours, from a CSV file": lambda: import_file(READINGS, path),
        "ours, by the API": lambda: [post(body) for body in bodies],
    }
    print(f"| {len(rows):,} readings, {connection.vendor} | Seconds | CPU seconds | Rate ÷ bare (clock, CPU) |")
    print("|---|---|---|---|")
    bare = None
    for name, load in loads.items():
        trials = []
        for _trial in range(1 if "bulk_create" in name else repeats):
            with connection.cursor() as cursor:
                empty = "DELETE FROM" if connection.vendor == "sqlite" else "TRUNCATE"
                cursor.execute(f"{empty} {Reading._meta.db_table}")
            Downpour.objects.all().delete()
            InstrumentState.objects.all().delete()  # or it would say that later readings have come already
            trials.append(timed(load))
            assert Reading.objects.count() == len(rows), name
        clock, cpu = np.min(trials, axis=0)
        bare = bare or (clock, cpu)
        print(f"| {name} | {clock:.2f} | {cpu:.2f} | {bare[0] / clock:.2f}, {bare[1] / cpu:.2f} |", flush=True)

    later = count(int(times[-1]) + 1)

    def post_one() -> None:
        at = str(np.datetime64(next(later), "s"))
        post(orjson.dumps([{"instrument": instruments[1].code, "time": at, "value": 60}]))

    print(f"\nPosting one more reading: {1000 * min(timed(post_one)[0] for _trial in range(10)):.0f} ms\n")


def time_charts(instruments: list[Any], years: float, user: Any) -> None:
    from django.test import Client
    from django.urls import reverse

    from monitoring.services.readings import receive

    gauge, meter = instruments
    each = int(years * 365 * 86400 / STEP)
    receive(*simulate(instruments, each))
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    address = reverse("admin:monitoring_instrument_chart", args=[meter.pk])
    for label, days in (("90 days", "90"), (f"{years:g} years", "")):

        def fetch(days: str = days) -> None:
            assert client.get(address, {"days": days, "gauge": gauge.code}).json()["values"]

        clock, cpu = 1000 * np.min([timed(fetch) for _trial in range(3)], axis=0)
        print(f"Chart of {label}, from {each:,} readings each of movement and rain: {clock:.0f} ms ({cpu:.0f} of CPU)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=1_000_000)
    parser.add_argument("--years", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=2, help="the best is reported")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(
            DJANGO_SETTINGS_MODULE="slopeasset.project.settings",
            SLOPEASSET_DATA_DIR=str(folder),
            SLOPEASSET_TIME_ZONE="UTC",
            DATABASE_URL=stack.enter_context(Postgres()).new_database() if options.postgres else "",
            REDIS_URL="",
        )
        django.setup()
        from django.core.management import call_command

        from monitoring.models import Instrument
        from slopeasset.accounts.models import User
        from tests.records import make_slope

        call_command("migrate", verbosity=0)
        user = User.objects.create_user("engineer", role="engineer", all_districts=True)
        instruments = [
            Instrument.objects.create(
                code=f"D-{n}", kind="displacement", slope=make_slope(f"S-{n}"), alarm=100, rate_alarm=5
            )
            if n % 4
            else Instrument.objects.create(code=f"RG-{n}", kind="rain")
            for n in range(INSTRUMENTS + 2)
        ]
        compare_loads(instruments[:INSTRUMENTS], options.readings, folder, user, options.repeats)
        time_charts(instruments[INSTRUMENTS:], options.years, user)


if __name__ == "__main__":
    main()
