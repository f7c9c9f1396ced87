"""Pages, API lists and commands on PostgreSQL, small against large: python -m benchmarks.pages [--slopes SMALL LARGE]

Each time is the median of requests through the whole Django stack. The two sizes take turns, so that other load on
the machine falls on both.
"""

import argparse
import math
import os
import statistics
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from itertools import product
from typing import Any
from urllib.parse import urlencode

from benchmarks.harness import step_in, timed
from benchmarks.nightly import run_to_the_end, seed, train_health_model
from tests.servers import Installation, Postgres

step = partial(step_in, "benchmarks.pages")
USERS = {"district": "District user", "administrator": "Administrator"}
LIST = "/admin/scoring/score/"
TURNS, REQUESTS = 2, 3
COMMANDS = (
    "create_token administrator",
    "score",
    "train gs_svm",
    "export_scores {}/scores.csv",
    "export_slopes {}/slopes.csv",
    "backup {}/backup.zip",
)


def prepare(count: int) -> float:
    """Store and score the slopes, and return the seconds that a recount takes."""
    from django.db import connection
    from django.db.models import F

    from desk.tasks import recount_if_due
    from scoring.models import ScoreChange
    from slopeasset.accounts.models import User
    from slopes.models import District

    seed(count, visits=1)
    train_health_model()
    run_to_the_end(count)
    # All but 1 % were last scored a while ago, as on an ordinary morning.
    older = ScoreChange.objects.alias(rest=F("slope") % 100).exclude(rest=0)
    older.update(scored_at=F("scored_at") - timedelta(days=100))
    # A first score has not worsened, so these stand in for scores that did.
    recent = ScoreChange.objects.alias(rest=F("slope") % 100).filter(rest=0, needs_measures=True)
    recent.update(is_first=False, worsened=True, declined=True)
    User.objects.create_superuser("administrator")
    User.objects.create_user("district", role="manager").districts.add(District.objects.get(name="Central"))
    with connection.cursor() as cursor:
        # What autovacuum would do within minutes.
        cursor.execute("VACUUM ANALYZE")
        seconds = timed(recount_if_due)
        cursor.execute("VACUUM ANALYZE")
    return seconds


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
    }
    pages = {name: f"{LIST}{path}?{urlencode(query)}" for name, (path, query) in queries.items()}
    return {"Dashboard": "/admin/", **pages, "Slope page": slope.get_absolute_url(), **other_lists(user)}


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
    from django.test import Client

    from slopeasset.accounts.models import User

    user, client = User.objects.get(username=username), Client(headers={"host": "localhost"})
    client.force_login(user, "slopeasset.accounts.backends.RoleBackend")

    def fetch(address: str) -> None:
        assert client.get(address).status_code == 200, address

    # The first request of each kind loads templates, models or the solver, and is left out.
    return {
        name: [1000 * timed(partial(fetch, address)) for _ in range(REQUESTS + 1)][1:]
        for name, address in addresses(user).items()
    }


def report(installations: list[Installation]) -> None:
    times: dict[str, dict[tuple[str, int], list[float]]] = {}
    for _turn, user, (size, installation) in product(range(TURNS), USERS, enumerate(installations)):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, nargs=2, default=[1000, 1_000_000])
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with ExitStack() as stack:
        postgres, installations = stack.enter_context(Postgres()), []
        for count in parser.parse_args().slopes:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            installations.append(stack.enter_context(Installation(folder, DATABASE_URL=postgres.new_database())))
            installations[-1].run("migrate")
            print(f"A recount at {count:,} slopes: {step(installations[-1], f'prepare({count})'):.1f} s", flush=True)
        report(installations)
        time_commands(installations)


if __name__ == "__main__":
    main()
