"""Comparing a file's rows with their stored records, a batch at a time."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import models

from slopeasset.common import audit, bulk
from slopeasset.common.types import Json
from slopeasset.tabular.edits import BATCH, Edit, Fields, Key, edit_stored, keys_among
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.report import MOST_EXAMPLES
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values.kept import kept_reader

T = TypeVar("T")


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def look_up(records: models.QuerySet, name: str, wanted: Collection[Any], *fields: str) -> Iterator[Any]:
    """(`name`, *fields) of the records whose `name` is among the wanted values."""
    # The table is asked, since `records.exists()` would drop the OF of a `select_for_update`.
    if records.model._base_manager.exists():
        for batch in batches([value for value in wanted if value is not None]):
            among = bulk.among(batch) if type(batch[0]) is int else batch
            yield from records.filter(**{f"{name}__in": among}).order_by().values_list(name, *fields)


def stored_fields(model: type[models.Model], ids: Collection[Key], names: Sequence[str]) -> dict[Key, Fields]:
    """These values of each record. If any is a key of its `keyed_field`, the whole of that comes too."""
    keys, keyed_field = keys_among(model, names), getattr(model, "keyed_field", "")
    columns = [name for name in names if name not in keys] + [keyed_field] * bool(keys)
    rows = look_up(model._base_manager.all(), "pk", ids, *columns)
    found = {pk: dict(zip(columns, row, strict=True)) for pk, *row in rows}
    for stored in found.values() if keys else ():
        stored.update(zip(keys, map(stored[keyed_field].get, keys), strict=True))
    return found


def ids_by_code(records: models.QuerySet, codes: Sequence[str | None]) -> list[int | None]:
    return list(map(dict(look_up(records, "code", dict.fromkeys(codes), "pk")).get, codes))


@dataclass
class Merge:
    """One table's rows, as fields of a model. The lists are by row index."""

    rows: Rows
    model: type[models.Model]
    values: Mapping[str, Sequence[object]]  # by field; a related record is its id
    stored_ids: Sequence[Key | None]  # the record that each row describes, or None for a new one
    label: Callable[[int], str]
    kept_if_blank: Collection[str] = ()
    when_new: Mapping[str, Sequence[object]] = field(default_factory=dict)  # fields that a stored record keeps
    objection: Callable[[int, audit.Changes], str] = lambda index, changes: ""  # why a change is refused
    names: Mapping[str, Mapping[int, str]] = field(default_factory=dict)  # words for ids, in the preview

    def __post_init__(self) -> None:
        self._fields = {one.name: one for one in self.model._meta.fields}
        self._texts = [name for name in ("extra", "original_text") if name in self._fields]
        self._readers = {header: kept_reader(column) for header, column in self.rows.custom.items()}

    def edits(self, write: bool) -> Iterator[Edit]:
        """Count the good rows in the report. If `write`, yield an edit for each that is new or changed."""
        for batch in batches(self.rows.good()):
            new = [index for index in batch if self.stored_ids[index] is None]
            changed = list(self._changed({index: pk for index in batch if (pk := self.stored_ids[index])}))
            self.rows.report.new += len(new)
            self.rows.report.changed += len(changed)
            if write:
                yield from self._new(new)
                yield from changed

    def _given(self, name: str, source: Sequence[object], indexes: Collection[int], is_new: bool) -> list[object]:
        """A column's values, with the field's default for blanks that cannot be stored or kept."""
        keeps_blanks = name not in self._fields or (
            not is_new and (self._fields[name].null or name in self.kept_if_blank)
        )
        default = None if keeps_blanks else self._fields[name].get_default()
        values = [source[index] for index in indexes]
        return values if default is None else [default if value is None else value for value in values]

    def _read_from(self, index: int) -> dict[str, str]:
        return {name: texts[index] for name, texts in self.rows.originals.items() if index in texts}

    def _extra(self, index: int, stored: Fields) -> Fields:
        """The record's other columns, once the row's have replaced those of the same headers."""
        given = {header: cells[index] for header, cells in self.rows.extra.items()}
        kept = {key: old for key, old in stored.items() if key not in given or self._reads_alike(key, given[key], old)}
        return {header: text for header, text in given.items() if text} | kept

    def _reads_alike(self, header: str, given: str, stored: Json) -> bool:
        """What is stored stays if it reads the same, as a number, a list or "about 50" does once it is exported."""
        if read := self._readers.get(header):
            return read(given) == read(stored)
        return given == cell_text(stored) != ""

    def _new(self, indexes: list[int]) -> Iterator[Edit]:
        sources = {**self.values, **self.when_new}
        columns = {name: self._given(name, source, indexes, is_new=True) for name, source in sources.items()}
        if self.rows.extra and "extra" in self._texts:
            columns["extra"] = [self._extra(index, {}) for index in indexes]
        if self.rows.originals and "original_text" in self._texts:
            columns["original_text"] = [self._read_from(index) for index in indexes]
        for index, row in zip(indexes, zip(*columns.values(), strict=True), strict=True):
            yield Edit(self.label(index), dict(zip(columns, row, strict=True)), row=index)

    def _changed(self, ids: dict[int, Key]) -> Iterator[Edit]:
        stored = stored_fields(self.model, ids.values(), [*self.values, *self._texts])
        columns = (self._given(name, source, ids, is_new=False) for name, source in self.values.items())
        has_texts = self.rows.extra or self.rows.originals
        for (index, pk), row in zip(ids.items(), zip(*columns, strict=True), strict=True):
            if not has_texts and tuple(map(stored[pk].get, self.values)) == row:  # the usual case, which must be quick
                self.rows.report.unchanged += 1
                continue
            edit = self._edit(index, pk, stored[pk], row)
            if not edit.changes:
                self.rows.report.unchanged += 1
            elif objection := self.objection(index, edit.changes):
                self.rows.refuse(index, next(iter(edit.changes)), objection)
            else:
                self._note(edit)
                yield edit

    def _edit(self, index: int, pk: Key, stored: Fields, row: tuple[object, ...]) -> Edit:
        given = {
            name: value
            for name, value in zip(self.values, row, strict=True)
            if value != stored[name] and not _is_rounding(value, stored[name])
            if not (value is None and name in self.kept_if_blank)
        }
        if self.rows.extra and "extra" in stored:
            given["extra"] = self._extra(index, stored["extra"] if isinstance(stored["extra"], dict) else {})
        edit = edit_stored(self.label(index), pk, stored, given, self._read_from(index))
        edit.row = index
        return edit

    def _note(self, edit: Edit) -> None:
        report = self.rows.report
        changes = [
            (name, str(self._fields[name].verbose_name) if name in self._fields else name, pair)
            for name, pair in edit.changes.items()
            if name != "extra"
        ]
        if "extra" in edit.changes:
            changes += [("", header, pair) for header, pair in audit.changes_within(*edit.changes["extra"]).items()]
        for name, label, (before, after) in changes:
            report.cleared += after in (None, "")
            if len(report.changes) < MOST_EXAMPLES:
                if name in self.names:
                    before, after = self.names[name].get(before), self.names[name].get(after)
                place = {"row": self.rows.numbers[edit.row], "record": edit.label}
                column = self.rows.headers.get(name) or label
                texts = {"column": column, "before": cell_text(before)[:200], "after": cell_text(after)[:200]}
                report.changes.append({**place, **texts})


def _is_rounding(given: object, stored: object) -> bool:
    """A workbook keeps only 15 or 16 digits."""
    return type(given) is float and type(stored) is float and math.isclose(given, stored, rel_tol=1e-14)
