"""Scoring runs beside two baselines: python -m benchmarks.nightly [--slopes N ...] [--databases ...]

One register is timed twice: when new, with a visit a slope, and with ten years behind it (see old_register.py).
Each step runs in a process of its own, so that its peak memory is its own. Times leave out start-up.
"""

import argparse
import os
import pickle
import resource
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import Mock, patch

from benchmarks.harness import DATABASES, scratch_installation, step_in, timed, without_rescoring
from tests.servers import Installation, Redis, wait_until

step = partial(step_in, "benchmarks.nightly")
SAMPLE = 200  # slopes that the slope-by-slope baseline is timed on
REPEATS = 3
RUNS = {"again": "Again, by new rules", "from_scratch": "From scratch", "night": "Night, 1 % changed"}


def seed(count: int, visits: int) -> None:
    """Slopes of six parameters and their visits, with nothing else."""
    import numpy as np
    from django.db import connection

    from demo.inspections import simulate_visits
    from demo.network import simulate_slopes, store_frame, store_slopes
    from inspections.models import Inspection

    rng = np.random.default_rng(count)
    slopes = store_slopes(simulate_slopes(count, rng, complete=True))
    for round_of_visits in simulate_visits(slopes, visits, rng):
        store_frame(Inspection, round_of_visits, status="approved")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def start_register(count: int) -> float:
    """Returns the slopes a second of its first run, which solves every section."""
    from benchmarks.old_register import seed_as_new
    from scoring.engine.stability.analysis import warm_up

    _kept_register().write_bytes(pickle.dumps(seed_as_new(count)))
    train_health_model()
    warm_up()
    return count / timed(lambda: run_to_the_end(count))


def age_register(count: int) -> None:
    from benchmarks.old_register import add_its_past

    add_its_past(pickle.loads(_kept_register().read_bytes()))
    train_health_model()
    run_to_the_end(count, from_scratch=True)


def _kept_register() -> Path:
    return Path(os.environ["SLOPEASSET_DATA_DIR"], "simulated.pickle")


def rate(count: int, work: Callable[[], object]) -> float:
    return count / median(timed(work) for _ in range(REPEATS))


def train_health_model() -> None:
    from scoring.services.training.upkeep import refresh_health_model

    # Putting a model in use would start the very run that is to be timed.
    without_rescoring()
    refresh_health_model()


def time_baselines(count: int) -> dict[str, float]:
    from benchmarks.baselines import Baselines
    from slopes.models import Slope

    baselines = Baselines()
    sample = list(Slope.objects.values_list("pk", flat=True)[:SAMPLE])
    return {
        "in_bulk": rate(count, baselines.in_bulk),
        "slope_by_slope": len(sample) / timed(lambda: baselines.slope_by_slope(sample)),
    }


def run_to_the_end(expected: int, from_scratch: bool = False) -> None:
    from scoring.models import Run
    from scoring.tasks import start_run

    started = start_run(Run.Trigger.NIGHTLY, from_scratch=from_scratch)
    assert started is not None
    run = wait_until(Run.objects.filter(pk=started.pk, active=None).first, "the run", seconds=3600)
    assert (run.status, run.scored, run.failed) == ("done", expected, 0), vars(run)


def change_a_visit_interval() -> None:
    """With all that follows from it: one run, and the hourly look at whether GS-SVM needs training again."""
    from scoring.models import Run
    from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
    from scoring.tasks import refresh_models

    runs = Run.objects.count()
    draft = copy_as_draft(rule_set_in_use(), f"After run {runs}")
    draft.visit_months_a -= 1
    draft.save()
    # A slope that was solved again would count as failed.
    refuse = Mock(side_effect=AssertionError)
    with patch.multiple("scoring.engine.stability.solutions", by_mechanism=refuse, simple_fos=refuse):
        put_in_use(draft)
        refresh_models()
    run = Run.objects.latest("pk")
    assert (Run.objects.count(), run.status, run.scored, run.failed) == (runs + 1, "done", run.slopes, 0), vars(run)


def time_ours(count: int) -> dict[str, float]:
    import numpy as np
    from django.db.models import F

    from scoring.engine.stability.analysis import warm_up
    from scoring.services.basis import current_basis
    from slopeasset.common.bulk import among
    from slopes.models import Slope
    from slopes.models.register import new_revision

    def a_night() -> float:
        changed = rng.choice(count, count // 100, replace=False) + 1
        Slope.objects.filter(pk__in=among(changed)).update(ru=F("ru") + 0.05, revision=new_revision())
        return timed(lambda: run_to_the_end(len(changed)))

    warm_up()
    assert current_basis().health_model, "GS-SVM should be in use, so that the run does everything"
    rng = np.random.default_rng(1)
    return {
        "again": rate(count, change_a_visit_interval),
        "from_scratch": count / timed(lambda: run_to_the_end(count, from_scratch=True)),
        "night": count / median(a_night() for _ in range(REPEATS)),
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def time_workers(count: int) -> float:
    # The first pass loads the solver and the model in each worker.
    run_to_the_end(count, from_scratch=True)
    return timed(lambda: run_to_the_end(count, from_scratch=True))


def two_workers_gain(installation: Installation, count: int) -> float:
    seconds = []
    with Redis() as redis:
        installation.env["REDIS_URL"] = redis.url
        for workers in ("1", "2"):
            worker = installation.celery("worker", "--concurrency", workers)
            seconds.append(step(installation, f"time_workers({count})"))
            installation.kill(worker)
    return seconds[0] / seconds[1]


def time_both(installation: Installation, count: int) -> dict[str, float]:
    return step(installation, f"time_baselines({count})") | step(installation, f"time_ours({count})")


def print_row(names: list[str], rates: dict[str, float]) -> None:
    slow, bulk = rates["slope_by_slope"], rates["in_bulk"]
    ours = [f"{rates[run]:,.0f} ({rates[run] / slow:,.0f}×, {rates[run] / bulk:.2f}×)" for run in RUNS]
    cells = [*names, f"{slow:,.0f}", f"{bulk:,.0f}", *ours, f"{rates['megabytes']:.0f} MB"]
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, nargs="+", default=[5000])
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--workers", action="store_true", help="also try two workers on the old register")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    headings = ["Database", "Slopes", "Register", "One by one", "Bulk", *RUNS.values(), "Peak memory"]
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    notes = ["Rates are slopes a second; in brackets, the ratio to each baseline."]
    for database in options.databases:
        for count in options.slopes:
            with scratch_installation(database) as installation:
                first = step(installation, f"start_register({count})")
                print_row([database, f"{count:,}", "new"], new := time_both(installation, count))
                step(installation, f"age_register({count})")
                print_row([database, f"{count:,}", "ten years"], old := time_both(installation, count))
                slower = ", ".join(f"{new[run] / old[run]:.2f}× ({name.lower()})" for run, name in RUNS.items())
                notes.append(f"{database}, {count:,}: the old register takes {slower}.")
                notes.append(f"  The very first run, which solves every section, scored {first:,.0f} a second.")
                if options.workers:
                    notes.append(f"  A second worker gives {two_workers_gain(installation, count):.2f}×.")
    print(*notes, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
