"""The base of our commands."""

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import translation

from slopeasset.common import audit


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


def require_migrated_database() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("The database is not up to date. Run `slopeasset migrate` first.")
