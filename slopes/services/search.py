"""Finding slopes by their kept text, and by their custom fields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains
from django.db.models.sql.compiler import SQLCompiler

from slopeasset.common import bulk
from slopes.models import CustomField, FieldValue, Slope

FEW_MATCHES = 5000


class KeptText(Func):
    """The values of a JSON object as one text, without its keys. A migration indexes PostgreSQL's form of it."""

    output_field = TextField()
    template = "jsonb_path_query_array(%(expressions)s, '$.*')"

    def as_sqlite(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper, **context: Any) -> Any:
        values = "SELECT group_concat(value, char(10)) FROM json_each(%(expressions)s)"
        template = f"(CASE WHEN %(expressions)s = '{{}}' THEN '' ELSE ({values}) END)"
        return self.as_sql(compiler, connection, template=template, **context)


def mentions(text: str) -> Q:
    """Matches a slope with this text in its code or name, or in anything kept from a file or a custom field."""
    kept = Q(IContains(KeptText("extra"), text)) | Q(IContains(KeptText("original_text"), text))
    return Q(code__icontains=text) | Q(name__icontains=text) | kept


class SpacedText(Func):
    """All that `mentions` reads, with a 0 around each character. A migration indexes it.

    PostgreSQL's index knows only runs of three characters. Spaced out, one or two make such a run.
    """

    output_field = TextField()
    template = "regexp_replace(%(expressions)s, '', '0', 'g')"
    arg_joiner = " || "

    def __init__(self) -> None:
        super().__init__("code", "name", *(Cast(KeptText(name), TextField()) for name in ("extra", "original_text")))


def lead_to_short(text: str) -> Q:
    """Matches at least what `mentions` does, and has an index where the text is too short for that one's."""
    if len(text) > 2 or connection.vendor != "postgresql":
        return Q()
    return Q(IContains(SpacedText(), "0".join(text) if len(text) == 2 else f"0{text}0"))


class Condition(NamedTuple):
    field: CustomField
    lookups: dict[str, str | float]  # of FieldValue

    def values(self) -> QuerySet[FieldValue]:
        return FieldValue.objects.filter(field=self.field, **self.lookups)


def through_index(slopes: QuerySet[Slope], conditions: Sequence[Condition]) -> QuerySet[Slope]:
    """The slopes that meet every condition, read in the order of one field's index: by its value, then by code."""
    if not conditions:
        return slopes
    lead, *rest = sorted(conditions, key=lambda condition: condition.field.is_ordered)
    joined = {f"field_values__{name}": value for name, value in lead.lookups.items()}
    slopes = slopes.filter(field_values__field=lead.field, **joined)
    order = {"field_number": F("field_values__number")} if lead.field.is_ordered else {}
    order["field_code"] = F("field_values__code")
    return in_own_order(slopes.annotate(**order).order_by(*order), rest)


def in_own_order(slopes: QuerySet[Slope], conditions: Sequence[Condition]) -> QuerySet[Slope]:
    """The same slopes, for a list that is read along another index."""
    for condition in conditions:
        # The database cannot guess that a value is rare, and would walk the whole list in search of it.
        if condition.values()[FEW_MATCHES:].exists():
            slopes = slopes.filter(Exists(condition.values().filter(slope=OuterRef("pk"))))
        else:
            slopes = slopes.filter(pk__in=bulk.among(condition.values().values_list("slope", flat=True)))
    return slopes
