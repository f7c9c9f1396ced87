"""Adding and changing many slopes in a few queries, with one re-score."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from rest_framework import serializers

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.api.errors import Conflict
from slopeasset.common.models import AuditEntry
from slopes.models import District, Slope
from slopes.models.register import new_revision
from slopes.signals import announce


def require_district(district: District | int | None, user: User) -> None:
    # The slope would vanish from the lists of the user who saved it.
    if district is None and not user.sees_all_districts:
        raise ValidationError({"district": _("Give one of your districts.")})


@contextmanager
def conflict_if_code_taken() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        raise Conflict(_("Somebody has just stored a slope with this code. Nothing was changed.")) from error


def write_slopes(rows: list[dict[str, Any]], user: User) -> dict[str, int]:
    with conflict_if_code_taken(), transaction.atomic():
        merged = _merge(rows, user)
        created = [(slope, changes) for slope, changes in merged if slope.pk is None]
        changed = [(slope, changes) for slope, changes in merged if slope.pk is not None and changes]
        fields = {name for _slope, changes in changed for name in changes} | {"revision"}
        Slope.objects.bulk_create(slope for slope, _changes in created)
        # An upsert is many times quicker than bulk_update.
        Slope.objects.bulk_create(
            (slope for slope, _changes in changed), update_conflicts=True, unique_fields=["id"], update_fields=fields
        )
        for action, written in ((AuditEntry.Action.CREATED, created), (AuditEntry.Action.CHANGED, changed)):
            audit.log_many(Slope, action, [(slope.pk, slope.code, slope.pk, changes) for slope, changes in written])
        if created or changed:
            announce([slope.pk for slope, _changes in created + changed])
    return {"created": len(created), "changed": len(changed), "unchanged": len(rows) - len(created) - len(changed)}


def _merge(rows: list[dict[str, Any]], user: User) -> list[tuple[Slope, audit.Changes]]:
    """Each row laid over its stored slope, with what that changes."""
    named = Slope.objects.filter(code__in=[row["code"] for row in rows])
    mine = {slope.code: slope for slope in visible(named, user).select_for_update().order_by("pk")}
    elsewhere = set(named.values_list("code", flat=True)) - mine.keys()
    merged: dict[str, tuple[Slope, audit.Changes]] = {}
    refusals = {}
    for index, row in enumerate(rows):
        try:
            if row["code"] in merged:
                raise ValidationError({"code": _("An earlier row has this code.")})
            if row["code"] in elsewhere:
                raise ValidationError({"code": _("This code is in use outside your districts.")})
            slope = mine.get(row["code"]) or Slope()
            merged[row["code"]] = slope, _apply(row, slope)
            require_district(slope.district_id, user)
            slope.clean()
        except ValidationError as refusal:
            refusals[str(index)] = serializers.as_serializer_error(refusal)
    if refusals:
        raise serializers.ValidationError(refusals)
    return list(merged.values())


def without_stale_text(row: dict[str, Any], slope: Slope) -> dict[str, Any]:
    """The text that an imported value was read from says nothing of the value that replaces it."""
    replaced = {name for name, value in row.items() if name in slope.original_text and value != getattr(slope, name)}
    return row | {"original_text": {name: text for name, text in slope.original_text.items() if name not in replaced}}


def _apply(row: dict[str, Any], slope: Slope) -> audit.Changes:
    changes = {}
    for name, value in without_stale_text(row, slope).items():
        before = slope.serializable_value(name)
        setattr(slope, name, value)
        if (after := slope.serializable_value(name)) != before:
            changes[name] = [before if slope.pk else None, after]
    slope.revision = new_revision()
    return changes
