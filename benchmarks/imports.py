"""Importing beside a Django form for each row: python -m benchmarks.imports [--rows N ...] [--databases ...]

Both sides write audit entries, and neither scores. The form's rows share one transaction, which is its quickest way.
Each step runs in a process of its own, so that its peak memory is its own. Times leave out start-up.
"""

import argparse
import csv
import random
import resource
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import DATABASES, scratch_installation, step_in, timed, without_rescoring

step = partial(step_in, "benchmarks.imports")
FORM_SAMPLE = 2000  # rows that the form is timed on, after the import has filled the table


def simulated_slopes(count: int, prefix: str) -> Iterator[dict[str, Any]]:
    rng = random.Random(count)
    for number in range(count):
        start = rng.randrange(900_000)
        yield {
            "code": f"{prefix}-{number:07d}",
            "name": f"Cutting {number}",
            "district": f"District {number * 20 // count}",
            "route": f"G{rng.randrange(100, 200)}",
            "chainage_start": start,
            "chainage_end": start + rng.randrange(20, 300),
            "side": rng.choice(("left", "right")),
            "longitude": round(rng.uniform(105, 115), 6),
            "latitude": round(rng.uniform(25, 33), 6),
            "material": rng.choice(("soil", "rock", "expansive_soil")),
            "safety_class": rng.randint(1, 3),
            "height": round(rng.uniform(3, 60), 1),
            "slope_angle": rng.randint(15, 70),
            "unit_weight": round(rng.uniform(17, 24), 1),
            "cohesion": round(rng.uniform(5, 80), 1),
            "friction_angle": round(rng.uniform(12, 40), 1),
            "ru": round(rng.uniform(0, 0.5), 2),
            "wall": rng.choice(("true", "false")),
        }


def simulated_inspections(count: int, prefix: str) -> Iterator[dict[str, Any]]:
    rng = random.Random(count)
    for number in range(count):
        sizes = {code: round(rng.expovariate(0.5), 1) for code in "D1 D2 S1 S2 S3 S4 R2 R3 R4 R5".split()}  # noqa: SIM905
        day = date(2024, 1, 1) + timedelta(days=rng.randrange(700))
        yield {"slope": f"{prefix}-{number:07d}", "date": day, "R1": rng.randrange(4)} | sizes


SIMULATED = {"slopes": simulated_slopes, "inspections": simulated_inspections}


def write_csv(path: Path, rows: Iterator[dict[str, Any]]) -> None:
    with path.open("w", newline="") as file:
        writer, first = csv.writer(file), next(rows)
        writer.writerows((first, first.values()))
        writer.writerows(row.values() for row in rows)


def time_import(name: str, path: str, outcome: str) -> dict[str, float]:
    from slopeasset.tabular.importer import import_file
    from slopeasset.tabular.table import all_tables

    def work() -> None:
        report = import_file(table, Path(path))
        assert report.stored and getattr(report, outcome) == report.rows, report.errors[:3]

    table = all_tables()[name]
    without_rescoring()
    return {"seconds": timed(work), "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def time_forms(name: str) -> dict[str, float]:
    from django.db import transaction
    from django.forms import modelform_factory

    from slopeasset.tabular.table import all_tables

    rows = list(SIMULATED[name](FORM_SAMPLE, "FORM"))
    for row in rows:
        if codes := [column for column in row if column.isupper()]:
            row["answers"] = {code: row.pop(code) for code in codes}
    form: Any = modelform_factory(all_tables()[name].model, fields=list(rows[0]))
    for related, key in {"district": "path", "route": "name", "slope": "code"}.items():
        if related in form.base_fields:
            form.base_fields[related].to_field_name = key

    @transaction.atomic
    def work() -> None:
        for row in rows:
            form(row).save()

    without_rescoring()
    return {"seconds_a_row": timed(work) / len(rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--slopes-only", action="store_true")
    options = parser.parse_args()

    print(
        "| Database | Table | Rows | Form, rows/s | Import, rows/s | Ratio | Import | Same file again | Peak memory |"
    )
    print("|---" * 9 + "|")
    for database in options.databases:
        for count in options.rows:
            with scratch_installation(database) as installation:
                for name in ["slopes"] if options.slopes_only else SIMULATED:
                    write_csv(path := installation.folder / f"{name}.csv", SIMULATED[name](count, "S"))
                    first, again = (
                        step(installation, f"time_import({name!r}, {str(path)!r}, {outcome!r})")
                        for outcome in ("new", "unchanged")
                    )
                    form_rate = 1 / step(installation, f"time_forms({name!r})")["seconds_a_row"]
                    rate, peak = count / first["seconds"], max(first["megabytes"], again["megabytes"])
                    rates = f"{count:,} | {form_rate:,.0f} | {rate:,.0f} | {rate / form_rate:.0f}×"
                    times = f"{first['seconds']:.1f} s | {again['seconds']:.1f} s"
                    print(f"| {database} | {name} | {rates} | {times} | {peak:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
