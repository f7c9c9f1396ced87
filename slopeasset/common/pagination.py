"""Keeping one district's lists quick in a large register."""

from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db import connection
from django.db.models import BooleanField, Func, QuerySet

from slopeasset.accounts.access import visible

FEW_SLOPES = 20_000


def read_by_slope(rows: QuerySet[Any], user: Any) -> QuerySet[Any]:
    """The same rows, fetched through the user's own slopes if those are few.

    For one page of an ordered list, PostgreSQL would rather walk the whole agency's rows in order, which is slow
    when the district's lie at the far end. It takes an array to be short, and so starts from that.
    """
    field = next((field for field in rows.model._meta.fields if field.name == "slope" and not field.null), None)
    if connection.vendor != "postgresql" or user.sees_all_districts or field is None:
        return rows
    own = visible(field.related_model.objects.values("pk"), user)
    if own[FEW_SLOPES:].exists():
        return rows
    any_of_them = Func(ArraySubquery(own), function="ANY")
    return rows.filter(
        Func("slope", any_of_them, template="%(expressions)s", arg_joiner=" = ", output_field=BooleanField())
    )
