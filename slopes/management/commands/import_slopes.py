from slopeasset.tabular.commands import ImportCommand
from slopes.tables import SLOPES


class Command(ImportCommand):
    help = "Import slopes from a table: every row, or none."
    table = SLOPES
