"""The ranking against real outcomes: python -m benchmarks.backtest [FOLDER]

FOLDER holds hong-kong-landslides.csv and changwon-214.csv; by default it is ../shared/data/files.
Each figure is worked out from the commands' own CSV, as an outside program would.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.harness import scratch_installation
from tests.servers import Installation

AS_OF = "2011-01-01"
GROUND = {"토사": "soil", "암반": "rock", "복합": "mixed", "석축": "", "옹벽": "", "콘크리트옹벽": "", "기타": ""}
REGISTER_NAMED = """
from slopeasset.accounts.models import User
from slopes.services.suggestions import register_named
register_named(User.objects.create_superuser("chief"))
"""


def auc(truth: list[bool], scores: list[float]) -> str:
    outcomes, values = np.array(truth), np.array(scores)
    draws = np.random.default_rng(0).integers(len(truth), size=(400, len(truth)))
    low, high = np.quantile([roc_auc_score(outcomes[draw], values[draw]) for draw in draws], (0.025, 0.975))
    return f"AUC {roc_auc_score(outcomes, values):.4f} ({low:.2f}–{high:.2f}), {sum(truth)} of {len(truth)}"


def printed(installation: Installation, *command: str) -> list[dict[str, str]]:
    return list(csv.DictReader(installation.run(*command).stdout.lstrip("\ufeff").splitlines()))


def hong_kong(file: Path) -> None:
    rows = [row for row in csv.DictReader(file.read_text().splitlines()) if row["slope"]]
    named = sorted({(row["failed"] or row["reported"], row["slope"], row["volume_m3"]) for row in rows})
    last = {code: day for day, code, _volume in named if day < AS_OF}
    again = {code for day, code, _volume in named if day >= AS_OF}
    recency = [float(day.replace("-", "")) for day in last.values()]
    print("Hong Kong, recency alone:", auc([code in again for code in last], recency))

    def measure(route: str, installation: Installation) -> None:
        lines = [line for line in printed(installation, "backtest", "--as-of", AS_OF) if line["code"] in last]
        order = [-float(line["priority"]) for line in lines]
        print(f"Hong Kong, {route}:", auc([line["failed_later"] == "1" for line in lines], order))

    with scratch_installation("sqlite") as installation:
        slopes, failures = installation.folder / "slopes.csv", installation.folder / "failures.csv"
        slopes.write_text("\n".join(["code", *sorted({f'"{code}"' for _day, code, _volume in named})]))
        failures.write_text("\n".join(["date,slope,volume", *(f'{day},"{code}",{size}' for day, code, size in named)]))
        installation.run("import_slopes", str(slopes))
        installation.run("import_failures", str(failures))
        measure("bare codes and their failures", installation)
    with scratch_installation("sqlite") as installation:
        installation.run("import_failures", str(file), "--crs=EPSG:2326")
        installation.python(REGISTER_NAMED)
        measure("the file as it is, and every named slope registered", installation)


def changwon(file: Path) -> None:
    rows = list(csv.DictReader(file.read_text().splitlines()))
    is_rated_c = {row["gid"]: row["rating"] == "C" for row in rows if row["rating"] in ("A", "B", "C")}
    heights = [float(row["slope_height"]) for row in rows if row["gid"] in is_rated_c]
    print("Changwon, height alone:", auc(list(is_rated_c.values()), heights))
    with scratch_installation("sqlite") as installation:
        words = [f"--value=material:{theirs}={ours}" for theirs, ours in GROUND.items()]
        installation.run("import_slopes", str(file), "--map=gid=code", "--map=slope_rescue=material", *words)
        installation.run("score")
        scores = [score for score in printed(installation, "export_scores", "-") if score["code"] in is_rated_c]
    screenings = [float(score["screening"]) for score in scores]
    print("Changwon, screening:", auc([is_rated_c[score["code"]] for score in scores], screenings))


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else "../shared/data/files").resolve()
    hong_kong(folder / "hong-kong-landslides.csv")
    changwon(folder / "changwon-214.csv")
