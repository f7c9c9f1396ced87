"""The fields that inspections, reports and photos are posted with, and their schemas."""

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inspections.indicators import BY_CODE, INDICATORS, NOT_PRESENT_TEXT, Indicator
from inspections.models import Inspection
from slopeasset.accounts.access import visible
from slopeasset.common.types import Json


def value_schema(indicator: Indicator) -> dict[str, object]:
    number = {"type": "number", "minimum": indicator.low, "maximum": indicator.high, "nullable": True}
    return {"description": indicator.title, "oneOf": [number, {"type": "string", "enum": [NOT_PRESENT_TEXT]}]}


LAST_SCHEMA = {
    "type": "object",
    "description": "The last value seen of each indicator, with its date.",
    "properties": {
        indicator.name: {
            "type": "object",
            "properties": {"value": value_schema(indicator), "date": {"type": "string", "format": "date"}},
        }
        for indicator in INDICATORS
    },
}


@extend_schema_field(
    {
        "type": "object",
        "description": "A number, or `n/a` for not present. An indicator left out, or null, was not seen.",
        "properties": {indicator.name: value_schema(indicator) for indicator in INDICATORS},
        "additionalProperties": False,
    }
)
class IndicatorsField(serializers.Field):
    def to_representation(self, inspection: Inspection) -> dict[str, float | str]:
        return inspection.indicators

    def to_internal_value(self, data: Json) -> dict[str, float | None]:
        if not isinstance(data, dict):
            raise serializers.ValidationError(_("Give an object of values by indicator code."))
        values, errors = {}, {}
        for code, given in data.items():
            try:
                if code not in BY_CODE:
                    raise ValidationError(_("There is no such indicator."))
                values[code] = BY_CODE[code].parse(given)
            except ValidationError as error:
                errors[code] = error.messages
        if errors:
            raise serializers.ValidationError(errors)
        return values

    def validate_empty_values(self, data: Json) -> tuple[bool, Json]:
        if data is None:
            self.fail("null")
        return super().validate_empty_values(data)


@extend_schema_field({"type": "string", "format": "uuid"})
class RecordField(serializers.RelatedField):
    """A record that the user may see, named by the id that its client made."""

    def __init__(self, model: type[Model], key: str = "id") -> None:
        self.model, self.key = model, key
        super().__init__(required=False, allow_null=True)

    def get_queryset(self) -> QuerySet:
        return visible(self.model._default_manager.all(), self.context["request"].user)

    def to_internal_value(self, data: Json) -> Model:
        named = serializers.UUIDField().run_validation(data)
        if record := self.get_queryset().filter(**{self.key: named}).first():
            return record
        words = {"kind": self.model._meta.verbose_name, "name": named}
        raise serializers.ValidationError(_("There is no %(kind)s “%(name)s” in your districts.") % words)

    def to_representation(self, value: object) -> str:
        return str(getattr(value, self.key))


def username() -> serializers.Field:
    return serializers.SlugRelatedField(slug_field="username", read_only=True, allow_null=True)


def photo_ids() -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.UUIDField())
