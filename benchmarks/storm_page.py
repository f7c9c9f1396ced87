"""The storm page, with gauges that have readings and forecasts: python -m benchmarks.storm_page [--gauges N]"""

import argparse
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

import numpy as np

from benchmarks.harness import DATABASES, cpu_seconds, scratch_installation, step_in
from benchmarks.monitoring import simulate

step = partial(step_in, "benchmarks.storm_page")
READINGS = 1440  # ten days, which fills the longest starter trigger
STORM_READINGS, STORM_MM = 60, 3  # about 180 mm in the last ten hours
FORECAST_HOURS = 72
SLOPES_A_GAUGE = 200


def prepare(count: int, share_in_storm: float) -> None:
    from django.db import connection

    from demo.network import simulate_slopes, store_slopes
    from monitoring.models import Gauge
    from monitoring.services import forecasts
    from monitoring.services.readings import receive
    from slopeasset.accounts.models import User

    User.objects.create_user("engineer", role="engineer", all_districts=True)
    rng = np.random.default_rng(count)
    places = enumerate(zip(*scatter(count, count, rng), strict=True))
    gauges = [Gauge.objects.create(code=f"RG-{n}", longitude=x, latitude=y) for n, (x, y) in places]
    ids, times, rain = simulate(gauges, READINGS)
    storm = rain.reshape(READINGS, count)[-STORM_READINGS:, : round(share_in_storm * count)]
    storm += rng.exponential(STORM_MM, storm.shape).round(1)
    receive(ids, times, rain)

    issues = [[forecasts.Period(**period) for period in simulate_forecast(rng)] for _gauge in gauges]
    forecasts.store([forecasts.checked(gauge, periods, None) for gauge, periods in zip(gauges, issues, strict=True)])

    slopes = simulate_slopes(SLOPES_A_GAUGE * count, rng, complete=True)
    slopes["longitude"], slopes["latitude"] = scatter(len(slopes), count, rng)
    store_slopes(slopes)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def scatter(count: int, gauges: int, rng: np.random.Generator) -> np.ndarray:
    """Longitudes and latitudes, in a square in which that many gauges stand about 20 km apart."""
    return [[108], [22]] + rng.uniform(0, 0.19 * gauges**0.5, (2, count))


def simulate_forecast(rng: np.random.Generator) -> list[dict]:
    showers = (rng.random(FORECAST_HOURS) < 0.2) * rng.exponential(2, FORECAST_HOURS).round(1)
    now = datetime.now(UTC)
    return [{"time": now + timedelta(hours=hour), "value": mm} for hour, mm in enumerate(showers.tolist(), 1)]


def time_requests() -> list[float]:
    """With no broker, a request's time includes that of the tasks that it starts."""
    from django.db import connection
    from django.http import HttpResponse
    from django.test import Client
    from django.urls import reverse

    from slopeasset.accounts.models import User

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="engineer"))
    rng = np.random.default_rng(0)

    def post_forecast() -> HttpResponse:
        body = {"gauge": "RG-0", "periods": simulate_forecast(rng)}
        return client.post("/api/v1/rain-forecasts/", body, "application/json")

    def timed(request: Callable[[], HttpResponse]) -> float:
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET max_parallel_workers_per_gather = 0")  # their time would go uncounted
        began = cpu_seconds()
        assert request().status_code in (200, 201)
        return cpu_seconds() - began

    page = partial(client.get, reverse("admin:maintenance_closure_storm"))
    advice = partial(client.get, "/api/v1/storm-advice/")
    return [median(timed(request) for _trial in range(5)) for request in (page, advice, post_forecast)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gauges", type=int, nargs="+", default=[20, 500])
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()
    for database in options.databases:
        print(f"\n| Gauges, {database} | In a storm | Page (ms) | Advice by the API | Posting a forecast |")
        print("|---" * 5 + "|")
        for count in options.gauges:
            for share in (0.1, 1):
                with scratch_installation(database) as installation:
                    step(installation, f"prepare({count}, {share})")
                    times = " | ".join(f"{1000 * seconds:.0f}" for seconds in step(installation, "time_requests()"))
                print(f"| {count:,} | {share:.0%} | {times} |", flush=True)


if __name__ == "__main__":
    main()
