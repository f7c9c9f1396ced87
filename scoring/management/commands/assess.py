import json
from dataclasses import replace
from pathlib import Path

import orjson
from django.core.management.base import CommandError, CommandParser

from scoring.services.assess import CASE_COLUMNS, COLUMNS, RELIABILITY_COLUMNS, assess_slopes
from scoring.services.problems import assess_problems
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
    help = "Print the stability of a table of slopes, or a JSON list of problems, by the starter rules and model."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a table, a .json list of problems, or - for a piped table")
        parser.add_argument(
            "--reliability",
            action="store_true",
            help="add the reliability index and the probability of a factor below 1",
        )
        parser.add_argument("--json", action="store_true", help="print a JSON list with every figure, not a table")
        add_reading_arguments(parser)

    def handle(self, *args: object, file: str, reliability: bool, **arguments: object) -> None:
        rules, models, as_json = RuleSet(), starter_models(), bool(arguments["json"])
        with readable_file(str(file)) as path:
            if path.suffix.lower() == ".json":
                results = assess_problems(_read_json(path), rules, models, reliability, every_figure=as_json)
            else:
                rows = read_records(replace(SLOPES, prepare=_name_rows), path, options_from(arguments), self.say)
                results = assess_slopes(rows, rules, models, reliability)
        for result in results:
            if "reasons" in result:
                result["reasons"] = as_text(result["reasons"])
        if as_json:
            self.stdout.write(orjson.dumps(results, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())
            return
        headers = COLUMNS + RELIABILITY_COLUMNS * reliability + CASE_COLUMNS
        for piece in csv_text(headers, (_row(result, headers) for result in results)):
            self.stdout.write(piece, ending="")


def _row(result: dict[str, Json], headers: tuple[str, ...]) -> list[Json]:
    """A problem that is not judged has no reasons. Its other figures take their place."""
    if "reasons" not in result:
        others = {name: figure for name, figure in result.items() if name not in headers}
        result = result | {"reasons": orjson.dumps(others, option=orjson.OPT_SERIALIZE_NUMPY).decode()}
    return [result.get(name) for name in headers]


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
