"""Filters on custom fields, small against large: python -m benchmarks.custom_fields [--slopes SMALL LARGE]

One scored slope is copied by SQL. Each time is the median CPU time of requests through the whole Django stack, by a
user who sees every slope. It includes PostgreSQL's own process, and so needs Linux.
"""

import argparse
import statistics
from functools import partial

from benchmarks.harness import DATABASES, cpu_seconds, scratch_installation, step_in

step = partial(step_in, "benchmarks.custom_fields")
REQUESTS = 5
LISTS = {"API": "/api/v1/slopes/", "Slopes": "/admin/slopes/slope/", "Risk list": "/admin/scoring/score/"}
FILTERS: dict[str, dict[str, str]] = {
    "a choice of half the slopes": {"cf_hazard": "slide"},
    "a choice of 1 in 10": {"cf_hazard": "flow"},
    "a choice of 1 in 150": {"cf_hazard": "fall"},
    "a text of one slope": {"cf_permit": "p777"},
    "a range of 1 in 10": {"cf_setback__gte": "450", "cf_setback__lte": "549"},
}
HAZARD = "CASE WHEN n % 150 = 1 THEN 'fall' WHEN n % 10 = 3 THEN 'flow' WHEN n % 2 = 0 THEN 'slide' ELSE 'creep' END"
CODE, PERMIT, SETBACK = "'S' || (10000000 + n)", "'p' || n", "n * 37 % 1000"


def prepare(count: int) -> None:
    from django.db import connection, models

    from desk.tasks import recount_if_due
    from scoring.models import Score
    from slopeasset.accounts.models import User
    from slopes.models import CustomField, FieldValue, Slope
    from slopes.services.custom_fields import save_field
    from tests.records import make_slope

    def copy(model: type[models.Model], first_row: str, **changes: str) -> None:
        names = [one.column for one in model._meta.local_fields if one.column in changes or not one.primary_key]
        values = ", ".join(changes.get(name, f'first."{name}"') for name in names)
        table, quoted = model._meta.db_table, ", ".join(f'"{name}"' for name in names)
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
            f"INSERT INTO {table} ({quoted}) "
            f"SELECT {values} FROM (SELECT * FROM {table} WHERE {first_row}) first CROSS JOIN numbers"
        )

    User.objects.create_superuser("administrator")
    make_slope("S10000001", extra={"hazard": "fall", "permit": "p1", "setback": "37"})
    hazard = save_field(CustomField(label="hazard", type="choice", choices=["slide", "flow", "fall", "creep"]), None)
    permit = save_field(CustomField(label="permit", type="text"), None)
    setback = save_field(CustomField(label="setback", type="number"), None)
    as_json = "json_object" if connection.vendor == "sqlite" else "jsonb_build_object"
    with connection.cursor() as cursor:
        extra = f"{as_json}('hazard', {HAZARD}, 'permit', {PERMIT}, 'setback', {SETBACK})"
        copy(Slope, "id = 1", id="n", code=CODE, extra=extra)
        copy(Score, "slope_id = 1", slope_id="n", code=CODE, rank="first.rank + n % 997 / 10000.0", reasons="'[]'")
        for field, value in ((hazard, {"text": HAZARD}), (permit, {"text": PERMIT}), (setback, {"number": SETBACK})):
            copy(FieldValue, f"slope_id = 1 AND field_id = {field.pk}", slope_id="n", code=CODE, **value)
        cursor.execute("ANALYZE" if connection.vendor == "sqlite" else "VACUUM ANALYZE")
    recount_if_due()


def time_lists() -> dict[str, float]:
    from django.db import connection
    from django.test import Client

    from slopeasset.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username="administrator"), "slopeasset.accounts.backends.RoleBackend")
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET max_parallel_workers_per_gather = 0")  # their time would go uncounted

    def milliseconds(address: str, query: dict[str, str]) -> float:
        began = cpu_seconds()
        assert "S100" in client.get(address, query).text, (address, query)
        return 1000 * (cpu_seconds() - began)

    # The first request of each kind loads templates, and is left out.
    return {
        f"{name} {page}": statistics.median([milliseconds(address, query) for _ in range(REQUESTS + 1)][1:])
        for name, query in FILTERS.items()
        for page, address in LISTS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, nargs=2, default=[1000, 1_000_000])
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    asked = parser.parse_args()
    print(f"| Database | Filter | {' | '.join(f'{page}, ms' for page in LISTS)} |\n{'|---' * 5}|")
    for database in asked.databases:
        times = []
        for count in asked.slopes:
            with scratch_installation(database) as installation:
                step(installation, f"prepare({count})")
                times.append(step(installation, "time_lists()"))
        for name in FILTERS:
            pairs = ([one[f"{name} {page}"] for one in times] for page in LISTS)
            cells = (f"{small:.0f} → {large:.0f} ({large / small:.1f}×)" for small, large in pairs)
            print(f"| {database} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
