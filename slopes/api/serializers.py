from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from slopeasset.common.api.serializers import ModelSerializer, ScopedField
from slopes.api.fields import SlopeField
from slopes.models import Assessment, District, Route, Slope
from slopes.services.register import require_district, without_stale_text


class DistrictSerializer(ModelSerializer):
    class Meta:
        model = District
        fields = ["id", "name"]


class RouteSerializer(ModelSerializer):
    class Meta:
        model = Route
        fields = ["id", "name"]


# How many lists surround a position in each kind of GeoJSON geometry.
GEOMETRY_DEPTHS = {"Point": 0, "MultiPoint": 1, "LineString": 1, "MultiLineString": 2, "Polygon": 2, "MultiPolygon": 3}


class SlopeSerializer(ModelSerializer):
    district = ScopedField(District, "name", required=False, allow_null=True)
    route = ScopedField(Route, "name", required=False, allow_null=True)
    outline = serializers.DictField(required=False, allow_null=True, help_text="A GeoJSON geometry, in WGS 84.")
    extra = serializers.DictField(required=False, help_text="Other columns, kept as they are.")
    distance = serializers.FloatField(read_only=True, allow_null=True, help_text="Metres from `near` or `chainage`.")

    class Meta:
        model = Slope
        fields = [field.name for field in Slope._meta.fields if field.name not in ("id", "revision")] + ["distance"]
        read_only_fields = ["original_text"]

    def validate_outline(self, outline: dict[str, Any] | None) -> dict[str, Any] | None:
        if outline is not None:
            depth = GEOMETRY_DEPTHS.get(str(outline.get("type")))
            if depth is None or not _holds_positions(outline.get("coordinates"), depth):
                raise serializers.ValidationError(_("Give a GeoJSON geometry in longitude and latitude."))
        return outline

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require_district(attrs.get("district", getattr(self.instance, "district", None)), self.context["request"].user)
        return super().validate(attrs)

    def update(self, instance: Slope, validated_data: dict[str, Any]) -> Slope:
        return super().update(instance, without_stale_text(validated_data, instance))


def _holds_positions(value: Any, depth: int) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if depth:
        return all(_holds_positions(part, depth - 1) for part in value)
    numbers = len(value) in (2, 3) and all(type(number) in (int, float) for number in value)
    return numbers and abs(value[0]) <= 180 and abs(value[1]) <= 90


class SlopeRowSerializer(SlopeSerializer):
    code = serializers.CharField(max_length=100)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A row may hold only part of a stored slope, so it is judged once the two are merged.
        return attrs


class WrittenSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class AssessmentSerializer(ModelSerializer):
    slope = SlopeField()

    class Meta:
        model = Assessment
        fields = ["id", "slope", "date", "state", "fos", "expires_on", "reference", "notes", "recorded_at"]
