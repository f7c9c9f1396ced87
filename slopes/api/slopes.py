from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, ScopedField, validated_rows
from slopeasset.rest.views import ANY_CODE, ScopedViewSet, WriteViewSet
from slopes.api.finding import SlopeFilter
from slopes.api.writing import conflict_if_code_taken, require_district, without_stale_text, write_slopes
from slopes.models import District, Route, Slope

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


class SlopeViewSet(WriteViewSet):
    """The register. Writing to a slope re-scores it."""

    queryset = Slope.objects.select_related("district", "route").order_by("code")
    serializer_class = SlopeSerializer
    filterset_class = SlopeFilter
    lookup_field, lookup_value_regex = "code", ANY_CODE

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.action == "partial_update":
            return queryset.select_for_update(of=["self"])
        if self.action == "list" and not self.request.query_params.get("retired"):
            queryset = queryset.filter(retired=False)
        return super().filter_queryset(queryset)

    def perform_create(self, serializer: Any) -> None:
        with conflict_if_code_taken():
            serializer.save()

    def update(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        # Read and written under one lock, so that two edits of different fields both stand.
        with conflict_if_code_taken(), transaction.atomic():
            return super().update(request, *args, **kwargs)


class SlopeRowSerializer(SlopeSerializer):
    code = serializers.CharField(max_length=100)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A row may hold only part of a stored slope, so it is judged once the two are merged.
        return attrs


class WrittenSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class BulkSlopeViewSet(ScopedViewSet):
    """Add or change up to 1,000 slopes by code: all of them, or none. A field that is left out keeps its value."""

    queryset = Slope.objects.all()

    @extend_schema(request=SlopeRowSerializer(many=True), responses={200: WrittenSerializer})
    def create(self, request: Any) -> Response:
        return Response(write_slopes(validated_rows(SlopeRowSerializer, request), request.user))


router.register("slopes", SlopeViewSet)
# Not under slopes/, where any word may be a code.
router.register("bulk/slopes", BulkSlopeViewSet, basename="bulk-slope")
