from slopeasset.tabular.commands import ImportCommand
from slopes.stretch_table import STRETCHES


class Command(ImportCommand):
    help = "Import stretches of road from a table: every row, or none."
    table = STRETCHES
