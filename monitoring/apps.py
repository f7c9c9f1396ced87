from collections.abc import Collection
from typing import TYPE_CHECKING

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from monitoring.models import Instrument


def check_saved(instrument_ids: Collection[int], former: Collection["Instrument"], **kwargs: object) -> None:
    # Imported late, so that a command which checks nothing does not load numpy.
    from monitoring.services.checks import settings_changed

    settings_changed(instrument_ids, former)


def stock_triggers(**kwargs: object) -> None:
    from monitoring.models import RainTrigger
    from monitoring.services.starters import add_starter_triggers

    # The table is not there after a partial migration.
    if RainTrigger._meta.db_table in connection.introspection.table_names():
        add_starter_triggers()


class MonitoringConfig(AppConfig):
    name = "monitoring"
    verbose_name = _("Monitoring")

    def ready(self) -> None:
        from monitoring.models import Alarm, Gauge, Instrument
        from monitoring.notices import word_alarm, word_rain
        from monitoring.signals import instrument_saved
        from monitoring.tables import FORECASTS, INSTRUMENTS, READINGS
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_wording
        from slopeasset.tabular.table import register_tables
        from slopes.services.retiring import register_open_incidents
        from slopes.services.stretches import register_gauges
        from slopes.services.undo import register_dependants

        instrument_saved.connect(check_saved)
        post_migrate.connect(stock_triggers, sender=self)
        register_tables(INSTRUMENTS, READINGS, FORECASTS)
        register_wording(Notice.Kind.ALARM, word_alarm)
        register_wording(Notice.Kind.ALARM_CORRECTED, word_alarm)
        register_wording(Notice.Kind.RAIN, word_rain)
        register_wording(Notice.Kind.RAIN_CORRECTED, word_rain)
        register_dependants(lambda: Instrument.objects.filter(retired=False))
        for register in (register_dependants, register_open_incidents):
            register(lambda: Alarm.objects.filter(cleared_at=None))
        register_gauges(lambda: Gauge.objects.filter(retired=False).values_list("code", flat=True))
