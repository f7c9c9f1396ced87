"""How long others wait during long work: python -m benchmarks.waits [--rows N] [--databases ...] [--work ...]

One `serve` with no Redis, so that its jobs share the interpreter with its requests. Files are uploaded through the API.
While the work lasts, an alarm, an inspection, a page and /healthz are each asked for a second after their last answer,
the first two on slopes that the files name. The table gives the longest wait of each, by the clock.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, cycle

from benchmarks.harness import DATABASES, scratch_installation, step_in, timed, without_rescoring
from benchmarks.imports import simulated_inspections, simulated_slopes, write_csv
from benchmarks.nightly import run_to_the_end, seed
from tests.production.site import Site
from tests.production.waits import add_crack_meters, inspect, raise_an_alarm, read
from tests.servers import wait_until

SCORED = 10_000  # slopes that the register holds at first
WATCHED = 500  # of them have a crack meter, which can raise one alarm
PROGRAMMES = 8
ASKED = ("Alarm", "Inspection", "Risk list", "/healthz")
BOUNDARY = "between-the-parts"
Row = dict[str, object]


def prepare() -> list[str]:
    from slopes.models import Slope

    without_rescoring()
    seed(SCORED, visits=1)
    run_to_the_end(SCORED)
    return list(Slope.objects.order_by("pk").values_list("code", flat=True))


def slope_rows(codes: list[str], count: int) -> Iterator[Row]:
    """The stored slopes come first, so that the import holds them from its start."""
    stored = chain(codes, [""] * count)
    return (
        row | {"code": code or row["code"]} for row, code in zip(simulated_slopes(count, "S"), stored, strict=False)
    )


def inspection_rows(codes: list[str], count: int) -> Iterator[Row]:
    for number, row in enumerate(simulated_inspections(count, "S")):
        days, place = divmod(number, len(codes))
        yield row | {"slope": codes[place], "date": datetime(2020, 1, 1).date() + timedelta(days=days)}


def reading_rows(codes: list[str], count: int) -> Iterator[Row]:
    for number, code in zip(range(count), cycle(codes[:WATCHED])):
        moment = datetime(2020, 1, 1) + timedelta(hours=number // WATCHED)
        yield {"instrument": f"C-{code}", "time": f"{moment:%Y-%m-%d %H:%M}Z", "value": 1}


ROWS = {"readings": reading_rows, "inspections": inspection_rows, "slopes": slope_rows}


def plan_programmes(site: Site) -> None:
    def plan(_number: int) -> int:
        return site.post("programmes/plan", b'{"budget": 50000000}')[0]

    with ThreadPoolExecutor(PROGRAMMES) as pool:
        assert set(statuses := list(pool.map(plan, range(PROGRAMMES)))) == {200}, statuses


def upload(site: Site, body: bytes) -> None:
    status, answer = site.post("imports", body, f"multipart/form-data; boundary={BOUNDARY}")
    assert status in (201, 202), answer

    def outcome() -> dict[str, object] | None:
        record = json.loads(read(site, f"/api/v1/imports/{answer['id']}/"))
        return None if record["state"] == "working" else record

    assert (record := wait_until(outcome, "the import", seconds=1800, pause=1))["stored_at"], record


def longest_waits(site: Site, work: Callable[[], None], codes: Iterator[str]) -> list[float]:
    """The seconds that the work took, and then the longest wait for each thing asked."""
    requests = (
        lambda: raise_an_alarm(site, next(codes)),
        lambda: inspect(site, next(codes)),
        partial(read, site, "/admin/scoring/score/"),
        partial(read, site, "/healthz"),
    )

    def keep_asking(request: Callable[[], object]) -> float:
        longest = timed(request)
        while not wait([working], timeout=1).done:
            longest = max(longest, timed(request))
        return longest

    with ThreadPoolExecutor(1 + len(requests)) as pool:
        working = pool.submit(timed, work)
        waits = list(pool.map(keep_asking, requests))
    return [working.result(), *waits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    # Slopes come last, since the scoring that follows them would delay the next job.
    parser.add_argument(
        "--work", nargs="+", choices=["programmes", *ROWS], default=["programmes", "readings", "slopes"]
    )
    asked = parser.parse_args()
    print(f"| Database | Work | It took, s | {' | '.join(f'{name}, s' for name in ASKED)} |\n{'|---' * 7}|")
    for database in asked.databases:
        with scratch_installation(database) as installation:
            codes = step_in("benchmarks.waits", installation, "prepare()")
            site = Site(installation, patience=600)
            del installation.env["SLOPEASSET_LEASE_SECONDS"]  # periodic tasks at their usual pace
            add_crack_meters(site, codes[:WATCHED])
            site.serve()
            unalarmed = iter(codes[:WATCHED])
            longest_waits(site, lambda: None, unalarmed)  # loads templates and models
            for name in asked.work:
                work = partial(plan_programmes, site)
                if name in ROWS:
                    write_csv(path := installation.folder / f"{name}.csv", ROWS[name](codes, asked.rows))
                    work = partial(upload, site, _form(name, path.read_bytes()))
                seconds = (f"{one:.1f}" for one in longest_waits(site, work, unalarmed))
                print(f"| {database} | {name} | {' | '.join(seconds)} |", flush=True)


def _form(table: str, content: bytes) -> bytes:
    part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    start = f'{part}"table"\r\n\r\n{table}\r\n{part}"file"; filename="{table}.csv"\r\n\r\n'
    return start.encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()


if __name__ == "__main__":
    main()
