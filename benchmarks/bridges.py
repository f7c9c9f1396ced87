"""Deterioration against real ratings: python -m benchmarks.bridges [FILE]

These are bridges, in Ontario: no repeated ratings of slopes are public. FILE is by default
../shared/data/files/ontario-bridges.csv. Its ratings to 2008 are imported through a checklist of one item, and
fitted by `train`. Each bridge that was rated in 2007–08 is then forecast for its last rating of 2011–12.
The file's years of rehabilitation are not used: it gives only the last, which tells of the future.
"""

import csv
import sys
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.harness import scratch_installation, step_in

LAST_YEAR, ORIGIN_YEARS, TEST_YEARS = 2008, (2007, 2008), (2011, 2012)
LIMITS = (85, 70, 60)
VISITS_AHEAD = 2  # bridges are rated every other year
ITEM = {
    "code": "B1",
    "name": "Bridge condition index",
    "group": "Bridge",
    "measure": "Rehabilitate",
    "role": "ground",
    "low": 0,
    "high": 100,
    "worse": "low",
}


def write(path: Path, rows: list[dict[str, object]]) -> str:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def ratings_in(file: str) -> list[dict[str, str]]:
    return sorted(csv.DictReader(Path(file).read_text().splitlines()), key=lambda row: (row["asset"], row["date"]))


def day_of(rating: dict[str, str]) -> date:
    return date(int(rating["date"]), 7, 1)


def use_draft() -> None:
    """What an engineer does with “Put in use”."""
    from scoring.services.rules import put_in_use
    from slopes.models import RuleSet

    put_in_use(RuleSet.objects.latest("pk"))


def scores(file: str) -> list[str]:
    from scoring.engine.deterioration import backtest
    from scoring.engine.deterioration.chain import GRADES, transition_matrix
    from scoring.engine.deterioration.hidden_chain import WORSENING, next_readings
    from scoring.engine.deterioration.visits import DAYS_A_YEAR
    from scoring.services.deterioration import model_in_use
    from scoring.services.graded_visits import read_visits
    from scoring.services.rules import load_rules, rule_set_in_use
    from scoring.services.training.in_use import load, models_in_use
    from slopes.models import Slope

    trained, ids, ratings = model_in_use(), dict(Slope.objects.values_list("code", "pk")), ratings_in(file)
    assert trained
    rules = load_rules(rule_set_in_use(), models_in_use())
    visits = read_visits(rules, 0, lambda done, total: None, fewest_visits=1).visits
    recent = {row["asset"] for row in ratings if int(row["date"]) in ORIGIN_YEARS}
    last = {ids[row["asset"]]: row for row in ratings if int(row["date"]) in TEST_YEARS and row["asset"] in recent}
    known = visits.where(np.isin(visits.slopes, list(last)))
    origins = known.where(known.lasts)
    later = [last[pk] for pk in origins.slopes.tolist()]
    assert len(later) == len(last)
    days = np.array([day_of(row).toordinal() for row in later])
    grades = np.array([sum(float(row["rating"]) <= limit for limit in LIMITS) for row in later])
    parameters = load(trained).fit.parameters
    left_alone = transition_matrix(np.exp(parameters[origins.kinds, WORSENING]), (days - origins.days) / DAYS_A_YEAR)
    forecasts = {
        "the fitted model": next_readings(parameters, known, days),
        "no change": np.eye(GRADES)[origins.grades],
        "counted transitions": backtest.counted_forecast(visits, origins.grades, np.full(len(days), VISITS_AHEAD)),
        "counted transitions, one step only": backtest.counted_forecast(visits, origins.grades, np.ones_like(days)),
        "the fitted rates, as if no bridge were mended": left_alone[np.arange(len(days)), origins.grades],
    }
    each = {name: backtest.ranked_probability_scores(chances, grades) for name, chances in forecasts.items()}
    lines = [f"Ranked probability scores for {len(days)} bridges, and how far behind the fitted model (90 % range):"]
    for name, its in each.items():
        behind = backtest.mean_with_range(its - each["the fitted model"], seed=0)
        lines.append(f"  {name}: {its.mean():.4f}, {behind.value:+.4f} ({behind.low:+.4f} to {behind.high:+.4f})")
    return lines


def main(file: str) -> None:
    earlier = [row for row in ratings_in(file) if int(row["date"]) <= LAST_YEAR]
    with scratch_installation("sqlite") as installation:
        folder = installation.folder
        installation.run("export_checklist", str(folder / "ours.csv"))
        ours = csv.DictReader((folder / "ours.csv").read_text("utf-8-sig").splitlines(keepends=True))
        theirs = ITEM | dict(zip(("b_from", "c_from", "d_from"), LIMITS, strict=True))
        checklist = [*({**row, "retired": "yes"} for row in ours), theirs]
        installation.run("import_checklist", write(folder / "checklist.csv", checklist))
        step_in("benchmarks.bridges", installation, "use_draft()")
        codes = sorted({row["asset"] for row in earlier})
        installation.run("import_slopes", write(folder / "bridges.csv", [{"code": code} for code in codes]))
        visits = [{"slope": row["asset"], "date": day_of(row), "B1": row["rating"]} for row in earlier]
        installation.run("import_inspections", write(folder / "ratings.csv", visits))
        print(installation.run("train", "deterioration").stdout, end="")
        print(*step_in("benchmarks.bridges", installation, f"scores({file!r})"), sep="\n")


if __name__ == "__main__":
    main(str(Path(sys.argv[1] if sys.argv[1:] else "../shared/data/files/ontario-bridges.csv").resolve()))
