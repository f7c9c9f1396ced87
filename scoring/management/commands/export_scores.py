from django.db.models import QuerySet

from scoring.tables import SCORES_EXPORT
from slopeasset.tabular.commands import ExportCommand
from slopes.models import Slope


class Command(ExportCommand):
    help = "Export the present score of every slope in use, worst first."
    export = SCORES_EXPORT

    def records(self) -> QuerySet[Slope]:
        return Slope.objects.all()
