from django.db.models import QuerySet

from slopeasset.tabular.commands import ExportCommand
from slopes.models import Slope
from slopes.tables import SLOPES_EXPORT


class Command(ExportCommand):
    help = "Export every slope, in a form that imports again unchanged."
    export = SLOPES_EXPORT

    def records(self) -> QuerySet[Slope]:
        return Slope.objects.order_by("pk")
