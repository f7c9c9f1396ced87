from argparse import ArgumentParser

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
        add("--zone", help="the time zone of times that name none, as UTC+8 or Asia/Shanghai")
        missing_help = "what the file writes for a missing reading; 'none' if numbers such as -99 are real"
        add("--missing", action="append", metavar="MARK", help=missing_help)
        add("--unit", help="the unit of the values, or the size of one count: in, ft, 0.2mm")
        add("--rain", choices=RAIN, help="whether a value is the rain since the row before, or a running total")
        add("--repeats", choices=REPEATS, help="whether rows of rain that share a time are bucket tips, or copies")
        depth_help = "the level in metres that depths to water are measured from; 'none' if the values are levels"
        add("--depth-from", metavar="LEVEL", help=depth_help)
