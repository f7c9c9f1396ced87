from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.db.models import QuerySet

from inspections.models import ChecklistItem
from scoring.checklist_table import CHECKLIST_EXPORT
from scoring.services.rules import rule_set_in_use
from slopeasset.tabular.commands import ExportCommand
from slopes.models import RuleSet


class Command(ExportCommand):
    help = "Export a rule set's checklist, in a form that imports again unchanged."
    export = CHECKLIST_EXPORT

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--rule-set", metavar="NAME", help="another than the one in use")

    def handle(self, *args: str, **arguments: Any) -> None:
        in_use, name = rule_set_in_use(), arguments["rule_set"]
        rule_set = RuleSet.objects.filter(name=name).first() if name else in_use
        if rule_set is None:
            raise CommandError(f"There is no rule set “{name}”.")
        self.rule_set = rule_set
        super().handle(*args, **arguments)

    def records(self) -> QuerySet[ChecklistItem]:
        return self.rule_set.checklist_items.all()
