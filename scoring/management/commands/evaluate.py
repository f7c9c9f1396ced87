import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from scoring.engine.learning.catalogue import METHODS, ResultRow
from scoring.management.commands.train import require_known, seed_number
from scoring.services.rules import grading_of, rule_set_in_use
from scoring.services.training.libraries import require_xgboost
from scoring.services.training.wording import FIGURES, with_interval, worded
from slopeasset.common import commands

MOST_REPEATS = 20


class Command(commands.Command):
    help = "Compare methods on the stored cases, by random split and by family, and write a report with plots."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("methods", nargs="*", metavar="METHOD", help="by default all: " + ", ".join(METHODS))
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--report", type=Path, help="by default evaluation.html in the data folder")
        parser.add_argument("--seed", type=seed_number, default=0)
        parser.add_argument(
            "--repeats",
            type=int,
            default=1,
            choices=range(1, MOST_REPEATS + 1),
            metavar="N",
            help="shuffles of the folds to average over",
        )

    def handle(self, *args: object, methods: list[str], report: Path | None, **options: Any) -> None:
        require_known(methods, METHODS)
        if report and (report.is_dir() or not report.parent.is_dir()):
            raise CommandError(f"The report cannot be written to {report}. Name a file in a folder that exists.")
        require_xgboost()
        from scoring.engine.learning.evaluation import Evaluator
        from scoring.services.training import comparison

        evaluator = Evaluator(grading_of(rule_set_in_use()), options["seed"], options["repeats"])
        compared = comparison.compare(evaluator, list(dict.fromkeys(methods or METHODS)), self.say)
        if options["json"]:
            self.stdout.write(json.dumps(compared.rows(), indent=1))
        else:
            self.print_table(compared.rows())
        if report or not options["json"]:
            report = report or settings.DATA_DIR / "evaluation.html"
            self.say("Drawing the report")
            report.write_text(comparison.report(compared), encoding="utf-8")
            self.say(f"The report is in {report}")

    def print_table(self, rows: list[ResultRow]) -> None:
        for row in rows:
            figures = "  ".join(f"{worded(name)} {with_interval(row, name)}" for name in FIGURES[row["task"]][:2])
            note = "  simulated" if row["simulated"] else ""
            self.stdout.write(f"{row['method']:<17} {row['split']:<7} {figures}{note}")
