from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InspectionsConfig(AppConfig):
    name = "inspections"
    verbose_name = _("Inspections")

    def ready(self) -> None:
        from inspections.tables import INSPECTIONS
        from slopeasset.tabular.table import register_tables

        register_tables(INSPECTIONS)
