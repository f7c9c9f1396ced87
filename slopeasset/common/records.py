from collections.abc import Sequence
from typing import Any, ClassVar, Self

from django.db import models, transaction
from django.db.models import Q
from django.db.models.functions import Cast

from slopeasset.accounts.access import Access
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry


class Record(models.Model):
    """Something that people keep. Each save is logged with what it changed."""

    access: ClassVar[Access]
    unaudited_fields: ClassVar[tuple[str, ...]] = ()
    secret_fields: ClassVar[tuple[str, ...]] = ()  # the log says that they changed, and not from or to what
    audited_parts: ClassVar[tuple[str, ...]] = ()  # reverse relations whose log belongs to this record's history
    locked_after: ClassVar[tuple[str, ...]] = ()  # foreign keys to rows that workflows lock before this one
    # A JSON field whose keys are imported, logged and undone as if each were a field of its own.
    keyed_field: ClassVar[str] = ""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            before = None if self._state.adding else self._stored_values()
            super().save(*args, **kwargs)
            if changes := self._changes(before, self._stored_values()):
                action = AuditEntry.Action.CHANGED if before else AuditEntry.Action.CREATED
                audit.log_many(type(self), action, [(self.pk, self.audited_label(), self.audited_slope_id(), changes)])

    @classmethod
    @transaction.atomic
    def create_many(cls, records: Sequence[Self]) -> None:
        """Store and log new records in three queries. Not for a model whose own `save` does more than this one's."""
        cls._base_manager.bulk_create(records)
        stored = cls._base_manager.filter(pk__in=[record.pk for record in records])
        values = {row.pop("pk"): row for row in stored.values("pk", *(field.name for field in cls.audited_fields()))}
        entries = [
            (record.pk, record.audited_label(), record.audited_slope_id(), cls._changes(None, values[record.pk]))
            for record in records
        ]
        audit.log_many(cls, AuditEntry.Action.CREATED, entries)

    def lock(self) -> Self:
        """Keep other writers out until the transaction ends, and read the record again."""
        for name in self.locked_after:
            if related := getattr(self, name):
                related.lock()
        self.refresh_from_db(from_queryset=type(self)._base_manager.select_for_update(no_key=True))
        return self

    def audited_label(self) -> str:
        return str(self)

    def audited_slope_id(self) -> int | None:
        """The slope whose district may read this record's log."""
        return getattr(self, "slope_id", None)

    @classmethod
    def audited_fields(cls) -> list[models.Field]:
        fields = cls._meta.concrete_fields
        return [field for field in fields if not field.primary_key and field.name not in cls.unaudited_fields]

    @classmethod
    def history_of(cls, pk: object) -> Q:
        """Picks the audit entries of one record and its parts."""
        # A rain gauge, say, is logged as a gauge by its own page, and as an instrument by an import.
        table = cls._meta.db_table
        kinds = [model._meta.label_lower for model in cls._meta.apps.get_models() if model._meta.db_table == table]
        entries = Q(kind__in=kinds, record_id=str(pk))
        for relation in cls._meta.related_objects:
            if relation.name in cls.audited_parts:
                parts = relation.field.model._base_manager.filter(**{relation.field.name: pk})
                ids = parts.values(text=Cast("pk", models.TextField()))
                entries |= Q(kind=parts.model._meta.label_lower, record_id__in=ids)
        return entries

    def _stored_values(self) -> dict[str, object]:
        return type(self)._base_manager.values(*(field.name for field in self.audited_fields())).get(pk=self.pk)

    @classmethod
    def _changes(cls, before: dict[str, object] | None, after: dict[str, object]) -> audit.Changes:
        changes = {
            name: [(before or {}).get(name), value]
            for name, value in after.items()
            if (value != before[name] if before else value not in (None, "", {}, []))
        }
        for name in changes.keys() & cls.secret_fields:
            changes[name] = [audit.HIDDEN if value else None for value in changes[name]]
        return changes
