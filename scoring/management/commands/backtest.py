from argparse import ArgumentTypeError
from datetime import date

from django.core.management.base import CommandParser

from scoring.services.backtests import results
from scoring.services.backtests.jobs import last_day
from scoring.services.rules import rule_set_in_use
from slopeasset.common import commands
from slopes.models import Slope


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date such as 2020-01-01") from None


class Command(commands.Command):
    help = "Print the risk list as it would have stood on a past date, and compare it with the failures that followed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--as-of", type=day, required=True, metavar="DATE", help="use only records before this day")
        parser.add_argument("--years", type=int, metavar="N", help="count failures for so long (default: until today)")

    def handle(self, *args: object, as_of: date, years: int | None, **options: object) -> None:
        until = last_day(as_of, years)
        from scoring.services.backtests.run import backtest

        past = backtest(Slope.objects.all(), as_of, until, rule_set_in_use())
        for piece in past.as_csv():
            self.stdout.write(piece, ending="")
        self.say(f"The list as of {as_of}, against failures from then until {until}. Brackets hold 95 % intervals.")
        for heading, group in results.groups(past.results):
            self.say(heading)
            for order, auc, top_10, top_20 in results.table(group["orders"])["rows"] if group["orders"] else ():
                self.say(f"  {order:<16} AUC {auc:<18}  top 10 %: {top_10:<14}  top 20 %: {top_20}")
        for line in (*results.cautions(past.results), *results.notes(past.results)):
            self.say(line)
