from monitoring.tables import INSTRUMENTS
from slopeasset.tables.commands import ImportCommand


class Command(ImportCommand):
    help = "Import rain gauges and instruments from a table: every row, or none."
    table = INSTRUMENTS
