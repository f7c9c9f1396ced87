from argparse import ArgumentParser


def add_value_arguments(parser: ArgumentParser) -> None:
    """The options that settle what a file's times and values are, for importing it or replaying it."""
    add = parser.add_argument
    add("--zone", help="the time zone of times that name none, as UTC+8 or Asia/Shanghai")
    missing_help = "what the file writes for a missing reading; 'none' if numbers such as -99 are real"
    add("--missing", action="append", metavar="MARK", help=missing_help)
    add("--unit", help="the unit of the values, or the size of one count: in, ft, 0.2mm")
    depth_help = "the level in metres that depths to water are measured from; 'none' if the values are levels"
    add("--depth-from", metavar="LEVEL", help=depth_help)
