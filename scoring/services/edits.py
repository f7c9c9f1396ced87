"""What records held before they were edited, from the audit log."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from datetime import date, datetime, time
from typing import Any, NamedTuple, TypeVar

from django.db.models import Q
from django.utils import timezone

from scoring.verdicts.state import SlopeFacts
from slopeasset.common.audit import Changes
from slopeasset.common.bulk import among
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record
from slopeasset.tabular.undo import UNDO_SOURCE
from slopes.models import Slope

R = TypeVar("R", bound=Record)
SHAPE = ("height", "slope_angle")


class Edit(NamedTuple):
    day: date
    source: str
    changes: Changes


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def blanked_values(slopes: Sequence[SlopeFacts], before: date | None = None) -> dict[int, dict[str, float]]:
    """By slope, the last height and angle that the register had, where it has none.

    What an undone import gave was wrong, and is left out.
    """
    lacking = {slope.id: slope for slope in slopes if slope.height is None or slope.slope_angle is None}
    if not lacking:
        return {}
    entries = AuditEntry.objects.filter(
        slope__in=among(lacking), kind=Slope._meta.label_lower, action=AuditEntry.Action.CHANGED
    )
    entries = entries.filter(changes__has_any_keys=SHAPE).exclude(source__startswith=UNDO_SOURCE)
    if before:
        entries = entries.filter(at__lt=start_of(before))
    found: dict[int, dict[str, float]] = defaultdict(dict)
    for slope_id, changes in entries.order_by("pk").values_list("slope", "changes"):
        for name in changes.keys() & SHAPE:
            old, new = changes[name]
            if new is None and getattr(lacking[slope_id], name) is None:
                found[slope_id][name] = float(old)
    return found


class Edits:
    """What was done to one kind of record from a day on. With no `slope_ids`, it is a kind that has no slope."""

    def __init__(self, model: type[Record], since: date, slope_ids: Collection[int] | None = None) -> None:
        self.model, self.fields = model, {field.name: field for field in model._meta.concrete_fields}
        theirs = Q(slope=None) if slope_ids is None else Q(slope__in=among(slope_ids))
        self._entries = AuditEntry.objects.filter(theirs, kind=model._meta.label_lower, at__gte=start_of(since))
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        changed = self._entries.filter(action=AuditEntry.Action.CHANGED).order_by("pk")
        for pk, at, source, changes in changed.values_list("record_id", "at", "source", "changes"):
            self._edits[pk].append(Edit(timezone.localdate(at), source, changes))

    def added_on(self) -> dict[str, date]:
        """By id, for the records that were added in this time."""
        created = self._entries.filter(action=AuditEntry.Action.CREATED)
        return {pk: timezone.localdate(at) for pk, at in created.values_list("record_id", "at")}

    def since(self, pk: object, day: date) -> list[Edit]:
        """Oldest first."""
        return [edit for edit in self._edits.get(str(pk), ()) if edit.day >= day]

    def before(self, edit: Edit, names: Collection[str]) -> dict[str, Any]:
        """What the edit replaced, of the named fields."""
        replaced = {name: old for name, (old, _new) in edit.changes.items()}
        return {name: self.fields[name].to_python(replaced[name]) for name in names if name in replaced}

    def undone(self, pk: object, day: date, names: Collection[str]) -> dict[str, Any]:
        """The values that the named fields had as the day began, for those that were edited since."""
        earlier: dict[str, Any] = {}
        for edit in reversed(self.since(pk, day)):
            earlier |= self.before(edit, names)
        return earlier

    def rewound(self, record: R, day: date, names: Collection[str]) -> R:
        """The record as the day began. One that was added since comes out as it was first recorded."""
        if earlier := self.undone(record.pk, day, names):
            record = copy(record)
            for name, value in earlier.items():
                setattr(record, self.fields[name].attname, value)
        return record
