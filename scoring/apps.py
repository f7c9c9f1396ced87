import gc
from collections.abc import Collection
from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from slopes.changes import slopes_changed


def rescore_changed(slope_ids: Collection[int] | None, **kwargs: Any) -> None:
    # Imported late, so that a command which changes nothing does not load Celery.
    from scoring.tasks import rescore

    rescore(slope_ids)


class ScoringConfig(AppConfig):
    name = "scoring"
    verbose_name = _("Scoring")

    def ready(self) -> None:
        slopes_changed.connect(rescore_changed)
        # A batch makes many small objects and no cycles. At the default threshold of 700,
        # the collector spends a fifth of a run walking them.
        gc.set_threshold(100_000)
