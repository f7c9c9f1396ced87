"""The fields that inspections, reports and photos are posted with, and their schemas."""

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inspections.indicators import BY_CODE, INDICATORS, NOT_PRESENT_TEXT, Indicator
from inspections.models import Inspection
from inspections.services.moved_slopes import last_day_theirs
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.types import Json
from slopes.api.fields import SlopeField
from slopes.models import Incident, Slope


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


# JSON Schema's own format for a time demands a zone.
@extend_schema_field({"type": "string", "pattern": r"^\d\d:\d\d(:\d\d)?$"})
class LocalTime(serializers.TimeField):
    input_formats = ["%H:%M", "%H:%M:%S"]
    format = "%H:%M:%S"


@extend_schema_field(str)
class VisitedSlopeField(SlopeField):
    """One of the user's slopes, or one that was theirs until it moved to another district."""

    def to_internal_value(self, data: Json) -> Model:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError:
            slope = Slope.objects.filter(code=serializers.CharField().run_validation(data)).first()
            if slope and last_day_theirs(slope, user_of(self.context["request"])):
                return slope
            raise


@extend_schema_field({"type": "string", "format": "uuid"})
class RecordField(serializers.RelatedField):
    """A record, named by the id that its client made, that the user may see or could before its slope moved."""

    def __init__(self, model: type[Inspection | Incident], key: str = "id") -> None:
        self.model, self.key = model, key
        super().__init__(required=False, allow_null=True)

    def get_queryset(self) -> QuerySet:
        return visible(self.model._default_manager.all(), self.context["request"].user)

    def to_internal_value(self, data: Json) -> Model:
        named, user = serializers.UUIDField().run_validation(data), user_of(self.context["request"])
        if record := self.get_queryset().filter(**{self.key: named}).first():
            return record
        record = self.model._default_manager.filter(**{self.key: named}).first()
        if record and (last_day := last_day_theirs(record.slope, user)):
            sender = record.inspector if isinstance(record, Inspection) else record.reported_by
            # A colleague's inspection from that time may be revised, but only its sender has photos left to send.
            if sender == user or (self.field_name == "revises" and record.date <= last_day):
                return record
        words = {"kind": self.model._meta.verbose_name, "name": named}
        raise serializers.ValidationError(_("There is no %(kind)s “%(name)s” in your districts.") % words)

    def to_representation(self, value: object) -> str:
        return str(getattr(value, self.key))


def username() -> serializers.Field:
    return serializers.SlugRelatedField(slug_field="username", read_only=True, allow_null=True)


def photo_ids() -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.UUIDField())
