from typing import Any, ClassVar

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset import audit
from slopeasset.access import OFFICE_STAFF, Access


class AuditEntry(models.Model):
    class Action(models.TextChoices):
        CREATED = "created", _("Created")
        CHANGED = "changed", _("Changed")

    access = Access(district="slope__district", view=OFFICE_STAFF)

    at = models.DateTimeField(_("time"), default=timezone.now)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        verbose_name=_("user"),
        db_index=False,
    )
    source = models.CharField(_("source"), max_length=300, blank=True)
    action = models.CharField(_("action"), max_length=10, choices=Action)
    kind = models.CharField(_("kind of record"), max_length=60)
    record_id = models.CharField(_("record id"), max_length=40)
    label = models.CharField(_("record"), max_length=200)
    # No constraint: slopes are never deleted, and checking one would slow every large import.
    slope = models.ForeignKey(
        "slopes.Slope",
        models.DO_NOTHING,
        null=True,
        related_name="+",
        verbose_name=_("slope"),
        db_constraint=False,
    )
    changes = models.JSONField(_("changes"), default=dict)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.label}"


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

    def _stored_values(self) -> dict[str, Any]:
        fields = self._meta.concrete_fields
        names = [field.name for field in fields if not field.primary_key and field.name not in self.unaudited_fields]
        return type(self)._base_manager.values(*names).get(pk=self.pk)
