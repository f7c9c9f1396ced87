"""The nightly run beside two baselines: python -m benchmarks.nightly [--slopes N ...] [--databases ...]

Each step runs in a process of its own, so that its peak memory is its own. Times leave out start-up.
"""

import argparse
import os
import resource
import sys
from functools import partial

from benchmarks.harness import DATABASES, scratch_installation, step_in, timed, without_rescoring
from tests.servers import Installation, Redis, wait_until

step = partial(step_in, "benchmarks.nightly")
SAMPLE = 500  # slopes that the slope-by-slope baseline is timed on


def seed(count: int, visits: int) -> None:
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
        "in_bulk": count / timed(baselines.in_bulk),
        "slope_by_slope": len(sample) / timed(lambda: baselines.slope_by_slope(sample)),
    }


def run_to_the_end(expected: int, from_scratch: bool = False) -> None:
    from scoring.models import Run
    from scoring.tasks import start_run

    started = start_run(Run.Trigger.NIGHTLY, from_scratch=from_scratch)
    assert started is not None
    run = wait_until(Run.objects.filter(pk=started.pk, active=None).first, "the run", seconds=3600)
    assert (run.status, run.scored, run.failed) == ("done", expected, 0), vars(run)


def time_ours(count: int) -> dict[str, float]:
    import numpy as np
    from django.db.models import F

    from scoring.engine.stability.analysis import warm_up
    from scoring.services.basis import current_basis
    from slopeasset.common.bulk import among
    from slopes.models import Slope
    from slopes.models.register import new_revision

    warm_up()
    assert current_basis().health_model, "GS-SVM should be in use, so that the run does everything"
    first = timed(lambda: run_to_the_end(count))
    changed = np.random.default_rng(1).choice(count, count // 100, replace=False) + 1
    Slope.objects.filter(pk__in=among(changed)).update(ru=F("ru") + 0.05, revision=new_revision())
    night = timed(lambda: run_to_the_end(len(changed)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"first": count / first, "night": count / night, "megabytes": peak}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--visits", type=int, default=1, help="inspections for each slope")
    parser.add_argument("--workers-at", type=int, default=100_000, help="the size at which to try two workers")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    print("| Database | Slopes | One by one | Bulk | First run | Night, 1 % changed | Peak memory | Two workers |")
    print("|---" * 8 + "|")
    for database in options.databases:
        for count in options.slopes:
            with scratch_installation(database) as installation:
                step(installation, f"seed({count}, {options.visits})")
                step(installation, "train_health_model()")
                rates = step(installation, f"time_baselines({count})") | step(installation, f"time_ours({count})")
                gain = f"{two_workers_gain(installation, count):.2f}×" if count == options.workers_at else ""
            slow, bulk = rates["slope_by_slope"], rates["in_bulk"]
            ours = [
                f"{rates[run]:,.0f} ({rates[run] / slow:,.0f}×, {rates[run] / bulk:.2f}×)" for run in ("first", "night")
            ]
            cells = [
                database,
                f"{count:,}",
                f"{slow:,.0f}",
                f"{bulk:,.0f}",
                *ours,
                f"{rates['megabytes']:.0f} MB",
                gain,
            ]
            print("| " + " | ".join(cells) + " |", flush=True)
    print("Rates are slopes a second; in brackets, the ratio to each baseline.", file=sys.stderr)


if __name__ == "__main__":
    main()
