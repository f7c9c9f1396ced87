from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InspectionsConfig(AppConfig):
    name = "inspections"
    verbose_name = _("Inspections")

    def ready(self) -> None:
        from inspections.models import Inspection, UrgentReport
        from inspections.services.submissions import move_photos
        from inspections.services.versions import settle_versions
        from inspections.tables import INSPECTIONS
        from slopeasset.tabular.table import register_tables
        from slopes.services.undo import register_dependants
        from slopes.signals import failures_moved, standing_changed

        standing_changed.connect(settle_versions, Inspection)
        failures_moved.connect(move_photos)
        register_tables(INSPECTIONS)
        register_dependants(Inspection.objects.standing)
        register_dependants(UrgentReport.objects.standing)
