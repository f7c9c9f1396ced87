"""Custom fields over the API: the fields themselves, a slope's values, and the schema's words for both."""

from functools import cached_property

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.utils import Direction, OpenApiParameter
from rest_framework import serializers

from slopeasset.accounts.access import user_of
from slopeasset.common.api.schema import AutoSchema
from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import WriteViewSet
from slopeasset.common.types import Json, Values
from slopeasset.tabular.options import FieldType
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.values.kept import OwnChoice, Typed
from slopes.field_forms import PREFIX, RANGE_ENDS, input_of
from slopes.models import CustomField, Slope
from slopes.services.custom_fields import misfit_counts, save_field

SCHEMAS: dict[str, Values] = {
    FieldType.NUMBER: {"type": "number"},
    FieldType.DATE: {"type": "string", "format": "date"},
    FieldType.YES_NO: {"type": "boolean"},
}


class CustomFieldSerializer(ModelSerializer):
    choices = serializers.ListField(
        child=serializers.CharField(max_length=OwnChoice.longest),
        required=False,
        help_text="Of a choice. When empty, they are taken from the values that slopes have.",
    )
    misfits = serializers.SerializerMethodField(help_text="How many of your slopes keep a text that does not fit.")

    class Meta:
        model = CustomField
        fields = ["id", "label", "name", "type", "unit", "choices", "header", "retired", "misfits"]

    @cached_property
    def counts(self) -> dict[int, int]:
        return misfit_counts(user_of(self.context["request"]))

    def get_misfits(self, field: CustomField) -> int:
        return self.counts.get(field.pk, 0)

    def validate_header(self, header: str) -> str:
        if self.instance and header != self.instance.header:
            raise serializers.ValidationError(_("A field keeps its values under this header, so it cannot change."))
        return header

    def create(self, validated_data: Values) -> CustomField:
        return self.update(CustomField(), validated_data)

    def update(self, instance: CustomField, validated_data: Values) -> CustomField:
        for name, value in validated_data.items():
            setattr(instance, name, value)
        return save_field(instance, user_of(self.context["request"]))


class CustomFieldViewSet(WriteViewSet):
    """The agency's own fields on slopes. Give `header` to turn a column of `extra` into one."""

    queryset = CustomField.objects.all()
    serializer_class = CustomFieldSerializer


class FieldValues(serializers.Field):
    """A slope's values by field name. It hands `save_slope` the text to keep under each field's header."""

    def __init__(self) -> None:
        help_text = "By name. One that is left out keeps its value, and null clears it. See /custom-fields/."
        super().__init__(required=False, help_text=help_text)

    @cached_property
    def by_name(self) -> dict[str, CustomField]:
        return {field.name: field for field in CustomField.in_use()}

    def get_attribute(self, instance: Slope) -> Slope:
        return instance

    def to_representation(self, slope: Slope) -> dict[str, Typed | None]:
        return {name: field.kept_by(slope).value for name, field in self.by_name.items()}

    def to_internal_value(self, data: Json) -> dict[str, str]:
        texts, errors = {}, {}
        for name, value in serializers.DictField().run_validation(data).items():
            try:
                if (field := self.by_name.get(name)) is None:
                    raise ValidationError(_("Unknown field."))
                if isinstance(value, dict | list):
                    raise ValidationError(_("Give one value."))
                texts[field.header] = cell_text(input_of(field).clean(cell_text(value)))
            except ValidationError as refusal:
                errors[name] = refusal.messages
        if errors:
            raise serializers.ValidationError(errors)
        return texts


def _described_fields(schema: openapi.AutoSchema) -> list[CustomField]:
    """The schema that is served names this agency's fields. One that is written by a command needs no database."""
    request = schema.view.request
    return CustomField.in_use() if request and request.user.is_authenticated else []


def _schema_of(field: CustomField) -> Values:
    choices = {"enum": field.choices} if field.type == FieldType.CHOICE and field.choices else {}
    return SCHEMAS.get(field.type, {"type": "string"}) | choices


class FieldValuesSchema(OpenApiSerializerFieldExtension):
    target_class = FieldValues

    def map_serializer_field(self, auto_schema: openapi.AutoSchema, direction: Direction) -> Values:
        properties = {}
        for field in _described_fields(auto_schema):
            properties[field.name] = _schema_of(field) | {"title": field.title, "nullable": True}
            if "enum" in properties[field.name]:
                properties[field.name]["enum"] = [*field.choices, None]
        return {"type": "object", "properties": properties, "additionalProperties": {}}


class SchemaWithFieldFilters(AutoSchema):
    def get_override_parameters(self) -> list:
        filters = [
            OpenApiParameter(f"{PREFIX}{field.name}{end}", _schema_of(field), description=field.title)
            for field in (_described_fields(self) if getattr(self.view, "action", "") == "list" else ())
            for end in ("", *RANGE_ENDS * field.is_ordered)
        ]
        return [*super().get_override_parameters(), *filters]
