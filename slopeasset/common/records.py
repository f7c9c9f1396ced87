from typing import Any, ClassVar

from django.db import models, transaction

from slopeasset.accounts.access import Access
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry


class Record(models.Model):
    """Something that people keep. Each save is logged with what it changed."""

    access: ClassVar[Access]
    unaudited_fields: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            before = None if self._state.adding else self._stored_values()
            super().save(*args, **kwargs)
            changes = {
                name: [(before or {}).get(name), value]
                for name, value in self._stored_values().items()
                if (value != before[name] if before else value not in (None, "", {}, []))
            }
            if changes:
                action = AuditEntry.Action.CHANGED if before else AuditEntry.Action.CREATED
                audit.log_many(type(self), action, [(self.pk, str(self), self.audited_slope_id(), changes)])

    def audited_slope_id(self) -> int | None:
        """The slope whose district may read this record's log."""
        return getattr(self, "slope_id", None)

    def _stored_values(self) -> dict[str, object]:
        fields = self._meta.concrete_fields
        names = [field.name for field in fields if not field.primary_key and field.name not in self.unaudited_fields]
        return type(self)._base_manager.values(*names).get(pk=self.pk)
