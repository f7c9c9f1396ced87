from decimal import Decimal, InvalidOperation

from django.core.management.base import CommandError, CommandParser

from maintenance.choices import Approach
from maintenance.services import forecasts, selection
from maintenance.services.forecast_results import (
    LABELS,
    STEADY_MEANS,
    Results,
    find,
    rough,
    sum_text,
    word_note,
    word_steady,
)
from slopeasset.common import commands
from slopes.models import Slope

FIGURES = ("a", "b", "c", "d", "ungraded", "spent", "expected_failures", "expected_loss")


class Command(commands.Command):
    help = "Print what the network would come to at each yearly budget, as CSV. Year 0 is today."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--years", type=int, default=forecasts.USUAL_YEARS, help=f"up to {forecasts.MOST_YEARS}")
        parser.add_argument("--budget", action="append", default=[], help="for each year; repeat it to compare several")
        parser.add_argument("--hold-steady", action="store_true", help="add the budget that holds the network steady")
        parser.add_argument("--discount", type=float, default=forecasts.DISCOUNT, help="per cent a year")
        parser.add_argument("--district", help="forecast this district and those in it")
        parser.add_argument("--route", help="forecast this route alone")

    def handle(
        self, *args: object, years: int, budget: list[str], hold_steady: bool, discount: float, **options: str | None
    ) -> None:
        from maintenance.services.scenarios import forecast
        from slopeasset.tabular.writers import csv_text

        try:
            amounts = list(map(Decimal, budget))
        except InvalidOperation:
            raise CommandError("--budget must be a plain number, such as 500000.") from None
        forecasts.check(amounts, years, hold_steady, discount)
        slopes = selection.on_route(commands.in_district(Slope.objects.all(), options["district"]), options["route"])
        budgets = set(map(float, amounts))
        results = forecast(slopes, budgets, years, hold_steady, discount)
        if (steady := results["steady"]) and steady["budget"] is not None:
            budgets.add(steady["budget"])
        rows = (
            (amount, year, *(figures[name] for name in FIGURES))
            for amount in sorted(budgets)
            for year, figures in enumerate(find(results, Approach.BEST_VALUE, amount)["years"])
        )
        for piece in csv_text(["budget", "year", *FIGURES], rows):
            self.stdout.write(piece, ending="")
        self._sum_up(results)

    def _sum_up(self, results: Results) -> None:
        self.say(f"Loss over all the years, discounted at {results['discount']:g} %, with its 90 % range:")
        for one in results["scenarios"]:
            title = Approach(one["approach"]).label + (f" at {sum_text(one['budget'])}" if one["budget"] else "")
            low, high = map(rough, one["discounted_loss_range"])
            self.say(f"  {title}: {rough(one['discounted_loss'])} ({low} to {high})")
        if results["steady"]:
            self.say(f"{word_steady(results['steady'])} {STEADY_MEANS}")
        shares = (f"{str(LABELS[name])} {share * 100:.0f} %" for name, share in results["assumed"].items())
        self.say(f"Share assumed: {'; '.join(shares)}.")
        for note in results["notes"]:
            self.say(word_note(note))
