"""Comparing the methods on the stored data, and the report of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from scoring.engine.learning import exhibits, studies
from scoring.engine.learning.cases import Samples
from scoring.engine.learning.catalogue import FOS, HEALTH, HU, MEA, METHODS, STABILITY, WANG, WU, Exhibit, ResultRow
from scoring.engine.learning.evaluation import FAMILY, RANDOM, Evaluator, Result
from scoring.engine.learning.simulated import graded_inspections
from scoring.models import TrainedModel
from scoring.services.training.samples import from_three_gorges, samples_for
from scoring.services.training.wording import results_table, worded
from slopeasset.common.models import DemoMark

SIMULATED_SLOPES, SIMULATED_VISITS = 100, 3


@dataclass
class Comparison:
    evaluator: Evaluator
    samples: dict[str, Samples] = field(default_factory=dict)  # by task
    simulated_health: bool = False
    results: list[Result] = field(default_factory=list)

    def rows(self) -> list[ResultRow]:
        rows = [result.as_row() for result in self.results]
        return [row | {"simulated": self.simulated_health and row["task"] == HEALTH} for row in rows]


def compare(evaluator: Evaluator, methods: Sequence[str], say: Callable[[str], None]) -> Comparison:
    """A task with too little data is left out, with the reason. If nothing stored is enough, it is refused."""
    comparison, refusals = Comparison(evaluator, simulated_health=DemoMark.objects.exists()), {}
    tasks = list(dict.fromkeys(METHODS[method].task for method in methods))
    for task in tasks:
        try:
            comparison.samples[task] = samples_for(task, evaluator.grading)
        except ValidationError as refusal:
            refusals[task] = str(refusal.message)
    if not comparison.samples and tasks != [HEALTH]:
        raise ValidationError(list(refusals.values()))
    for task, why in refusals.items():
        say(why)
        if task == HEALTH:
            say(_("The health figures come from simulated inspections."))
            simulated = graded_inspections(evaluator.grading, SIMULATED_SLOPES, SIMULATED_VISITS, evaluator.seed)
            comparison.samples[task], comparison.simulated_health = simulated, True
    for method in methods:
        if samples := comparison.samples.get(METHODS[method].task):
            say(_("Judging %(method)s") % {"method": method})
            comparison.results += [evaluator.cross_validate(method, samples, split) for split in (RANDOM, FAMILY)]
    return comparison


def report(comparison: Comparison) -> str:
    """One HTML page that holds its own plots."""
    from scoring.services.training.plots import shown

    rows = comparison.rows()
    summaries = [
        {
            "title": TrainedModel.Task(task).label,
            "first": mine[0],
            "table": results_table(mine, task),
        }
        for task in (STABILITY, FOS, HEALTH)
        if (mine := [row for row in rows if row["task"] == task])
    ]
    sections = [(_("Studies: %(paper)s") % {"paper": paper}, found) for paper, found in _studies(comparison) if found]
    for method in dict.fromkeys(result.method for result in comparison.results):
        results = [result for result in comparison.results if result.method == method]
        estimator = comparison.evaluator.fit(method, comparison.samples[METHODS[method].task])
        title = f"{worded(METHODS[method].title)} ({method})"
        sections.append((title, exhibits.of_results(results) + exhibits.of_estimator(estimator)))
    context = {
        "summaries": summaries,
        "sections": [(title, shown(found)) for title, found in sections],
        "seed": comparison.evaluator.seed,
        "simulated": any(row["simulated"] for row in rows),
    }
    return render_to_string("scoring/learning/report.html", context)


def _studies(comparison: Comparison) -> list[tuple[str, list[Exhibit]]]:
    evaluator, found = comparison.evaluator, []
    for paper in (WU, MEA, HU, WANG):
        results = [r for r in comparison.results if METHODS[r.method].paper == paper and r.split == FAMILY]
        if not results:
            continue
        methods, samples = [r.method for r in results], comparison.samples[METHODS[results[0].method].task]
        if paper == WU:
            extras = [*studies.inputs(samples, evaluator.seed), studies.seventy_thirty(evaluator, methods, samples)]
        elif paper == MEA:
            extras = [studies.five_folds(evaluator, methods, samples)]
            extras += studies.three_gorges(evaluator, methods, samples, from_three_gorges())
        elif paper == HU:
            extras = [studies.times(results)]
        else:
            extras = [studies.training_shares(evaluator, methods, samples)]
        if paper != WANG:
            curves = {METHODS[r.method].title: r for r in results}
            extras.append(exhibits.roc_curves(gettext_noop("ROC curves, split by family"), curves))
        found.append((paper, extras))
    return found
