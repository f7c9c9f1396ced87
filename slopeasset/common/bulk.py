"""Moving many rows at the database's own speed: COPY on PostgreSQL, executemany on SQLite.

Rows are tuples of plain values: JSON as text (`as_json`), UUIDs as hex, times through `as_time`.
A column that is not listed takes its value from `constants`, or else its default.
Nothing here is audited or re-scored: see `audit.log_many` and `touch`.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import compress
from typing import Any

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import connection, models, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models.expressions import RawSQL

Rows = Iterable[tuple[object, ...]]


def as_json(value: object) -> str:
    return orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def as_time(moment: datetime) -> str | None:
    return connection.ops.adapt_datetimefield_value(moment)


def among(ids: Iterable[int]) -> RawSQL:
    """Ids for an `__in` lookup. As literals they have no parameter limit, and compile far faster."""
    return RawSQL(",".join(map(str, map(int, ids))) or "NULL", ())


def one_of(field: str, ids: Collection[int]) -> models.Q:
    """As `among`. Ids that fill most of a range are asked for as the range less its gaps, which is quicker to read."""
    if len(ids) < 2 or (last := max(ids)) - (first := min(ids)) > 2 * len(ids):
        return models.Q((f"{field}__in", among(ids)))
    in_range = models.Q((f"{field}__gte", first), (f"{field}__lte", last))
    gaps = set(range(first, last)).difference(ids)
    return in_range & ~models.Q((f"{field}__in", among(gaps))) if gaps else in_range


def read(rows: models.QuerySet[Any], *columns: str | models.Expression) -> list[tuple[Any, ...]]:
    """As `values_list`, without Django's pass over each value. So JSON comes as text. Not for UUIDs or datetimes."""
    try:
        sql, parameters = rows.values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return []  # Django writes no SQL for what can match nothing, such as the slopes of a user with no district
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def with_rows(kinds: Sequence[type[models.Model]], field: str, ids: Collection[int]) -> set[type[models.Model]]:
    """The models with a row whose field is within the range of these ids. It costs less than building one query."""
    in_range = f"BETWEEN {min(ids, default=0):d} AND {max(ids, default=0):d}"
    tests = (
        f"EXISTS (SELECT 1 FROM {_quote(one._meta.db_table)} WHERE {_column(one, field)} {in_range})" for one in kinds
    )
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(tests)}")
        return set(compress(kinds, cursor.fetchone()))


def insert(model: type[models.Model], columns: Sequence[str], rows: Rows, **constants: object) -> None:
    names, whole_rows = _complete(model, columns, rows, constants)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        _load(cursor, _quote(model._meta.db_table), names, whole_rows)


def upsert(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Rows,
    unique: Sequence[str],
    unchanged: Sequence[str] = (),
    **constants: object,
) -> None:
    """Insert rows. Where `unique` matches a stored row, set only its `columns` and `constants`.

    Name as `unchanged` a unique column that stays as it is. If it is set, PostgreSQL makes whoever stores
    a reference to the row wait.
    """
    names, whole_rows = _complete(model, columns, rows, constants)
    table = _quote(model._meta.db_table)
    keys = [_column(model, name) for name in unique]
    changing = [_column(model, name) for name in (*columns, *constants) if name not in (*unique, *unchanged)]
    assignments = ", ".join(f"{name} = excluded.{name}" for name in changing)
    conflict = f"ON CONFLICT ({', '.join(keys)}) DO " + (f"UPDATE SET {assignments}" if changing else "NOTHING")
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            _load(cursor, table, names, whole_rows, conflict)
            return
        listed = ", ".join(names)
        cursor.execute(f"CREATE TEMP TABLE incoming AS SELECT {listed} FROM {table} WITH NO DATA")
        _load(cursor, "incoming", names, whole_rows)
        cursor.execute(f"INSERT INTO {table} ({listed}) SELECT {listed} FROM incoming {conflict}")
        cursor.execute("DROP TABLE incoming")


def _load(cursor: CursorWrapper, table: str, names: list[str], rows: Rows, conflict: str = "") -> None:
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            places = ", ".join("?" * len(names))
            sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({places}) {conflict}"
            connection.connection.executemany(sql, rows)
        else:
            with cursor.copy(f"COPY {table} ({', '.join(names)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def _complete(
    model: type[models.Model], columns: Sequence[str], rows: Rows, constants: dict[str, object]
) -> tuple[list[str], Rows]:
    names = [_column(model, name) for name in columns]
    blank = model(**constants)
    same_for_all = []
    for field in model._meta.concrete_fields:
        if _column(model, field.name) in names or field is model._meta.auto_field:
            continue
        value = field.pre_save(blank, add=True)
        if value is None and field.name not in constants and field.attname not in constants:
            continue
        names.append(_column(model, field.name))
        is_json = isinstance(field, models.JSONField) and value is not None
        same_for_all.append(as_json(value) if is_json else field.get_db_prep_save(value, connection))
    tail = tuple(same_for_all)
    return names, (row + tail for row in rows)


def _column(model: type[models.Model], name: str) -> str:
    return _quote(model._meta.get_field(name).column)  # type: ignore[union-attr,arg-type]


def _quote(name: str) -> str:
    return connection.ops.quote_name(name)
