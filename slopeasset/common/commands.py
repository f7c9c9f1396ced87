"""The base of our commands."""

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet
from django.utils import translation

from slopeasset.accounts.access import in_districts
from slopeasset.accounts.districts import ids_within_named
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.installation import adopt_time_zone


class Command(BaseCommand):
    """Speaks English, as scripts expect, and turns a refusal into a message with no traceback."""

    # Checks load every page and API module, which a command does not need. `migrate` and `serve` run them.
    requires_system_checks = ()
    needs_database = True

    def execute(self, *args: object, **options: object) -> str | None:
        name = self.__module__.rpartition(".")[2]
        try:
            with translation.override("en"), audit.acting(None, f"slopeasset {name}"):
                if self.needs_database:
                    require_migrated_database()
                    adopt_time_zone()
                return super().execute(*args, **options)
        except ValidationError as refusal:
            raise CommandError("\n".join(refusal.messages)) from refusal
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except BrokenPipeError:
            raise SystemExit(1) from None
        except OSError as error:
            raise CommandError(str(error)) from error

    def say(self, message: str) -> None:
        """Progress and messages go to standard error, leaving standard output for results."""
        self.stderr.write(message, style_func=str)


def in_district(rows: QuerySet, name: str | None) -> QuerySet:
    """The rows that a `--district` option asks for: all of them, if it is not given."""
    if name is None:
        return rows
    if not (ids := ids_within_named(name, User.command_line())):
        raise CommandError(f"There is no district “{name}”.")
    return rows.filter(in_districts(rows.model, ids))


def require_migrated_database() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("The database is not up to date. Run `slopeasset migrate` first.")
