from scoring.tables import CASES
from slopeasset.tabular.commands import ImportCommand


class Command(ImportCommand):
    help = "Import cases from a table: every row, or none."
    table = CASES
