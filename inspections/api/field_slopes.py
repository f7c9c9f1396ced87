"""The slopes that a phone keeps for use offline: where each is, its works, and its last values."""

from typing import Any

from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers

from inspections.api.serializers import value_schema
from inspections.history import Seen, last_seen
from inspections.indicators import INDICATORS
from inspections.models import Inspection
from slopeasset.bulk import among
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer
from slopeasset.rest.views import ScopedViewSet
from slopes.models import Slope

MAX_CODES = 200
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


@method_decorator(gzip_page, name="dispatch")  # it goes over mobile data
class FieldSlopeViewSet(ScopedViewSet):
    queryset = Slope.objects.filter(retired=False).select_related("route").order_by("pk")
    serializer_class = FieldSlopeSerializer
    other_parameters = ("code",)

    @extend_schema(parameters=[OpenApiParameter("code", str, many=True, description="Only these slopes.")])
    def list(self, request: Any) -> Any:
        """Slopes as the field app keeps them for use offline."""
        slopes = self.filter_queryset(self.get_queryset())
        wanted = serializers.ListField(child=serializers.CharField(), max_length=MAX_CODES)
        if codes := wanted.run_validation(request.query_params.getlist("code")):
            slopes = slopes.filter(code__in=codes)
        page: Any = self.paginate_queryset(slopes)
        last = last_seen(Inspection.objects.filter(slope__in=among(slope.pk for slope in page)))
        return self.get_paginated_response(FieldSlopeSerializer(page, many=True, context={"last": last}).data)


router.register("field-slopes", FieldSlopeViewSet, basename="field-slope")
