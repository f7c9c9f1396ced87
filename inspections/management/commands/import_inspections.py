from inspections.tables import INSPECTIONS
from slopeasset.tabular.commands import ImportCommand


class Command(ImportCommand):
    help = "Import inspections from a table: every row, or none."
    table = INSPECTIONS
