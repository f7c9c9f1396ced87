from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class SlopeassetConfig(AppConfig):
    name = "slopeasset"
    verbose_name = _("Administration")

    def ready(self) -> None:
        from slopeasset.common import installation
        from slopeasset.common.jobs import register_work
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_wording
        from slopeasset.operations import backups, watch
        from slopeasset.tabular import undo, uploads

        register_work("import_file", uploads.work, uploads.is_large)
        register_work("undo_import", undo.work)
        register_work(backups.WORK, backups.work)
        register_wording(Notice.Kind.SYSTEM, watch.word_trouble)
        connection_created.connect(installation.follow_stored_time_zone)
        post_migrate.connect(installation.adopt_after_migrating, sender=self)
