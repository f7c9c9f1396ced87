from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InspectionsConfig(AppConfig):
    name = "inspections"
    verbose_name = _("Inspections")

    def ready(self) -> None:
        from inspections.models import Inspection
        from inspections.services.versions import settle_versions
        from inspections.tables import INSPECTIONS
        from slopeasset.tabular.table import register_tables
        from slopes.signals import standing_changed

        standing_changed.connect(settle_versions, Inspection)
        register_tables(INSPECTIONS)
