from argparse import ArgumentParser

from slopeasset.tabular.commands import ImportCommand, distance
from slopes.tables import FAILURES


class Command(ImportCommand):
    help = "Import failures from a table: every row, or none."
    table = FAILURES

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        within = "how far a failure with no slope code may be from its slope (default 200)"
        parser.add_argument("--within", type=distance, metavar="METRES", help=within)
        parser.add_argument("--repeats", choices=["drop"], help="count identical rows once, and not as a failure each")
