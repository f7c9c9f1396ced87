from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from slopeasset.backup import missing_in_words
from slopeasset.backup.write import write_backup
from slopeasset.common import commands


class Command(commands.Command):
    help = "Copy the database, photos and models into one file. The server may keep running."
    # It backs up the database as it is, so that it can be run between an upgrade and its migrations.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: object) -> None:
        manifest = write_backup(file)
        self.say(
            f"Backed up {manifest['tables']['slopes.slope']['rows']} slopes and {manifest['files']} files to {file}."
        )
        if missing := missing_in_words(manifest):
            raise CommandError(f"{missing} Check that {settings.MEDIA_ROOT} is there and can be read.")
