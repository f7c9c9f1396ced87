"""The API on PostgreSQL, small against large: python -m benchmarks.api [--slopes LARGE]

The registers are those of `pages`. Each time is the median of requests through the whole Django stack,
by a manager of one district.
"""

import argparse
import statistics
from functools import partial
from typing import Any
from uuid import uuid4

from benchmarks.harness import step_in, timed
from benchmarks.pages import small_and_large

TURNS, REQUESTS = 2, 3
FIRM = {"unit_weight": 20, "cohesion": 25, "friction_angle": 30, "slope_angle": 30, "height": 12, "ru": 0.1}


def time_requests() -> dict[str, list[float]]:
    from rest_framework.test import APIClient

    from slopeasset.accounts.models import Token, User
    from slopes.models import Slope

    secret = Token.issue(User.objects.get(username="district"))[1]
    client = APIClient(headers={"Host": "localhost", "Authorization": f"Token {secret}"})
    slope: Any = Slope.objects.filter(district__name="Central").exclude(route=None).last()

    def get(path: str, **query: Any) -> None:
        assert client.get(f"/api/v1/{path}/", query).status_code == 200, path

    def post(path: str, count: int, **more: str) -> None:
        rows = [FIRM | more | {"code": uuid4().hex, "height": 5 + n / 100} for n in range(count)]
        assert client.post(f"/api/v1/{path}/", rows[0] if path == "slopes" else rows).status_code < 300, path

    lists = ("slopes", "scores", "score-history", "flags", "inspections", "visits")
    requests = {f"First page of `{path}`": partial(get, path) for path in lists} | {
        "Scores of grade C": partial(get, "scores", health_grade="C"),
        "One score": partial(get, f"scores/{slope.code}"),
        "Search for a code": partial(get, "slopes", search=slope.code),
        "Near a point": partial(get, "slopes", near=f"{slope.longitude},{slope.latitude}", page_size=10),
        "At a chainage": partial(get, "slopes", route=slope.route, chainage=slope.chainage_start, page_size=10),
        "Add and score one slope": partial(post, "slopes", 1, district="Central"),
        "Add and score 200": partial(post, "bulk/slopes", 200, district="Central"),
        "Assess 1,000": partial(post, "assess/slopes", 1000),
    }
    # The first request of each kind loads the models or the solver, and is left out.
    return {name: [1000 * timed(send) for _ in range(REQUESTS + 1)][1:] for name, send in requests.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, default=100_000, help="in the large register")
    times: dict[str, tuple[list[float], list[float]]] = {}
    with small_and_large(parser.parse_args().slopes) as installations:
        for size in (0, 1) * TURNS:
            for name, milliseconds in step_in("benchmarks.api", installations[size], "time_requests()").items():
                times.setdefault(name, ([], []))[size].extend(milliseconds)
    print("| Request | Small, ms | Large, ms | Ratio |\n|---|---|---|---|")
    for name, samples in times.items():
        small, large = map(statistics.median, samples)
        print(f"| {name} | {small:.0f} | {large:.0f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
