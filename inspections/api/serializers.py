from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inspections.choices import Grade
from inspections.indicators import BY_CODE, INDICATORS, NOT_PRESENT_TEXT, Indicator
from inspections.models import Inspection, Photo, UrgentReport
from inspections.services.history import Seen
from inspections.services.submissions import MAX_PHOTOS
from slopeasset.accounts.access import visible
from slopeasset.common.api.serializers import ModelSerializer, Moment, Serializer
from slopes.api.fields import SlopeField
from slopes.models import Failure, Slope


def require_whole_position(values: dict[str, Any]) -> None:
    if (values.get("longitude") is None) != (values.get("latitude") is None):
        raise serializers.ValidationError(_("Give both longitude and latitude, or neither."))


# An earlier date is a slip of the finger, and would hide the inspection behind every other.
EARLIEST = date(1900, 1, 1)


def value_schema(indicator: Indicator) -> dict[str, Any]:
    number = {"type": "number", "minimum": indicator.low, "maximum": indicator.high, "nullable": True}
    return {"description": indicator.title, "oneOf": [number, {"type": "string", "enum": [NOT_PRESENT_TEXT]}]}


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

    def to_internal_value(self, data: Any) -> dict[str, float | None]:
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

    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        if data is None:
            self.fail("null")
        return super().validate_empty_values(data)


@extend_schema_field({"type": "string", "format": "uuid"})
class RecordField(serializers.RelatedField):
    """A record that the user may see, named by the id that its client made."""

    def __init__(self, model: Any, key: str = "id") -> None:
        self.model, self.key = model, key
        super().__init__(required=False, allow_null=True)

    def get_queryset(self) -> Any:
        return visible(self.model.objects.all(), self.context["request"].user)

    def to_internal_value(self, data: Any) -> Any:
        named = serializers.UUIDField().run_validation(data)
        if record := self.get_queryset().filter(**{self.key: named}).first():
            return record
        words = {"kind": self.model._meta.verbose_name, "name": named}
        raise serializers.ValidationError(_("There is no %(kind)s “%(name)s” in your districts.") % words)

    def to_representation(self, value: Any) -> str:
        return str(getattr(value, self.key))


def username() -> serializers.Field:
    return serializers.SlugRelatedField(slug_field="username", read_only=True, allow_null=True)


def photo_ids() -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.UUIDField())


class InspectionSerializer(ModelSerializer):
    id = serializers.UUIDField(source="uuid", help_text="Made by the client, so that posting twice stores once.")
    slope = SlopeField()
    indicators = IndicatorsField(source="*")
    photos_taken = serializers.IntegerField(
        min_value=0, max_value=MAX_PHOTOS, default=0, help_text="How many photos will follow."
    )
    photos = photo_ids()
    revises = RecordField(Inspection, "uuid")
    grade = serializers.ChoiceField(Grade.choices, allow_blank=True, read_only=True)
    inspector = username()
    reviewed_by = username()

    class Meta:
        model = Inspection
        fields = (
            *("id", "slope", "date", "indicators", "notes", "weather", "longitude", "latitude", "revises"),
            *("photos_taken", "photos", "inspector", "received_at"),
            *("status", "grade", "reviewed_by", "reviewed_at", "review_note"),
        )
        read_only_fields = ("status", "reviewed_at", "review_note")

    def validate_date(self, day: date) -> date:
        if day < EARLIEST:
            raise serializers.ValidationError(_("Check the year."))
        return day

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require_whole_position(attrs)
        return attrs

    def to_internal_value(self, data: Any) -> Any:
        # DRF would drop it silently, and the sender would think it stored.
        if isinstance(data, dict) and data.get("grade"):
            raise serializers.ValidationError({"grade": [_("An engineer confirms a grade when approving.")]})
        return super().to_internal_value(data)


class ApprovalSerializer(Serializer):
    grade = serializers.ChoiceField(Grade.choices, allow_blank=True, required=False)
    note = serializers.CharField(max_length=10_000, allow_blank=True, required=False)


class ReturnSerializer(Serializer):
    note = serializers.CharField(max_length=10_000)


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


class FieldSlopeSerializer(ModelSerializer):
    route = serializers.CharField(source="route.name", allow_null=True, read_only=True)
    place = serializers.CharField(read_only=True)
    last = serializers.SerializerMethodField()

    class Meta:
        model = Slope
        fields = (
            *("code", "name", "place", "route", "chainage_start", "chainage_end", "longitude", "latitude"),
            *("drains", "surface", "wall", "material", "free_swell", "height", "slope_angle", "last"),
        )

    @extend_schema_field(LAST_SCHEMA)
    def get_last(self, slope: Slope) -> dict[str, Seen]:
        return self.context["last"][slope.pk]


class UrgentReportSerializer(ModelSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    slope = SlopeField()
    photos = photo_ids()
    reported_by = username()
    resolved_by = username()

    class Meta:
        model: Any = UrgentReport
        fields: tuple[str, ...] = (
            *("id", "slope", "date", "description", "longitude", "latitude", "photos"),
            *("recorded_at", "reported_by", "resolved_on", "resolved_by", "resolution"),
        )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require_whole_position(attrs)
        return attrs


class FailureSerializer(UrgentReportSerializer):
    class Meta:
        model = Failure
        fields = (*UrgentReportSerializer.Meta.fields, "kind", "volume", "is_history")


class ResolutionSerializer(Serializer):
    resolution = serializers.CharField(max_length=10_000)


class PhotoSerializer(ModelSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    slope = serializers.CharField(source="slope.code", read_only=True)
    inspection = RecordField(Inspection, "uuid")
    urgent_report = RecordField(UrgentReport)
    failure = RecordField(Failure)
    file = serializers.FileField(write_only=True, help_text="JPEG, PNG or WebP.")
    exif = serializers.FileField(
        write_only=True, required=False, help_text="The original's EXIF block, if the file is a copy without it."
    )
    taken_at = Moment(required=False, allow_null=True)
    url = serializers.HyperlinkedIdentityField("api:photo-file")
    sent_by = username()

    class Meta:
        model = Photo
        fields = (
            *("id", "slope", "inspection", "urgent_report", "failure", "indicator", "file", "exif", "url"),
            *("taken_at", "longitude", "latitude", "received_at", "sent_by"),
        )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require_whole_position(attrs)
        return attrs
