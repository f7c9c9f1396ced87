from monitoring.tables import INSTRUMENTS
from slopeasset.tabular.commands import ImportCommand


class Command(ImportCommand):
    help = "Import rain gauges and instruments from a table: every row, or none."
    table = INSTRUMENTS
