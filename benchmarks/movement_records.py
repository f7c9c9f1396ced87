"""The movement alarm on real records, with no level set: python -m benchmarks.movement_records [FOLDER]

The folder holds a `time, value` file for each sensor, and an index.json with each one's file, site and failure time.
"""

import argparse
import csv
import json
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.forecast import Settings
from monitoring.engine.levels import Levels, examine
from monitoring.engine.simulation import with_noise

SPELL_GAP = 30 * DAY  # alarms no further apart are one spell
MOST_FALSE_SPELLS, LEAST_HELD = 0.1, 0.8
GRID = [Settings(*one) for one in product((1, 1.5, 2, 4), (3, 5, 10), (20, 30, 50), (2, 3, 4))]


class Record(NamedTuple):
    name: str
    site: str
    times: np.ndarray
    values: np.ndarray
    failure: int | None

    def part(self, rows: slice | np.ndarray) -> "Record":
        return self._replace(times=self.times[rows], values=self.values[rows])


class Result(NamedTuple):
    record: Record
    warning_leads: np.ndarray  # days before failure, or before the end, of each reading at a warning or worse
    alarm_leads: np.ndarray
    held: np.ndarray  # for each range
    widths: np.ndarray  # as multiples of the time that was really left


class Totals(NamedTuple):
    failures: int
    alarmed: int
    warned: int
    leads: list[float]
    false_spells: int
    warning_spells: int
    years: float
    held: np.ndarray
    widths: np.ndarray


def load(folder: Path) -> list[Record]:
    records = []
    for entry in json.loads((folder / "index.json").read_text()):
        rows = list(csv.DictReader((folder / entry["file"]).read_text().splitlines()))
        times = np.array([row["time"] for row in rows], "datetime64[s]").astype(int)
        values = np.array([row["value"] for row in rows], float)
        failure = int(np.datetime64(entry["failure"], "s").astype(int)) if entry["failure"] else None
        records.append(Record(Path(entry["file"]).stem, entry["site"], times, values, failure))
    return records


def replay(record: Record, settings: Settings) -> Result:
    found = examine(record.times, record.values, 0, Levels(resolution=0.1, settings=settings))
    left = ((record.failure or record.times[-1]) - record.times) / DAY
    ranged = ~np.isnan(found.outlook.earliest) & bool(record.failure)
    earliest, latest, truth = found.outlook.earliest[ranged], found.outlook.latest[ranged], left[ranged]
    held = (earliest <= truth) & (truth <= latest)
    return Result(record, left[found.is_warning], left[found.is_alarm], held, (latest - earliest) / truth)


def spells(leads: np.ndarray) -> int:
    return int((-np.diff(leads, prepend=np.inf) * DAY > SPELL_GAP).sum())


def add_up(results: list[Result]) -> Totals:
    failed = [one for one in results if one.record.failure]
    stood = [one for one in results if not one.record.failure]
    leads = [one.alarm_leads[0] for one in failed if len(one.alarm_leads)]
    return Totals(
        failures=len(failed),
        alarmed=len(leads),
        warned=sum(len(one.warning_leads) > 0 for one in failed),
        leads=leads,
        false_spells=sum(spells(one.alarm_leads) for one in stood),
        warning_spells=sum(spells(one.warning_leads) for one in stood),
        years=sum(np.ptp(one.record.times) for one in stood) / DAY / 365.25,
        held=np.concatenate([one.held for one in failed]),
        widths=np.concatenate([one.widths for one in failed]),
    )


def rank(totals: Totals) -> tuple[float, ...]:
    """Lower is better: no miss, then the two aims, then the longest leads, then the narrowest ranges."""
    return (
        -totals.alarmed,
        max(totals.false_spells / totals.years, MOST_FALSE_SPELLS),
        -min(totals.held.mean(), LEAST_HELD),
        -np.log(totals.leads).mean(),
        np.median(totals.widths),
    )


def with_sites_left_out(records: list[Record]) -> tuple[Settings, list[Result]]:
    """The settings that all the sites choose; and each site's results, under the settings that the others choose."""
    trials = {settings: [replay(record, settings) for record in records] for settings in GRID}

    def chosen(without: str) -> Settings:
        return min(GRID, key=lambda one: rank(add_up([each for each in trials[one] if each.record.site != without])))

    by_site = {site: chosen(site) for site in {record.site for record in records}}
    return chosen(""), [trials[by_site[record.site]][place] for place, record in enumerate(records)]


def spoilings(rng: np.random.Generator) -> dict[str, Callable[[Record], list[Record]]]:
    def thinned(step: int) -> Callable[[Record], list[Record]]:
        return lambda record: [record.part(slice(start, None, step)) for start in range(step)]

    def cut(count: int) -> Callable[[Record], list[Record]]:
        """A failure keeps only its last readings. A slope that stood is cut into pieces, each with no past."""
        return lambda record: [
            record.part(slice(end - count, end))
            for end in range(len(record.times), count - 1, -count)[: 1 if record.failure else None]
        ]

    def noisy(scatter: float) -> Callable[[Record], list[Record]]:
        return lambda record: [record._replace(values=with_noise(record.values, scatter, rng)) for _copy in range(5)]

    return {
        "Sign reversed": lambda record: [record._replace(values=-record.values)],
        **{f"One reading in {step}": thinned(step) for step in (2, 4, 7)},
        "A third lost at random": lambda record: [
            record.part(rng.random(len(record.times)) > 1 / 3) for _copy in range(5)
        ],
        **{f"Only {count} readings": cut(count) for count in (30, 12)},
        **{f"Noise of {scatter} mm, and spikes": noisy(scatter) for scatter in (0.5, 2)},
    }


def summary_row(name: str, results: list[Result]) -> str:
    totals = add_up(results)
    return (
        f"| {name} | {totals.alarmed} of {totals.failures} | {totals.warned} "
        f"| {totals.false_spells / totals.years:.2f} | {totals.warning_spells / totals.years:.2f} "
        f"| {totals.held.mean():.0%} of {len(totals.held)} | {np.median(totals.widths):.1f} |"
    )


def print_each(results: list[Result]) -> None:
    print("| Failure | First warning, days ahead | First alarm | Last alarm | Ranges that held it | Median width |")
    print("|---|---|---|---|---|---|")
    for one in results:
        if one.record.failure and len(one.held):
            leads = f"{one.warning_leads[0]:.1f} | {one.alarm_leads[0]:.1f} | {one.alarm_leads[-1]:.1f}"
            print(
                f"| {one.record.name} | {leads} | {one.held.sum()} of {len(one.held)} | {np.median(one.widths):.1f} |"
            )
    false = {one.record.name: spells(one.alarm_leads) for one in results if not one.record.failure}
    print(f"\nFalse spells in {add_up(results).years:.1f} sensor-years: {false}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data/movement"))
    records = load(parser.parse_args().folder)
    as_shipped = [replay(record, Settings()) for record in records]
    print_each(as_shipped)
    chosen, left_out = with_sites_left_out(records)
    print(f"All the sites choose {chosen}. With each site left out:\n")
    print_each(left_out)
    print("| Records | Failures alarmed first | Warned first | False alarm spells a sensor-year ", end="")
    print("| Warning spells | Ranges that held it | Median width ÷ time left |\n|---|---|---|---|---|---|---|")
    print(summary_row("As they are", as_shipped))
    print(summary_row("Each site left out", left_out))
    for name, spoil in spoilings(np.random.default_rng(0)).items():
        print(summary_row(name, [replay(copy, Settings()) for record in records for copy in spoil(record)]), flush=True)


if __name__ == "__main__":
    main()
