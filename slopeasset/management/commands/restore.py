from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from slopeasset.backup import missing_in_words
from slopeasset.backup.restore import holds_data, restore_backup
from slopeasset.common import commands
from slopeasset.common.installation import Installation


class Command(commands.Command):
    help = "Restore a backup, made on either kind of database. Stop the server and workers first."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the data that the database holds")

    def handle(self, file: Path, overwrite: bool, **options: object) -> None:
        if holds_data() and not overwrite:
            raise CommandError("The database already holds data. Back it up, then pass --overwrite to replace it.")
        manifest = restore_backup(file)
        self.say(f"Restored the backup made at {manifest['made']}, with {manifest['files']} files.")
        if missing := missing_in_words(manifest):
            self.say(f"{missing} An earlier backup may have them.")
        if not manifest["tables"].get(Installation._meta.label_lower, {"rows": 0})["rows"]:
            self.say(
                f"The backup names no time zone, so its data is now kept in {settings.TIME_ZONE}. If it was made in "
                "another, readings that are imported again will be counted twice. Put that right before any import: "
                "slopeasset set_time_zone ZONE --yes"
            )
