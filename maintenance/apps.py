import logging
from collections.abc import Collection

from django.apps import AppConfig
from django.db import DatabaseError, connection
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _

from inspections.signals import checklist_changed
from maintenance.signals import sizing_left
from monitoring.signals import storm_changed
from scoring.signals import slopes_scored
from slopes.signals import slopes_changed

logger = logging.getLogger(__name__)


def settle_visits(slope_ids: Collection[int] | None, **kwargs: object) -> None:
    # Imported late: models cannot be loaded while the apps are being set up.
    from maintenance.services import visit_upkeep

    try:
        visit_upkeep.settle(slope_ids or ())
    except DatabaseError:
        # Scoring hears the same signal next, and must not be stopped. The periodic task settles them later.
        logger.exception("Visits could not be settled")


def settle_orders(slope_ids: Collection[int], **kwargs: object) -> None:
    from maintenance.services import order_upkeep

    try:
        order_upkeep.settle(slope_ids)
    except DatabaseError:
        # The scores are stored, so their run has not failed. The periodic task settles the orders later.
        logger.exception("Work orders could not be settled")


def follow_storm(storm_id: int, **kwargs: object) -> None:
    from maintenance.tasks import call_rain_rounds
    from slopeasset.common.task_queue import enqueue

    enqueue(call_rain_rounds)


def finish_sizing(slope_ids: list[int], **kwargs: object) -> None:
    from maintenance.tasks import size_measures
    from slopeasset.common.task_queue import enqueue

    enqueue(size_measures, slope_ids)


def stock_catalogue(**kwargs: object) -> None:
    from inspections.models import ChecklistItem
    from maintenance import models
    from maintenance.services import catalogue

    # The tables are not there after a partial migration.
    if {models.Measure._meta.db_table, ChecklistItem._meta.db_table} <= set(connection.introspection.table_names()):
        catalogue.add_starter_measures()


def add_loss_rules(**kwargs: object) -> None:
    from maintenance.models import LossRules

    if LossRules._meta.db_table in connection.introspection.table_names():
        LossRules.objects.get_or_create(pk=1)


class MaintenanceConfig(AppConfig):
    name = "maintenance"
    verbose_name = _("Measures and visits")

    def ready(self) -> None:
        from maintenance.models import WorkOrder
        from maintenance.notices import closed_since, word_action, word_advice, word_order, word_programme
        from maintenance.services.forecasts import forecast_in_job
        from maintenance.services.multi_year.saving import plan_in_job
        from maintenance.services.urgent_notices import DEALT_WITH
        from maintenance.tables import LOSS_COLUMNS
        from scoring.services.deterioration import register_works
        from scoring.tables import SCORES_EXPORT
        from slopeasset.common.jobs import register_work
        from slopeasset.notices.escalation import register_dealt_with
        from slopeasset.notices.models import Notice
        from slopeasset.notices.wording import register_page, register_wording
        from slopes.services.documents import register_work_orders
        from slopes.services.undo import register_dependants

        register_page(Notice.Kind.RAIN, "admin:maintenance_round_changelist")
        for kind, find in DEALT_WITH.items():
            register_dealt_with(kind, find)
        register_dealt_with(Notice.Kind.ROAD_ADVICE, closed_since)
        register_dealt_with(Notice.Kind.PATROL, closed_since)
        register_wording(Notice.Kind.ROAD_ADVICE, word_advice)
        register_wording(Notice.Kind.ROAD_CLOSED, word_action)
        register_wording(Notice.Kind.ROAD_REOPENED, word_action)
        register_wording(Notice.Kind.CLOSURE_CORRECTED, word_action)
        register_wording(Notice.Kind.PATROL, word_action)
        SCORES_EXPORT.computed.append(LOSS_COLUMNS)
        register_wording(Notice.Kind.WORK_REPORTED, word_order)
        register_wording(Notice.Kind.OWN_ORDER, word_order)
        register_wording(Notice.Kind.PROGRAMME, word_programme)
        register_work("forecast", forecast_in_job)
        register_work("plan_years", plan_in_job)
        register_work_orders(WorkOrder)
        register_works(WorkOrder.objects.days_of_works)
        register_dependants(lambda: WorkOrder.objects.exclude(status=WorkOrder.Status.CANCELLED))
        slopes_changed.connect(settle_visits)
        slopes_scored.connect(settle_orders)
        storm_changed.connect(follow_storm)
        sizing_left.connect(finish_sizing)
        post_migrate.connect(stock_catalogue, sender=self)
        post_migrate.connect(add_loss_rules, sender=self)
        checklist_changed.connect(stock_catalogue)
