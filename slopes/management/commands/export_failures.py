from django.db.models import QuerySet

from slopeasset.tabular.commands import ExportCommand
from slopes.models import Failure
from slopes.tables import FAILURES_EXPORT


class Command(ExportCommand):
    help = "Export every failure that is not withdrawn, in a form that imports again unchanged."
    export = FAILURES_EXPORT

    def records(self) -> QuerySet[Failure]:
        return Failure.objects.order_by("date", "recorded_at")
