from argparse import ArgumentParser

from monitoring.management.arguments import add_value_arguments
from monitoring.tables import READINGS
from slopeasset.tabular.commands import ImportCommand
from slopeasset.tabular.forms import RAIN, REPEATS


class Command(ImportCommand):
    help = "Import readings from a long or wide table, and check them for alarms: every row, or none."
    table = READINGS

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--instrument",
            dest="fill",
            action="append",
            type=lambda code: ("instrument", code),
            metavar="CODE",
            help="the instrument of a file that names none",
        )
        add = parser.add_argument
        add_value_arguments(parser)
        add("--rain", choices=RAIN, help="whether a value is the rain since the row before, or a running total")
        add("--repeats", choices=REPEATS, help="whether rows of rain that share a time are bucket tips, or copies")
