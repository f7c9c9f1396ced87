from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SlopesConfig(AppConfig):
    name = "slopes"
    verbose_name = _("Register")

    def ready(self) -> None:
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_page
        from slopeasset.tabular.table import register_tables
        from slopes.assessment_table import ASSESSMENTS
        from slopes.stretch_table import STRETCHES
        from slopes.tables import FAILURES, SLOPES

        register_tables(SLOPES, STRETCHES, FAILURES, ASSESSMENTS)
        register_page(Notice.Kind.FAILURE, "admin:slopes_failure_changelist")
