from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from monitoring.engine.fitting import Record
from monitoring.rain_forms import FitForm
from monitoring.services import fitting, triggers
from slopeasset.accounts.models import User
from slopeasset.common.commands import Command as BaseCommand
from slopeasset.tabular.commands import add_reading_arguments, options_from, readable_file


class Command(BaseCommand):
    help = "Fit rain triggers to stored rain and failures up to a date, and print how they did after it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--until", required=True, metavar="DATE", help="the last day to fit to, as 2002-12-31")
        add("--gauge", metavar="CODE", help="fit for one gauge and the failures near it, not for the agency")
        add("--failures", metavar="FILE", help="a table of dates and counts, in place of the stored failures")
        add("--least-failures", metavar="N", help="the failures that make a bad day; 5, or fewer if those are rare")
        add("--false-days", metavar="N", help="the false days a year that a patrol may have; 3.5 by default")
        add("--adopt", action="store_true", help="put the fitted triggers in force")
        add_reading_arguments(parser)

    def handle(self, *args: str, failures: str | None, adopt: bool, **arguments: Any) -> None:
        user = User.command_line()
        form = FitForm(arguments, None, user)
        if not form.is_valid():
            raise CommandError(form.errors.as_text())
        counts = None
        if failures:
            with readable_file(str(failures)) as path:
                counts = fitting.read_counts(path, options_from(arguments))
        fit = form.fit(counts)
        self.stdout.write(f"A bad day has {fit.least_failures} or more failures.")
        for trial in (*fit.fitted, *fit.in_force):
            self.stdout.write(f"{trial.level}: {trial.text}")
            self.stdout.write(f"  after {fit.until}: {_figures(trial.after)}")
            self.stdout.write(f"  up to {fit.until}: {_figures(trial.before)}")
        if fit.bad_days_without_rain_record:
            self.say(f"Bad days left out, as no gauge was read: {fit.bad_days_without_rain_record}")
        if adopt:
            triggers.adopt(fit.triggers, fit.gauge, fitting.source_of_fit(fit.until), user)
        self.say("The fitted triggers are now in force." if adopt else "Nothing was changed. Add --adopt to use them.")


def _figures(record: Record) -> str:
    if not record.days:
        return "no days to test on"
    share = f" ({record.percent_caught:.1f} %)" if record.bad_days else ""
    return f"caught {record.caught} of {record.bad_days} bad days{share}, {record.false_a_year:.2f} false days a year"
