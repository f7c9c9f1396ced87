from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SlopesConfig(AppConfig):
    name = "slopes"
    verbose_name = _("Register")

    def ready(self) -> None:
        from slopeasset.tabular.table import register_tables
        from slopes.assessment_table import ASSESSMENTS
        from slopes.tables import FAILURES, SLOPES

        register_tables(SLOPES, FAILURES, ASSESSMENTS)
