"""Pages of long lists. They follow a key and not an offset, so the last page is as quick as the first."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from django.contrib.postgres.expressions import ArraySubquery
from django.db import connection
from django.db.models import BooleanField, ForeignKey, Func, Model, Q, QuerySet

from slopeasset.accounts.access import in_districts, without_slope_in
from slopeasset.accounts.models import User

FEW_SLOPES = 20_000
M = TypeVar("M", bound=Model)
Row = TypeVar("Row")


def after(key: Mapping[str, object]) -> Q:
    """The rows that follow one row. `key` holds its value in each column of the order, such as "-date" or "pk"."""
    (column, value), *tie_breakers = key.items()
    name, beyond = column.removeprefix("-"), "lt" if column.startswith("-") else "gt"
    past = Q(**{f"{name}__{beyond}": value})
    if not tie_breakers:
        return past
    # The plain bound comes first, so that an index can start from it.
    return Q(**{f"{name}__{beyond}e": value}) & (past | after(dict(tie_breakers)))


def first_rows(parts: Iterable["QuerySet[Model, Row]"], size: int) -> tuple[list[Row], bool]:
    """A page from querysets that follow one another, and whether more rows come after it."""
    rows: list[Row] = []
    for part in parts:
        rows += part[: size + 1 - len(rows)]
        if len(rows) > size:
            return rows[:size], True
    return rows, False


def read_by_slope(rows: QuerySet[M], user: User) -> QuerySet[M]:
    """The same rows, fetched through the user's own slopes if those are few.

    For one page of an ordered list, PostgreSQL would rather walk the whole agency's rows in order, which is slow
    when the district's lie at the far end. It takes an array to be short, and so starts from that.
    """
    field = next((field for field in rows.model._meta.fields if field.name == "slope"), None)
    if connection.vendor != "postgresql" or user.sees_all_districts or not isinstance(field, ForeignKey):
        return rows
    access = rows.model.access  # type: ignore[attr-defined]
    if field.null and not access.district_without_slope:
        return rows  # the user may see some on others' slopes
    # Not `visible`: a contractor sees no slope, and yet has orders on them.
    own = field.related_model._default_manager.filter(in_districts(field.related_model, user.district_ids)).values("pk")
    if own[FEW_SLOPES:].exists():
        return rows
    if not field.null:
        return rows.filter(_in_array("slope", own))
    # Asked as alternatives of one condition, these would have it read every slope.
    ways = [_in_array("slope", own), without_slope_in(rows.model, user.district_ids)]
    ways += [access.shared.rows] if access.shared else []
    first, *others = (rows.model._base_manager.filter(way).order_by().values("pk") for way in ways)
    return rows.filter(_in_array("pk", first.union(*others, all=True)))


def _in_array(name: str, ids: QuerySet) -> Q:
    any_of_them = Func(ArraySubquery(ids), function="ANY")
    return Q(Func(name, any_of_them, template="%(expressions)s", arg_joiner=" = ", output_field=BooleanField()))
