import json
from dataclasses import replace
from pathlib import Path

from django.core.management.base import CommandError, CommandParser

from scoring.services.assess import COLUMNS, RELIABILITY_COLUMNS, assess_sections, assess_slopes
from scoring.services.training.in_use import starter_models
from scoring.wording import as_text
from slopeasset.common import commands
from slopeasset.common.types import Json
from slopeasset.tabular.commands import add_reading_arguments, options_from, readable_file
from slopeasset.tabular.limits import MEGABYTE
from slopeasset.tabular.parser import read_records
from slopeasset.tabular.table import Rows
from slopeasset.tabular.writers import csv_text
from slopes.models import RuleSet
from slopes.tables import SLOPES

MOST_JSON_MEGABYTES = 20


class Command(commands.Command):
    help = "Print the stability of a table of slopes, or a JSON list of sections, by the starter rules and model."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a table, a .json list of sections, or - for a piped table")
        parser.add_argument(
            "--reliability",
            action="store_true",
            help="add the reliability index and the probability of a factor below 1",
        )
        add_reading_arguments(parser)

    def handle(self, *args: object, file: str, reliability: bool, **arguments: object) -> None:
        rules, models = RuleSet(), starter_models()
        with readable_file(str(file)) as path:
            if path.suffix.lower() == ".json":
                results = assess_sections(_read_json(path), rules, models, reliability)
            else:
                rows = read_records(replace(SLOPES, prepare=_name_rows), path, options_from(arguments))
                results = assess_slopes(rows, rules, models, reliability)
        headers = COLUMNS + RELIABILITY_COLUMNS * reliability
        worded = (result | {"reasons": as_text(result["reasons"])} for result in results)
        for piece in csv_text(headers, ([result[name] for name in headers] for result in worded)):
            self.stdout.write(piece, ending="")


def _name_rows(rows: Rows) -> None:
    """Nothing is stored, so a row needs no code or place: its number will do."""
    codes = zip(rows.column("code"), rows.numbers, strict=True)
    rows.values["code"] = [code or f"row {number}" for code, number in codes]


def _read_json(path: Path) -> Json:
    if path.stat().st_size > MOST_JSON_MEGABYTES * MEGABYTE:
        raise CommandError(f"{path} is over the limit of {MOST_JSON_MEGABYTES} MB. Split it.")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path} cannot be read as JSON: {error}") from error
