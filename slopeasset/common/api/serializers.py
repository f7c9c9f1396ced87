import copy
import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from slopeasset.accounts.access import visible
from slopeasset.common.types import Json, Values

MAX_BULK_ROWS = 1000
MAX_MESSAGES = 20_000  # in the refusal of a list of rows


class Number(serializers.FloatField):
    """A finite number. DRF's own field reads `true` as 1, and takes "nan"."""

    def to_internal_value(self, data: str | float) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(number):
            self.fail("invalid")
        return number


class Moment(serializers.DateTimeField):
    """DRF's own field lets a time at either end of the calendar overflow."""

    def to_internal_value(self, value: datetime | str) -> datetime:
        try:
            return super().to_internal_value(value).astimezone(UTC)
        except OverflowError:
            self.fail("overflow")


class ChoiceOrBlank(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        options["allow_blank"] = True
        super().__init__(**options)


@extend_schema_field(str)
class ScopedField(serializers.RelatedField):
    """A related record, named by a unique text field. One that the user may not see does not exist."""

    default_error_messages = {"unknown": _("There is no %(kind)s “%(name)s” in your districts.")}

    def __init__(self, model: type[models.Model], key: str = "code", **options: Any) -> None:
        self.model, self.key = model, key
        self.found: dict[str, models.Model] = {}
        super().__init__(**options)

    def get_queryset(self) -> models.QuerySet:
        return visible(self.model._default_manager.all(), self.context["request"].user)

    def to_internal_value(self, data: Json) -> models.Model:
        name = serializers.CharField().run_validation(data)
        if not self.found:
            self.found = self.get_queryset().in_bulk(self._names_in_other_rows(), field_name=self.key)
        if name not in self.found:
            self.found |= self.get_queryset().in_bulk([name], field_name=self.key)
        if name not in self.found:
            words = {"kind": self.model._meta.verbose_name, "name": name[:100]}
            raise serializers.ValidationError(self.error_messages["unknown"] % words, code="does_not_exist")
        return self.found[name]

    def to_representation(self, value: object) -> str:
        return getattr(value, self.key)

    def _names_in_other_rows(self) -> set[str]:
        """One query then serves a whole bulk write."""
        rows = getattr(self.root, "initial_data", None)
        if not isinstance(rows, list):
            return set()
        names = (row.get(self.field_name) for row in rows if isinstance(row, dict))
        return {name for name in names if isinstance(name, str)}


class ScopedIdField(serializers.PrimaryKeyRelatedField):
    def get_queryset(self) -> models.QuerySet:
        assert self.queryset is not None  # a read-only field has none, and is never asked
        return visible(self.queryset.all(), self.context["request"].user)


class Serializer(serializers.Serializer):
    """Refuses fields that it does not know, so that a typing mistake cannot silently drop data."""

    message_count = 0  # one serializer checks every row of a list

    def run_validation(self, data: object = serializers.empty) -> Values:
        try:
            return super().run_validation(data)
        except serializers.ValidationError as refusal:
            self.message_count += _count_messages(refusal.detail)
            if self.message_count > MAX_MESSAGES:
                # Each message takes far more memory than the mistake that caused it, so checking stops here.
                message = _("The request has more than the limit of %(limit)s errors. Send a few rows to see them.")
                raise ParseError(message % {"limit": f"{MAX_MESSAGES:,}"}) from None
            raise

    def to_internal_value(self, data: Json) -> Values:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({name: [_("Unknown field.")] for name in sorted(unknown)})
        return super().to_internal_value(data)


def _count_messages(detail: object) -> int:
    if isinstance(detail, dict):
        detail = list(detail.values())
    return sum(map(_count_messages, detail)) if isinstance(detail, list) else 1


class ModelSerializer(Serializer, serializers.ModelSerializer):
    """Also runs the model's `clean`, and finds related records only among those that the user may see."""

    serializer_related_field = ScopedIdField
    serializer_field_mapping = serializers.ModelSerializer.serializer_field_mapping | {models.FloatField: Number}

    def build_standard_field(
        self, field_name: str, model_field: models.Field
    ) -> tuple[type[serializers.Field], Values]:
        kind, options = super().build_standard_field(field_name, model_field)
        # DRF forgets that a read-only choice may be blank, and the schema would then deny it.
        if "choices" in options and model_field.blank and model_field.empty_strings_allowed:
            kind = ChoiceOrBlank
        return kind, options

    def validate(self, attrs: Values) -> Values:
        model: type[models.Model] = self.Meta.model
        record = copy.copy(self.instance) or model()
        for field in record._meta.concrete_fields:
            if field.name in attrs:
                setattr(record, field.name, attrs[field.name])
        record.clean()
        return attrs


def validated(kind: type[serializers.Serializer], request: Request) -> Values:
    """The request's body as `kind` reads it, or a 400."""
    body = kind(data=request.data, context={"request": request})
    body.is_valid(raise_exception=True)
    return body.validated_data


def validated_rows(kind: type[serializers.Serializer], request: Request, limit: int = MAX_BULK_ROWS) -> list[Values]:
    """The rows of a bulk write. One bad row refuses them all, with messages under each bad row's index."""
    body = kind.many_init(data=request.data, context={"request": request}, allow_empty=False, max_length=limit)
    body.is_valid(raise_exception=True)
    return body.validated_data
