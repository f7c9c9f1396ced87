"""Pages, API lists and commands on PostgreSQL, small against large: python -m benchmarks.pages [--slopes LARGE]

The small register has 1,000 slopes and ten years of records, and the large one is copied from it: see `copies`.
Each time is the median of requests through the whole Django stack, in CPU time with the database's, which needs Linux.
"""

import argparse
import math
import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from itertools import product
from typing import Any
from urllib.parse import urlencode

from benchmarks.harness import cpu_seconds, step_in, timed
from benchmarks.nightly import run_to_the_end, train_health_model
from tests.servers import Installation, Postgres

step = partial(step_in, "benchmarks.pages")
USERS = {"district": "District user", "administrator": "Administrator"}
LIST = "/admin/scoring/score/"
LAYERS = "/api/v1/features/collections/"
SMALL, REQUESTS = 1000, 3
SHARE_WITH_SECTIONS = 0.01  # no list reads them, and solving them takes long
COMMANDS = (
    "create_token administrator",
    "score",
    "export_scores {}/scores.csv",
    "export_slopes {}/slopes.csv",
    "backup {}/backup.zip",
)


def prepare() -> None:
    """Store and score the small register."""
    from django.db.models import F

    from benchmarks.old_register import seed
    from scoring.models import ScoreChange
    from slopeasset.accounts.models import User
    from slopes.models import District

    seed(SMALL, SHARE_WITH_SECTIONS)
    train_health_model()
    run_to_the_end(SMALL)
    # All but 1 % were last scored long ago.
    ScoreChange.objects.alias(rest=F("slope") % 100).exclude(rest=0).update(scored_at=F("scored_at") - timedelta(800))
    # A first score has not worsened, so these stand in for scores that did.
    recent = ScoreChange.objects.alias(rest=F("slope") % 100).filter(rest=0, needs_measures=True)
    recent.update(is_first=False, worsened=True, declined=True)
    User.objects.create_superuser("administrator")
    User.objects.create_user("district", role="manager").districts.add(District.objects.get(name="Central"))
    settle()


