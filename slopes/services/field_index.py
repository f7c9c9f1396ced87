"""Keeping the index of custom fields' values in step with the slopes. Call these in a transaction."""

from collections.abc import Iterator, Sequence
from itertools import islice

from django.db import connection
from django.db.models import QuerySet

from slopeasset.common import bulk
from slopeasset.tabular.edits import BATCH
from slopeasset.tabular.merge import batches
from slopes.models import CustomField, FieldValue, Slope
from slopes.models.custom_fields import indexed_number, indexed_text

FIELDS_LOCK = 5_107_532  # any number that nothing else locks
COLUMNS = ("slope", "field", "code", "text", "number")


def lock_fields(*, to_change: bool) -> None:
    """A slope that was written while a field changed would be indexed by neither. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_xact_lock{'' if to_change else '_shared'}(%s)", [FIELDS_LOCK])


def index_slopes(slope_ids: Sequence[int]) -> None:
    lock_fields(to_change=False)
    if fields := CustomField.in_use():
        for batch in batches(slope_ids):
            FieldValue.objects.filter(slope__in=bulk.among(batch)).delete()
            _index(fields, Slope.objects.filter(pk__in=bulk.among(batch)))


def index_field(field: CustomField) -> None:
    FieldValue.objects.filter(field=field).delete()
    if not field.retired:
        _index([field], Slope.objects.all())


def _index(fields: list[CustomField], slopes: QuerySet[Slope]) -> None:
    rows = _rows(fields, slopes)
    while batch := list(islice(rows, BATCH)):
        bulk.insert(FieldValue, COLUMNS, batch)


def _rows(fields: list[CustomField], slopes: QuerySet[Slope]) -> Iterator[tuple[object, ...]]:
    for pk, code, extra in slopes.exclude(extra={}).values_list("pk", "code", "extra").iterator(BATCH):
        for field in fields:
            value, misfit = field.read(extra.get(field.header))
            if misfit:
                yield pk, field.pk, code, None, None
            elif value is not None and field.is_ordered:
                yield pk, field.pk, code, None, indexed_number(value)
            elif value is not None:
                yield pk, field.pk, code, indexed_text(value), None
