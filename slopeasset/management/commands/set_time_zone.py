from zoneinfo import available_timezones

from django.core.management.base import CommandError, CommandParser

from slopeasset.common import commands
from slopeasset.common.installation import Installation, use_time_zone
from slopeasset.tabular.models import Import


class Command(commands.Command):
    help = "Change the time zone that is kept with the data. With no zone, print it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("zone", metavar="ZONE", nargs="?", help="a name such as Asia/Shanghai")
        parser.add_argument("--yes", action="store_true", help="change it, although files have been imported")

    def handle(self, zone: str | None, yes: bool, **options: object) -> None:
        installation = Installation.get()
        if zone is None or zone == installation.time_zone:
            self.stdout.write(installation.time_zone)
            return
        if zone not in available_timezones():
            raise CommandError(f"There is no time zone {zone!r}. Use a name such as Asia/Shanghai.")
        if not yes and Import.objects.filter(undone_at=None).exclude(stored_at=None).exists():
            raise CommandError(
                "Files have been imported, and a change of zone moves no stored time. A file of readings that names no "
                f"zone, and was imported in another than {zone}, would be counted twice if it came again. Undo such "
                "imports first (`slopeasset undo_import` lists them), and import them again afterwards. "
                "Nothing was changed: add --yes."
            )
        installation.time_zone = zone
        installation.save(update_fields=["time_zone"])
        use_time_zone(zone)
        self.say(f"The time zone is now {zone}. Running servers and workers follow within a minute.")
