from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import CreateModelMixin
from rest_framework.response import Response

from slopeasset.common.api.serializers import validated_rows
from slopeasset.common.api.views import ANY_CODE, ReadViewSet, ScopedViewSet, WriteViewSet
from slopes.api.filtersets import AssessmentFilter, SlopeFilter
from slopes.api.serializers import (
    AssessmentSerializer,
    DistrictSerializer,
    RouteSerializer,
    SlopeRowSerializer,
    SlopeSerializer,
    WrittenSerializer,
)
from slopes.models import Assessment, District, Route, Slope
from slopes.services.register import conflict_if_code_taken, write_slopes


class DistrictViewSet(WriteViewSet):
    """The districts that you work in."""

    queryset = District.objects.all()
    serializer_class = DistrictSerializer
    filterset_fields = ["name"]


class RouteViewSet(WriteViewSet):
    """Roads, railways and waterways."""

    queryset = Route.objects.all()
    serializer_class = RouteSerializer
    filterset_fields = ["name"]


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


class BulkSlopeViewSet(ScopedViewSet):
    """Add or change up to 1,000 slopes by code: all of them, or none. A field that is left out keeps its value."""

    queryset = Slope.objects.all()

    @extend_schema(request=SlopeRowSerializer(many=True), responses={200: WrittenSerializer})
    def create(self, request: Any) -> Response:
        return Response(write_slopes(validated_rows(SlopeRowSerializer, request), request.user))


class AssessmentViewSet(CreateModelMixin, ReadViewSet):
    """Engineers' findings. One is never edited: a later one supersedes it."""

    queryset = Assessment.objects.select_related("slope").order_by("-pk")
    serializer_class = AssessmentSerializer
    filterset_class = AssessmentFilter
