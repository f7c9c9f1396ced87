from django.db.models import QuerySet

from slopeasset.tabular.commands import ExportCommand
from slopes.models import Stretch
from slopes.stretch_table import STRETCHES_EXPORT


class Command(ExportCommand):
    help = "Export every stretch in use, in a form that imports again unchanged."
    export = STRETCHES_EXPORT

    def records(self) -> QuerySet[Stretch]:
        return Stretch.objects.order_by("route__name", "chainage_start")
