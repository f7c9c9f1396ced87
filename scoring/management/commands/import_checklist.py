from scoring.checklist_table import CHECKLIST
from slopeasset.tabular.commands import ImportCommand


class Command(ImportCommand):
    help = "Make a draft rule set from the one in use, with a file's items added to its checklist or laid over it."
    table = CHECKLIST
