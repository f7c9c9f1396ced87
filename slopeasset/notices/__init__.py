from typing import Any

from slopeasset.models import Notice


def notify(kind: Notice.Kind, event: object, slope_id: int | None = None, **values: Any) -> None:
    """Store a notice, in the transaction that stores its cause. The same event again adds nothing."""
    defaults = {"kind": kind, "slope_id": slope_id, "values": values}
    Notice.objects.get_or_create(key=f"{kind}:{event}", defaults=defaults)