def enlarge(count: int) -> dict[str, float]:
    """Returns the seconds that each part took."""
    from django.utils import timezone

    from benchmarks.copies import multiply
    from desk.models import YearRecount
    from desk.tasks import recount_a_year, recount_if_due
    from maintenance.tasks import count_failures

    # Only last year's report is timed, so this year's need not be counted.
    YearRecount.objects.create(year=timezone.localdate().year, not_before=timezone.now() + timedelta(hours=1))
    parts = {
        "copying": partial(multiply, count // SMALL),
        "vacuuming": settle,
        "the count of failures": count_failures,
        "the recount": recount_if_due,
        "a year's recount": recount_a_year,
        "vacuuming again": partial(settle, "desk_mapcell"),
    }
    return {name: timed(work) for name, work in parts.items()}


def settle(table: str = "") -> None:
    """Do what autovacuum would within minutes."""
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(f"VACUUM ANALYZE {table}")


def addresses(user: Any) -> dict[str, str]:
    from django.db.models import Max, Min

    from scoring.models import Score
    from slopeasset.accounts.access import visible
    from slopes.models import Slope

    slopes = visible(Slope.objects.all(), user)
    deep = visible(Score.objects.all(), user)[slopes.count() * 7 // 10]
    slope = deep.slope
    whole = slopes.aggregate(west=Min("longitude"), south=Min("latitude"), east=Max("longitude"), north=Max("latitude"))
    # The zoom at which the map first shows them all, about 1,000 pixels wide.
    whole["zoom"] = int(math.log2(1400 / (whole["east"] - whole["west"])))
    near = {"west": slope.longitude - 0.1, "east": slope.longitude + 0.1, "zoom": 13}
    near |= {"south": slope.latitude - 0.05, "north": slope.latitude + 0.05}
    queries = {
        "Risk list": ("", {}),
        "needs assessment": ("", {"list": "assessment"}),
        "by grade and risk": ("", {"grade": "C", "risk": 10}),
        "by cause": ("", {"cause": "health"}),
        "by route and chainage": ("", {"route": slope.route, "km_from": 10, "km_to": 90}),
        "a cell of the matrix": ("", {"likelihood": 1, "consequence": 2}),
        "worsened": ("", {"only": "worsened"}),
        "filters that nothing matches": ("", {"grade": "D", "likelihood": 1}),
        "out of date, when none is": ("", {"list": "out_of_date"}),
        "search for a code": ("", {"q": slope.code}),
        "search for a common text": ("", {"q": "VH"}),
        "search for two letters that nothing has": ("", {"q": "zz"}),
        "a page 70 % down": ("", {"rank": deep.rank, "code": deep.code}),
        "Map page": ("map/", {}),
        "with a route strip": ("map/", {"route": slope.route}),
        "marks, whole network": ("map/marks/", whole),
        "marks, whole network, filtered": ("map/marks/", whole | {"grade": "C"}),
        "marks, close up": ("map/marks/", near),
        "Last year's report": ("reports/", {"year": date.today().year - 1}),
    }
    pages = {name: f"{LIST}{path}?{urlencode(query)}" for name, (path, query) in queries.items()}
    layers = {f"GIS layer of {name}": f"{LAYERS}{name}/items" for name in ("slopes", "failures", "instruments")}
    others = {"Storm page": "/admin/maintenance/closure/storm/", "Slope page": slope.get_absolute_url()}
    return {"Dashboard": "/admin/", **pages, **others, **layers, **other_lists(user)}


def other_lists(user: Any) -> dict[str, str]:
    """Every other list of the admin and the API that the user may see."""
    from django.contrib import admin
    from django.urls import reverse

    from slopeasset.accounts.access import may
    from slopeasset.project.api_urls import router

    models = [model._meta for model in admin.site._registry if may(user, "view", model)]
    names = [f"admin:{model.app_label}_{model.model_name}_changelist" for model in models]
    for _prefix, viewset, name in router.registry:
        rows = getattr(viewset, "queryset", None)
        if hasattr(viewset, "list") and (rows is None or may(user, "view", rows.model)):
            names.append(f"api:{name}-list")
    # Readings are listed for one instrument at a time.
    return {path: path for path in sorted(map(reverse, names)) if path not in (LIST, "/api/v1/readings/")}


def time_pages(username: str) -> dict[str, list[float]]:
    from django.db import connection
    from django.test import Client

    from slopeasset.accounts.models import User

    user, client = User.objects.get(username=username), Client(headers={"host": "localhost"})
    client.force_login(user, "slopeasset.accounts.backends.RoleBackend")

    def milliseconds(address: str) -> float:
        connection.cursor().execute("SET max_parallel_workers_per_gather = 0")  # their time would go uncounted
        began = cpu_seconds()
        assert client.get(address, follow=True).status_code == 200, address
        return 1000 * (cpu_seconds() - began)

    # The first request of each kind loads templates, models or the solver, and is left out.
    return {name: [milliseconds(address) for _ in range(REQUESTS + 1)][1:] for name, address in addresses(user).items()}


def report(installations: list[Installation]) -> None:
    times: dict[str, dict[tuple[str, int], list[float]]] = {}
    for user, (size, installation) in product(USERS, enumerate(installations)):
        for page, milliseconds in step(installation, f"time_pages({user!r})").items():
            times.setdefault(page, {}).setdefault((user, size), []).extend(milliseconds)
    print(f"| Page | {' | '.join(f'{title}, ms | Ratio' for title in USERS.values())} |\n{'|---' * 5}|")
    for page, samples in times.items():
        print(f"| {page} |", *(_compared(samples.get((user, 0)), samples.get((user, 1))) for user in USERS))


def _compared(small: list[float] | None, large: list[float] | None) -> str:
    if not small or not large:
        return "| |"
    before, after = statistics.median(small), statistics.median(large)
    return f"{before:.0f} → {after:.0f} | {after / before:.1f} |"


def time_commands(installations: list[Installation]) -> None:
    print("| Command | Seconds, start-up included |\n|---|---|")
    for command in COMMANDS:
        seconds = [timed(partial(one.run, *command.format(one.folder).split())) for one in installations]
        print(f"| `{command.replace('{}/', '')}` | {seconds[0]:.1f} → {seconds[1]:.1f} |", flush=True)


@contextmanager
def small_and_large(count: int) -> Iterator[list[Installation]]:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        small = Installation(folder, DATABASE_URL=postgres.new_database())
        small.run("migrate")
        step(small, "prepare()")
        # The two share their files of photos and models.
        large = Installation(folder, DATABASE_URL=postgres.new_database(copy_of=small.env["DATABASE_URL"]))
        for part, seconds in step(large, f"enlarge({count})").items():
            print(f"At {count:,} slopes, {part}: {seconds:.1f} s", flush=True)
        yield [small, large]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, default=1_000_000, help="in the large register")
    parser.add_argument("--commands", action="store_true", help="time commands too, which takes many minutes")
    asked = parser.parse_args()
    with small_and_large(asked.slopes) as installations:
        report(installations)
        if asked.commands:
            time_commands(installations)


if __name__ == "__main__":
    main()
