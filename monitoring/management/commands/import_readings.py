from argparse import ArgumentParser

from monitoring.tables import READINGS
from slopeasset.tabular.commands import ImportCommand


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
