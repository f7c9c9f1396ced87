from django.db.models import QuerySet

from scoring.models import Score
from scoring.tables import SCORES_EXPORT
from slopeasset.tabular.commands import ExportCommand


class Command(ExportCommand):
    help = "Export the present score of every slope, worst first."
    export = SCORES_EXPORT

    def records(self) -> QuerySet[Score]:
        return Score.objects.all()
