"""Working out how to undo an import, from the audit entries that it left."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.fields.files import FieldFile
from django.utils import timezone
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.common.audit import Changes, changes_within
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.edits import Edit, Fields, Key, edit_stored, keys_among
from slopeasset.tabular.merge import batches, look_up, stored_fields
from slopeasset.tabular.readers.sheet import cell_text

MOST_LISTED = 10_000
POSITION = frozenset({"longitude", "latitude", "outline"})


@dataclass
class UndoReport:
    restored: int = 0  # records that get earlier values back
    removed: int = 0  # new records that are retired or withdrawn
    kept_count: int = 0
    kept: list[dict[str, str]] = field(default_factory=list)  # what stays as it is: record, reason

    def keep(self, record: str, reason: str) -> None:
        self.kept_count += 1
        if len(self.kept) < MOST_LISTED:
            self.kept.append({"record": record, "reason": reason})


@dataclass
class Undoing:
    """What a table's `undo` is handed. It fills in the report, and changes records only if `write`."""

    user: User | None  # None is the command line
    write: bool
    reason: str  # for the records that are withdrawn
    entries: models.QuerySet[AuditEntry]  # those that the import left
    later_entries: models.QuerySet[AuditEntry]
    journal: FieldFile  # what the table's `store` left in `rows.journal`
    at: datetime = field(default_factory=timezone.now)
    report: UndoReport = field(default_factory=UndoReport)

    @property
    def actor(self) -> User:
        return self.user or User.command_line()

    def apply(self, edits: Iterable[Edit], write: Callable[[Iterable[Edit]], object]) -> None:
        """Edits are counted as they are made, so a preview goes through them too."""
        if self.write:
            write(edits)
        else:
            deque(edits, maxlen=0)

    def refuse_outside_districts(self) -> None:
        # Undoing only a part would leave the rest with no undo at all.
        raise ValidationError(_("Some of this import is now outside your districts. Ask an administrator to undo it."))


class Written(NamedTuple):
    entry_id: int
    label: str


