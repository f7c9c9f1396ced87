from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SlopeassetConfig(AppConfig):
    name = "slopeasset"
    verbose_name = _("Administration")

    def ready(self) -> None:
        from slopeasset.common.jobs import register_work
        from slopeasset.tabular import undo, uploads

        register_work("import_file", uploads.work)
        register_work("undo_import", undo.work)
