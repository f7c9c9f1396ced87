"""Which rain triggers are in force where, and who may set them."""

from collections import defaultdict
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from monitoring.choices import RainLevel
from monitoring.engine.rain import Trigger
from monitoring.models import Gauge, RainTrigger
from monitoring.models.triggers import trigger_text
from slopeasset.accounts.access import may, visible
from slopeasset.accounts.models import User


class Triggers:
    """Level by level, a stretch's own triggers replace its gauge's, and a gauge's own replace the agency's."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int | None, int | None, str], list[RainTrigger]] = defaultdict(list)
        for row in RainTrigger.objects.filter(retired=False).order_by("millimetres", "hours", "pk"):
            self._rows[row.gauge_id, row.stretch_id, row.level].append(row)

    def rows(self, gauge_id: int | None, stretch_id: int | None = None) -> list[RainTrigger]:
        found: list[RainTrigger] = []
        for level in RainLevel.values:
            own = self._rows.get((None, stretch_id, level)) if stretch_id else None
            found += own or self._rows.get((gauge_id, None, level)) or self._rows.get((None, None, level), [])
        return found

    def at(self, gauge_id: int | None, stretch_id: int | None = None) -> tuple[Trigger, ...]:
        return tuple(map(as_trigger, self.rows(gauge_id, stretch_id)))


def as_trigger(row: RainTrigger) -> Trigger:
    rank = RainLevel(row.level).rank
    return Trigger(rank, row.hours, row.millimetres, row.share or 0, row.earlier_hours or 0, row.hourly or 0)


def in_words(trigger: Trigger) -> str:
    return trigger_text(trigger.hours, trigger.millimetres, trigger.share, trigger.earlier_hours, trigger.hourly)


def may_set(user: User, trigger: RainTrigger) -> bool:
    if not may(user, "change", RainTrigger):
        return False
    if user.sees_all_districts:
        return True
    if trigger.stretch:
        slopes = trigger.stretch.slopes()
        return visible(slopes, user).count() == slopes.count()
    return trigger.gauge is not None and trigger.gauge.is_kept_by(user)


def check_may_set(user: User, trigger: RainTrigger) -> None:
    if not may_set(user, trigger):
        raise ValidationError(
            _("This trigger would hold outside your districts. Name a gauge or a stretch that is all yours.")
        )


@transaction.atomic
def adopt(fitted: Sequence[Trigger], gauge: Gauge | None, source: str, user: User) -> None:
    """Put fitted triggers in place of those of their levels whose window is a day or more.

    Shorter windows and continuous rain stay in force, since failures dated by the day say nothing of them.
    """
    check_may_set(user, RainTrigger(gauge=gauge))
    # A colleague may be adopting at this moment. The agency's rows are always there to wait on.
    list(RainTrigger.objects.select_for_update(no_key=True).filter(gauge=None, stretch=None).order_by("pk"))
    gauge_id = gauge.pk if gauge else None
    levels = {RainLevel.of_rank(trigger.level) for trigger in fitted}
    for row in (row for row in Triggers().rows(gauge_id) if row.level in levels):
        is_long, is_own = row.hours is not None and row.hours >= 24, row.gauge_id == gauge_id
        if is_long and is_own:
            row.retired = True
            row.save()
        elif not is_long and not is_own:
            # The gauge's own triggers will hide the agency's, so it needs a copy.
            _store(as_trigger(row), gauge, row.source_text)
    for trigger in fitted:
        _store(trigger, gauge, source)


def _store(trigger: Trigger, gauge: Gauge | None, source: str) -> None:
    figures = {name: value or None for name, value in trigger._asdict().items() if name != "level"}
    row = RainTrigger(gauge=gauge, level=RainLevel.of_rank(trigger.level), source=source, **figures)
    row.full_clean()
    row.save()
