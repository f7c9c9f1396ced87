from inspections.tables import INSPECTIONS
from slopeasset.tables.commands import ImportCommand


class Command(ImportCommand):
    help = "Import inspections from a table: every row, or none."
    table = INSPECTIONS
