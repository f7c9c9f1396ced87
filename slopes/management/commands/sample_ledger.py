from slopeasset.common import commands
from slopes.samples import SAMPLE_LEDGER


class Command(commands.Command):
    help = "Print a small ledger of made-up slopes with no soil values, as CSV that import_slopes reads."
    needs_database = False

    def handle(self, **options: object) -> None:
        self.stdout.write(SAMPLE_LEDGER.read_text(encoding="utf-8"))
