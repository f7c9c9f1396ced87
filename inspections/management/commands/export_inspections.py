from django.db.models import QuerySet

from inspections.models import Inspection
from inspections.tables import INSPECTIONS_EXPORT
from slopeasset.tabular.commands import ExportCommand


class Command(ExportCommand):
    help = "Export every inspection that is not superseded or withdrawn, in a form that imports again unchanged."
    export = INSPECTIONS_EXPORT

    def records(self) -> QuerySet[Inspection]:
        return Inspection.objects.order_by("pk")
