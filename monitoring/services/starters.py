"""The triggers that an agency starts with."""

from monitoring.models import RainTrigger
from monitoring.models.triggers import STARTERS


def add_starter_triggers() -> None:
    """Add those that have never been stored. One that was changed or retired stays so."""
    stored = set(RainTrigger.objects.values_list("starter", flat=True))
    RainTrigger.objects.bulk_create(
        RainTrigger(starter=name, **values) for name, values in STARTERS.items() if name not in stored
    )


def agency_level(starter: str) -> float | None:
    """The millimetres of the agency's lowest plain trigger with this starter's level and window."""
    like = {name: STARTERS[starter][name] for name in ("level", "hours")}
    plain = RainTrigger.objects.filter(gauge=None, stretch=None, share=None, hourly=None, retired=False, **like)
    return min(plain.values_list("millimetres", flat=True), default=None)
