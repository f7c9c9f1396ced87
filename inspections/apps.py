from celery.signals import task_prerun
from django.apps import AppConfig
from django.core.signals import request_started
from django.utils.translation import gettext_lazy as _


class InspectionsConfig(AppConfig):
    name = "inspections"
    verbose_name = _("Inspections")

    def ready(self) -> None:
        from inspections.models import Inspection, UrgentReport
        from inspections.models.checklist import forget_known_items
        from inspections.services.submissions import move_photos
        from inspections.services.versions import settle_versions
        from inspections.signals import checklist_changed
        from inspections.tables import INSPECTIONS
        from slopeasset.tabular.table import register_tables
        from slopes.services.retiring import register_open_incidents
        from slopes.services.undo import register_dependants
        from slopes.signals import failures_moved, standing_changed

        for signal in (request_started, task_prerun, checklist_changed):
            signal.connect(forget_known_items)
        standing_changed.connect(settle_versions, Inspection)
        failures_moved.connect(move_photos)
        register_tables(INSPECTIONS)
        register_dependants(Inspection.objects.standing)
        register_dependants(UrgentReport.objects.standing)
        register_open_incidents(lambda: UrgentReport.objects.standing().filter(resolved_on=None))
