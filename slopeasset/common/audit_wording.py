"""An audit entry's changes in the reader's words. The log itself keeps field names, ids and codes."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from django.apps import apps
from django.db import models
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.audit import HIDDEN, changes_within
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Json

Names = dict[type[models.Model], dict[str, str]]  # of related records, by model and id


def word_changes(entries: Collection[AuditEntry], reader: User) -> None:
    """Set each entry's `worded_changes`, with one query for each kind of record that they name."""
    fields = {kind: _fields_of(kind) for kind in {entry.kind for entry in entries}}
    wanted: dict[type[models.Model], set[Json]] = defaultdict(set)
    for entry in entries:
        for name, values in entry.changes.items():
            if isinstance(field := fields[entry.kind].get(name), models.ForeignKey):
                wanted[field.related_model].update(filter(None, values))
    names = {model: _names_of(model, ids, reader) for model, ids in wanted.items()}
    for entry in entries:
        entry.worded_changes = [
            _change(name, fields[entry.kind].get(name), before, after, names)
            for name, (before, after) in entry.changes.items()
            if name != "extra"
        ]
        for header, (before, after) in changes_within(*entry.changes.get("extra", (None, None))).items():
            entry.worded_changes.append(_change(header, None, before, after, names))


def _fields_of(kind: str) -> dict[str, models.Field]:
    options = apps.get_model(kind)._meta
    # A user's districts are logged by name, under "district".
    several = {str(field.related_model._meta.model_name): field for field in options.many_to_many}
    return several | {name: field for field in options.concrete_fields for name in (field.name, field.attname)}


def _names_of(model: type[models.Model], ids: set[Json], reader: User) -> dict[str, str]:
    # Most records name themselves by their slope.
    required = [field.name for field in model._meta.fields if field.is_relation and not field.null]
    rows = model._base_manager.filter(pk__in=ids)
    rows = rows.select_related(*required) if required else rows
    # Only administrators may list users, but the log names them to all its readers.
    return {str(row.pk): str(row) for row in (rows if model is User else visible(rows, reader))}


def _change(name: str, field: models.Field | None, before: Json, after: Json, names: Names) -> tuple[str, str]:
    label = str(field.verbose_name) if field else name
    if after == HIDDEN and name in getattr(field and field.model, "secret_fields", ()):
        return label, _("changed (not shown)") if before else _("set (not shown)")
    return label, f"{_value(field, before, names)} → {_value(field, after, names)}"


def _value(field: models.Field | None, value: Json, names: Names) -> str:
    if value is None or value == "":
        return "–"
    if isinstance(field, models.ForeignKey):
        return names[field.related_model].get(str(value)) or _("one that you cannot see")
    if isinstance(field, models.ManyToManyField) and isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(field, models.DateTimeField):
        return formats.localize(timezone.localtime(datetime.fromisoformat(str(value))))
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if field and field.choices:
        return str(dict(field.flatchoices).get(value, value))
    return str(value)
