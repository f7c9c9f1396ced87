from slopeasset.tabular.commands import ImportCommand
from slopes.assessment_table import ASSESSMENTS


class Command(ImportCommand):
    help = "Import engineers' assessments from a table: every row, or none."
    table = ASSESSMENTS
