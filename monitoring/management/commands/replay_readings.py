from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from monitoring.choices import Kind
from monitoring.forms import ReplayForm
from monitoring.management.arguments import add_value_arguments
from monitoring.models import Instrument
from monitoring.services.replay import Raised, replay
from monitoring.services.replay_files import read_one_series
from slopeasset.common.commands import Command as BaseCommand
from slopeasset.tabular import writers
from slopeasset.tabular.commands import add_reading_arguments, options_from, readable_file


class Command(BaseCommand):
    help = "Print each reading of one series that would have raised a warning or an alarm. It needs no database."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="a table of times and values, or - for standard input")
        kinds = [kind.value for kind in Kind if kind != Kind.RAIN]
        add("--kind", choices=kinds, default=Kind.DISPLACEMENT, help="what was measured; displacement by default")
        add("--warning", metavar="LEVEL", help="the warning level: mm from the datum, or m for water")
        add("--alarm", metavar="LEVEL", help="the alarm level")
        add("--rate-warning", metavar="RATE", help="the warning rate: mm a day, or m a day for water")
        add("--rate-alarm", metavar="RATE", help="the alarm rate")
        add("--datum", metavar="VALUE", help="taken off each reading")
        add("--instrument", default="", metavar="CODE", help="the one to replay, if the file's rows name several")
        add_value_arguments(parser)
        add_reading_arguments(parser)

    def handle(self, *args: str, file: str, kind: str, instrument: str, **arguments: Any) -> None:
        levels = ReplayForm(arguments, instrument=Instrument(kind=kind))
        if not levels.is_valid():
            raise CommandError(levels.errors.as_text())
        with readable_file(str(file)) as path:
            series = read_one_series(path, options_from(arguments), kind, instrument)
        result = replay(levels.instrument_as_tried(), series)
        for piece in writers.csv_text(Raised._fields, result.raised()):
            self.stdout.write(piece, ending="")
        alarms = int(result.found.is_alarm.sum())
        self.say(
            f"Readings: {len(series.times)}. Warnings: {result.found.is_warning.sum() - alarms}. Alarms: {alarms}."
        )
