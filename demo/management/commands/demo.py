from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from django.db import connection, transaction
from django.db.models import Model

from scoring.models import Case
from scoring.services.training.libraries import require_xgboost
from slopeasset.accounts.models import User
from slopeasset.common import commands
from slopeasset.common.models import DemoMark
from slopes.models import Slope

MOST_SLOPES = 1_000_000


class Command(commands.Command):
    help = "Build a simulated network, train, score and serve it."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--slopes", type=int, default=400)
        parser.add_argument("--no-serve", action="store_true")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: object, slopes: int, no_serve: bool, port: int, **options: object) -> None:
        require_xgboost()
        from demo import people, story, works

        if not 1 <= slopes <= MOST_SLOPES:
            raise CommandError(f"--slopes must be from 1 to {MOST_SLOPES}.")
        # Asked before migrating, so that a real database is left exactly as it was.
        if not _has_rows(DemoMark) and any(map(_has_rows, (Slope, User, Case))):
            raise CommandError(
                f"The database of {settings.DATA_DIR} holds real data. "
                "Unset SLOPEASSET_DATA_DIR and DATABASE_URL, or point them at an empty place."
            )
        call_command("migrate", verbosity=0, interactive=False)
        was_built = DemoMark.objects.exists()
        if was_built:
            self.say(f"Using the demo already built in {settings.DATA_DIR}. Delete that folder to start afresh.")
        else:
            with transaction.atomic():
                DemoMark.objects.create()
                story.build(slopes, self.say)
        call_command("score", stderr=self.stderr._out)
        if not was_built:
            works.add_programme()

        self.stdout.write(f"\nSimulated data. Open http://127.0.0.1:{port}/ and sign in as one of:")
        for username, password in people.new_passwords().items():
            self.stdout.write(f"  {username:<10} {password}")
        self.stdout.flush()
        if not no_serve:
            call_command("serve", port=port)


def _has_rows(model: type[Model]) -> bool:
    return model._meta.db_table in connection.introspection.table_names() and model._default_manager.exists()
