"""Comparing rows with their stored records, and writing and auditing the difference, a batch at a time."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Max

from slopeasset.common import audit, bulk
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.report import MOST_EXAMPLES
from slopeasset.tabular.table import Rows

BATCH = 10_000
BLANKS: tuple[Any, ...] = (None, "", {})


def batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def look_up(records: models.QuerySet[Any], name: str, wanted: Collection[Any], *fields: str) -> Iterator[Any]:
    """(`name`, *fields) of the records whose `name` is among the wanted values."""
    if records.exists():
        for batch in batches([value for value in wanted if value is not None]):
            among = bulk.among(batch) if type(batch[0]) is int else batch
            yield from records.filter(**{f"{name}__in": among}).order_by().values_list(name, *fields)


@dataclass
class Merge:
    """One table's rows, as fields of a model. The lists are by row index."""

    rows: Rows
    model: type[models.Model]
    values: dict[str, list[Any]]  # by field; a related record is its id
    stored_ids: Sequence[Any]  # the record that each row describes, or None for a new one
    identity: str  # a unique field, among `values` or `when_new`
    label: Callable[[int], str]
    slope_field: str = ""  # the field that holds a record's slope, for the audit log
    kept_if_blank: Collection[str] = ()
    when_new: dict[str, list[Any]] = field(default_factory=dict)  # fields that a stored record keeps
    constants: dict[str, Any] = field(default_factory=dict)  # the same for each record written
    new_constants: dict[str, Any] = field(default_factory=dict)
    objection: Callable[[int, audit.Changes], str] = lambda index, changes: ""  # why a change is refused
    names: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)  # words for ids, in the preview

    def run(self, write: bool) -> dict[int, Any]:
        """Count the good rows, and store them if `write`. Returns the id of each record written, by row index."""
        self._fields: dict[str, Any] = {one.name: one for one in self.model._meta.concrete_fields}
        self._texts = [name for name in ("extra", "original_text") if name in self._fields]
        written: dict[int, Any] = {}
        for batch in batches(self.rows.good()):
            new = [index for index in batch if self.stored_ids[index] is None]
            changed = list(self._compare([index for index in batch if self.stored_ids[index] is not None]))
            self.rows.report.new += len(new)
            self.rows.report.changed += len(changed)
            if write and new:
                written |= self._create(new)
            if write and changed:
                written |= self._update(changed)
        return written

    def _given(self, name: str, source: list[Any], indexes: list[int]) -> list[Any]:
        values = [source[index] for index in indexes]
        if self._fields[name].null or name in self.kept_if_blank:
            return values
        return self._defaulted(name, values)

    def _defaulted(self, name: str, values: list[Any]) -> list[Any]:
        default = self._fields[name].get_default()
        return values if default is None else [default if value is None else value for value in values]

    def _texts_of(self, index: int) -> dict[str, dict[str, str]]:
        extra = {header: cells[index] for header, cells in self.rows.extra.items() if cells[index]}
        originals = {name: texts[index] for name, texts in self.rows.originals.items() if index in texts}
        return {"extra": extra, "original_text": originals}

    def _create(self, indexes: list[int]) -> dict[int, Any]:
        sources = self.values | self.when_new
        columns = {
            name: self._defaulted(name, [source[index] for index in indexes]) for name, source in sources.items()
        }
        if self.rows.extra or self.rows.originals:
            texts = [self._texts_of(index) for index in indexes]
            columns |= {name: [one[name] for one in texts] for name in self._texts}
        records = self.model._base_manager.all()
        if self.model._meta.auto_field:
            records = records.filter(pk__gt=records.aggregate(last=Max("pk"))["last"] or 0)
        bulk.insert(self.model, list(columns), self._for_database(columns), **self.constants, **self.new_constants)
        ids = columns[self.identity]
        if self.model._meta.auto_field:
            ids = list(map(dict(records.order_by().values_list(self.identity, "pk")).__getitem__, ids))
        entries = (
            {name: [None, value] for name, value in zip(columns, row, strict=True) if value not in BLANKS}
            for row in zip(*columns.values(), strict=True)
        )
        self._log(AuditEntry.Action.CREATED, zip(indexes, ids, entries, strict=True))
        return dict(zip(indexes, ids, strict=True))

    def _compare(self, indexes: list[int]) -> Iterator[tuple[int, dict[str, Any], audit.Changes]]:
        """Each row that differs from its record, with the record's new values and the changes."""
        if not indexes:
            return
        names, report = list(self.values), self.rows.report
        ids = [self.stored_ids[index] for index in indexes]
        records = self.model._base_manager.filter(pk__in=bulk.among(ids) if self.model._meta.auto_field else ids)
        stored = {row[0]: row[1:] for row in records.order_by().values_list("pk", *names, *self._texts)}
        given = zip(*(self._given(name, source, indexes) for name, source in self.values.items()), strict=True)
        has_texts = self.rows.extra or self.rows.originals
        for index, pk, row in zip(indexes, ids, given, strict=True):
            if not has_texts and stored[pk][: len(row)] == row:
                report.unchanged += 1
                continue
            record = dict(zip(names + self._texts, stored[pk], strict=True))
            changes = self._changes(index, record, row)
            if not changes:
                report.unchanged += 1
            elif objection := self.objection(index, changes):
                self.rows.refuse(index, next(iter(changes)), objection)
            else:
                self._note(index, changes)
                yield index, record | {name: after for name, (_before, after) in changes.items()}, changes

    def _changes(self, index: int, record: dict[str, Any], row: tuple[Any, ...]) -> audit.Changes:
        changes = {
            name: [record[name], value]
            for name, value in zip(self.values, row, strict=True)
            if value != record[name] and not _is_rounding(value, record[name])
            if not (value is None and name in self.kept_if_blank)
        }
        texts, replaced = self._texts_of(index), {"extra": self.rows.extra, "original_text": set(changes)}
        for name in self._texts:
            before = record[name] if isinstance(record[name], dict) else {}
            # What is stored stays if it reads the same, as a number or a list does once it is exported.
            same = {key for key, text in texts[name].items() if key in before and cell_text(before[key]) == text}
            after = texts[name] | {key: old for key, old in before.items() if key in same}
            after = {key: old for key, old in before.items() if key not in replaced[name]} | after
            if after != before:
                changes[name] = [record[name], after]
        return changes

    def _note(self, index: int, changes: audit.Changes) -> None:
        report = self.rows.report
        for name, pair in changes.items():
            report.cleared += pair[1] in (None, "")
            if len(report.changes) < MOST_EXAMPLES:
                before, after = (cell_text(self.names[name].get(one) if name in self.names else one) for one in pair)
                place = {"row": self.rows.numbers[index], "record": self.label(index)}
                column = self.rows.headers.get(name) or str(self._fields[name].verbose_name)
                report.changes.append(place | {"column": column, "before": before[:200], "after": after[:200]})

    def _update(self, changed: list[tuple[int, dict[str, Any], audit.Changes]]) -> dict[int, Any]:
        ids = {index: self.stored_ids[index] for index, _record, _changes in changed}
        columns = {name: [record[name] for _index, record, _changes in changed] for name in changed[0][1]}
        columns["id"] = list(ids.values())
        bulk.upsert(self.model, list(columns), self._for_database(columns), ["id"], **self.constants)
        self._log(AuditEntry.Action.CHANGED, ((index, ids[index], changes) for index, _record, changes in changed))
        return ids

    def _for_database(self, columns: dict[str, list[Any]]) -> bulk.Rows:
        adapters: dict[type, Callable[[Any], Any]] = {
            models.JSONField: bulk.as_json,
            models.UUIDField: UUID.hex.fget,  # type: ignore[attr-defined]
            models.DateField: date.isoformat,
            models.DateTimeField: cache(bulk.as_time),
        }
        adapted = [
            [None if value is None else adapt(value) for value in values]
            if (adapt := adapters.get(type(self._fields[name])))
            else values
            for name, values in columns.items()
        ]
        return zip(*adapted, strict=True)

    def _log(self, action: str, entries: Iterator[tuple[int, Any, audit.Changes]]) -> None:
        slopes = self.values.get(self.slope_field)

        def slope_of(index: int, pk: Any) -> int | None:
            return slopes[index] if slopes else pk if self.slope_field == "id" else None

        lines = ((pk, self.label(index), slope_of(index, pk), changes) for index, pk, changes in entries)
        audit.log_many(self.model, action, lines)


def _is_rounding(given: Any, stored: Any) -> bool:
    """A workbook keeps only 15 or 16 digits."""
    return type(given) is float and type(stored) is float and math.isclose(given, stored, rel_tol=1e-14)
