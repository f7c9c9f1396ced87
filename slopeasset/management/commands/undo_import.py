from argparse import ArgumentParser

from django.core.management.base import CommandError
from django.utils import timezone

from slopeasset.common.commands import Command as BaseCommand
from slopeasset.tabular import undo
from slopeasset.tabular.models import Import

IMPORTS_LISTED = 20


class Command(BaseCommand):
    help = "Show what undoing an import would do, and with --yes do it. With no number, list the latest imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", metavar="NUMBER", type=int, nargs="?", help="the import's number")
        parser.add_argument("--yes", action="store_true", help="undo it")

    def handle(self, *args: str, number: int | None, yes: bool, **options: object) -> None:
        if number is None:
            if yes:
                raise CommandError("Give the import's number. `slopeasset undo_import` lists them.")
            self._list()
            return
        record = Import.objects.filter(pk=number).first()
        if record is None:
            raise CommandError(f"There is no import {number}. `slopeasset undo_import` lists them.")
        report = undo.undo_import(record, None) if yes else undo.preview(record, None)
        for one in report.kept:
            self.say("Kept {record}: {reason}".format(**one))
        if unlisted := report.kept_count - len(report.kept):
            self.say(f"… and {unlisted} more.")
        counts = f"{report.restored} put back, {report.removed} retired or withdrawn, {report.kept_count} kept"
        self.stdout.write(f"{record.audit_source}: {counts}" + ("" if yes else ". Nothing was changed: add --yes."))

    def _list(self) -> None:
        stored = Import.objects.exclude(stored_at=None).select_related("user", "job").defer(*Import.LARGE_FIELDS)
        for record in stored.order_by("-stored_at")[:IMPORTS_LISTED]:
            when, who = f"{timezone.localtime(record.stored_at):%Y-%m-%d %H:%M}", record.user or "command line"
            self.stdout.write(f"{record.pk}\t{when}\t{who}\t{record.audit_source}\t{record.state}")
