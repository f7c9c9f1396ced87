import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation

from django.core.management.base import CommandError, CommandParser

from maintenance.services import selection
from scoring.services.basis import out_of_date_slopes
from slopeasset.common import commands
from slopes.models import Slope


@contextmanager
def _output_to_standard_error() -> Iterator[None]:
    """HiGHS, the solver behind `milp`, sometimes prints a line of its own, which must not land in the CSV."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


class Command(commands.Command):
    help = "Print the works programme that removes the most risk within a budget, as CSV. It raises no work orders."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--budget", required=True)
        parser.add_argument("--set-aside", default="0", help="of the budget, for visits and investigations")
        parser.add_argument("--district", help="plan for this district and those in it")
        parser.add_argument("--route", help="plan for this route alone")
        parser.add_argument("--must-do", action="append", default=[], metavar="CODE", help="fund this slope first")

    def handle(self, *args: object, budget: str, set_aside: str, must_do: list[str], **options: str | None) -> None:
        from maintenance.services import programme
        from slopeasset.tabular.writers import csv_text

        try:
            amount, aside = Decimal(budget), Decimal(set_aside)
        except InvalidOperation:
            raise CommandError("--budget and --set-aside must be plain numbers, such as 500000.") from None
        slopes = selection.on_route(commands.in_district(Slope.objects.all(), options["district"]), options["route"])

        with _output_to_standard_error():
            plan = programme.plan(slopes, amount, must_do, set_aside=aside)
        for piece in csv_text(list(programme.COLUMNS), plan.rows()):
            self.stdout.write(piece, ending="")
        self.say(
            f"Funded {len(plan.funded)} of {len(plan.items)} items for {plan.cost:,.2f} of {plan.budget:,.2f}. "
            f"Risk removed: {plan.risk_reduction} (worst first: {plan.worst_first_reduction}; bound: {plan.bound})."
        )
        if plan.finding_out:
            self.say(
                f"Of that, {plan.finding_out_cost:,.2f} is to find out about {len(plan.finding_out)} slopes, "
                f"whose risk of {plan.risk_in_doubt} is in doubt. Finding out removes no risk."
            )
        for warning in filter(None, [plan.why_unspent, *plan.warnings]):
            self.say(warning)
        if out_of_date_slopes().exists():
            self.say("Some scores are out of date, so flags may be missing. Run `slopeasset score` first.")
