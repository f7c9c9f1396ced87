"""Writing many records, with their audit entries, a batch at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Max

from slopeasset.common import audit, bulk
from slopeasset.common.models import AuditEntry

BATCH = 10_000
BLANKS: tuple[object, ...] = (None, "", {})

Key = int | UUID
Fields = dict[str, Any]  # a record's values by field name. A related record is its id.


@dataclass(slots=True)
class Edit:
    """One record to add or change."""

    label: str  # the record's name in the audit log
    values: Fields  # as they will be stored. Records that are written together have the same fields.
    pk: Key | None = None  # None for a new record, until it is written
    changes: audit.Changes = field(default_factory=dict)  # how a stored record differs
    row: int = 0  # its index in an imported file


def edit_stored(label: str, pk: Key, stored: Fields, given: Fields, read_from: Mapping[str, str]) -> Edit:
    """Lay given values over a stored record's. `read_from` has the text of any that were interpreted."""
    changes = {name: [stored[name], value] for name, value in given.items() if value != stored[name]}
    if (texts := stored.get("original_text")) is not None:
        # The text that a value was read from says nothing of the value that replaces it.
        current = {name: text for name, text in texts.items() if name not in changes} | dict(read_from)
        if current != texts:
            changes["original_text"] = [texts, current]
    return Edit(label, stored | {name: after for name, (_before, after) in changes.items()}, pk, changes)


@dataclass(frozen=True)
class Writer:
    model: type[models.Model]
    identity: str  # a unique field that every new record has
    slope_field: str = "slope"  # holds a record's slope, whose district may read its audit entries
    constants: Mapping[str, object] = field(default_factory=dict)  # for each record written, and not audited
    new_constants: Mapping[str, object] = field(default_factory=dict)  # the same, for new records only

    def write(self, edits: Iterable[Edit]) -> list[tuple[int, Any]]:
        """Call it in a transaction. Returns the row and the id of each record written."""
        remaining, written = iter(edits), []
        while batch := list(islice(remaining, BATCH)):
            changed = [edit for edit in batch if edit.pk is not None]
            if new := [edit for edit in batch if edit.pk is None]:
                self._create(new)
            if changed:
                self._update(changed)
            written += [(edit.row, edit.pk) for edit in batch]
        return written

    def _create(self, edits: list[Edit]) -> None:
        columns, records = self._columns(edits), self.model._base_manager.order_by()
        if self.model._meta.auto_field:
            records = records.filter(pk__gt=records.aggregate(last=Max("pk"))["last"] or 0)
        bulk.insert(self.model, list(columns), self._for_database(columns), **self.constants, **self.new_constants)
        ids = [edit.values[self.identity] for edit in edits]
        if self.model._meta.auto_field:
            ids = list(map(dict(records.values_list(self.identity, "pk")).__getitem__, ids))
        for edit, pk in zip(edits, ids, strict=True):
            edit.pk = pk
        given = ({name: [None, value] for name, value in edit.values.items() if value not in BLANKS} for edit in edits)
        self._log(AuditEntry.Action.CREATED, edits, given)

    def _update(self, edits: list[Edit]) -> None:
        columns = self._columns(edits) | {"id": [edit.pk for edit in edits]}
        unchanged = [] if any(self.identity in edit.changes for edit in edits) else [self.identity]
        bulk.upsert(self.model, list(columns), self._for_database(columns), ["id"], unchanged, **self.constants)
        self._log(AuditEntry.Action.CHANGED, edits, (edit.changes for edit in edits))

    def _for_database(self, columns: Mapping[str, Sequence[object]]) -> bulk.Rows:
        adapters: dict[type, Callable[..., object]] = {
            models.JSONField: bulk.as_json,
            models.UUIDField: attrgetter("hex"),
            models.DateField: date.isoformat,
            models.TimeField: time.isoformat,
            models.DateTimeField: cache(bulk.as_time),
        }
        adapted = [
            [None if value is None else adapt(value) for value in values]
            if (adapt := adapters.get(type(self.model._meta.get_field(name))))
            else values
            for name, values in columns.items()
        ]
        return zip(*adapted, strict=True)

    def _log(self, action: str, edits: list[Edit], changes: Iterable[audit.Changes]) -> None:
        slopes: list[Any] = [
            edit.pk if self.slope_field == "id" else edit.values.get(self.slope_field) for edit in edits
        ]
        entries = zip(map(attrgetter("pk"), edits), map(attrgetter("label"), edits), slopes, changes, strict=True)
        audit.log_many(self.model, action, entries)

    def _columns(self, edits: list[Edit]) -> dict[str, list[object]]:
        keys, keyed_field = keys_among(self.model, edits[0].values), getattr(self.model, "keyed_field", "")
        columns = {name: [edit.values[name] for edit in edits] for name in edits[0].values if name not in keys}
        if keys:
            merged = (edit.values.get(keyed_field, {}) | {key: edit.values[key] for key in keys} for edit in edits)
            columns[keyed_field] = [{key: one for key, one in whole.items() if one is not None} for whole in merged]
        return columns


def keys_among(model: type[models.Model], names: Iterable[str]) -> list[str]:
    """The names that are no fields of the model, but keys of its `keyed_field`."""
    own = {field.name for field in model._meta.fields}
    return [name for name in names if name not in own] if getattr(model, "keyed_field", "") else []