class Reversal:
    """The records of one model that an import added and changed, set against what has happened to them since."""

    def __init__(self, undoing: Undoing, permitted: models.QuerySet) -> None:
        """`permitted` holds the records that the user may touch today."""
        self.undoing, self.model = undoing, permitted.model
        self._fields = {one.name: one for one in self.model._meta.fields}
        self._key, self._kind = self.model._meta.pk.to_python, self.model._meta.label_lower
        self.added = self._written(AuditEntry.Action.CREATED)
        self.changed = self._written(AuditEntry.Action.CHANGED)
        ids = [*self.added, *self.changed]
        if undoing.write:
            permitted = permitted.select_for_update(of=["self"], no_key=True)  # a full lock would hold up news
        if len(list(look_up(permitted, "pk", ids))) < len(ids):
            undoing.refuse_outside_districts()
        self.changed_since = self._changed_since()

    def _written(self, action: str) -> dict[Key, Written]:
        entries = self.undoing.entries.filter(kind=self._kind, action=action).order_by("pk")
        rows = entries.values_list("record_id", "pk", "label")
        return {self._key(pk): Written(entry_id, label) for pk, entry_id, label in rows}

    def _changed_since(self) -> dict[Key, list[str]]:
        """The fields of each record that people have changed since the import, and not put back."""
        later = self.undoing.later_entries.filter(kind=self._kind, action=AuditEntry.Action.CHANGED).order_by("pk")
        net: dict[Key, Changes] = {}
        for record_id, changes in later.values_list("record_id", "changes").iterator():
            if (pk := self._key(record_id)) in self.added or pk in self.changed:
                names = {*(changes.keys() & self._fields.keys()), *keys_among(self.model, changes)}
                for name in names - {"original_text"}:
                    before, after = changes[name]
                    net.setdefault(pk, {}).setdefault(name, [before, after])[1] = after
        return {pk: [name for name, (first, last) in ends.items() if first != last] for pk, ends in net.items()}

    def with_change_of(self, name: str) -> list[Key]:
        return [pk for pk, names in self.changed_since.items() if name in names]

    def removable(self, built_on: Mapping[Key, str] | None = None) -> list[Key]:
        """The added records that nobody has changed. `built_on` gives the reason why others of them must stay."""
        ids = []
        for pk, written in self.added.items():
            if built_on and pk in built_on:
                self.undoing.report.keep(written.label, built_on[pk])
            elif names := self.changed_since.get(pk):
                self.undoing.report.keep(written.label, self._since_message(names))
            else:
                ids.append(pk)
        self.undoing.report.removed += len(ids)
        return ids

    def retirements(self, ids: Sequence[Key]) -> Iterator[Edit]:
        """Each gives up its code, so that the mended file makes a new record with none of the wrong values."""
        return self.edits(
            ids, ("retired",), lambda pk, stored: {"code": f"{stored['code'][:80]} (undone {pk})", "retired": True}
        )

    def edits(
        self, ids: Sequence[Key], names: Iterable[str], change: Callable[[Key, Fields], Fields]
    ) -> Iterator[Edit]:
        """An edit of the named fields of each of these added records. A preview has no use for them."""
        for batch in batches(ids) if self.undoing.write else ():
            for pk, stored in self._stored(batch, set(names)).items():
                yield edit_stored(self.added[pk].label, pk, stored, change(pk, stored), {})

    def restorations(self, objection: Callable[[Edit], str] = lambda edit: "") -> Iterator[Edit]:
        """An edit for each changed record with values to put back. `objection` says why one must stay as it is."""
        for batch in batches(list(self.changed)):
            logged = dict(look_up(self.undoing.entries, "pk", [self.changed[pk].entry_id for pk in batch], "changes"))
            names = {name for changes in logged.values() for name in changes}
            for pk, stored in self._stored(batch, names).items():
                edit = self._restoration(pk, stored, logged[self.changed[pk].entry_id])
                if not edit.changes:
                    continue
                if reason := objection(edit):
                    self.undoing.report.keep(edit.label, reason)
                else:
                    self.undoing.report.restored += 1
                    yield edit

    def _restoration(self, pk: Key, stored: Fields, logged: Changes) -> Edit:
        label, earlier, kept = self.changed[pk].label, {}, []
        # Half of one position and half of another would be a place where nothing is.
        has_moved = POSITION.intersection(self.changed_since.get(pk, ()))
        for name in sorted(logged.keys() - {"original_text"}):
            before, imported = map(self._fields[name].to_python, logged[name]) if name in self._fields else logged[name]
            if name == "extra":
                earlier[name], has_newer = _restored_columns(stored[name], before, imported)
                kept += [name] * has_newer
            elif stored[name] == imported and not (has_moved and name in POSITION):
                earlier[name] = before
            elif stored[name] != before:
                kept.append(name)
        if kept:
            self.undoing.report.keep(label, self._since_message(kept, stored))
        earlier_texts, _imported_texts = logged.get("original_text", ({}, {}))
        read_from = {name: text for name, text in earlier_texts.items() if name in earlier}
        return edit_stored(label, pk, stored, earlier, read_from)

    def _stored(self, ids: Collection[Key], names: set[str]) -> dict[Key, Fields]:
        """These fields of each record, with those that a write cannot do without."""
        needed = {"code", "slope", "district", "date", "original_text"} & self._fields.keys()
        needed |= {name for name, one in self._fields.items() if not (one.null or one.blank or one.has_default())}
        return stored_fields(self.model, ids, sorted((names | needed) - {"id"}))

    def _since_message(self, names: Iterable[str], stored: Fields | None = None) -> str:
        def shown(name: str) -> str:
            one = self._fields.get(name)
            is_plain = not one or not (one.is_relation or isinstance(one, models.JSONField))
            value = f" = {cell_text(stored[name])[:60] or '–'}" if stored and is_plain else ""
            return f"{one.verbose_name if one else name}{value}"

        return _("Changed since the import: %(fields)s") % {"fields": ", ".join(map(shown, sorted(names)))}


def _restored_columns(stored: Fields, before: Fields, imported: Fields) -> tuple[Fields, bool]:
    """A record's other columns, each put back by itself, and whether any stays because it was changed since."""
    restored, has_newer = dict(stored), False
    for header, (old, new) in changes_within(before, imported).items():
        if stored.get(header) != new:
            has_newer |= stored.get(header) != old
        elif header in before:
            restored[header] = old
        else:
            del restored[header]
    return restored, has_newer
