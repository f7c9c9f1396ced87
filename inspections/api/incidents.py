from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from inspections.api.inspections import DatedFilter
from inspections.api.posting import PostOnceViewSet, posted_once, require_whole_position
from inspections.api.serializers import photo_ids, username
from inspections.models import UrgentReport
from inspections.receiving import report_incident
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, SlopeField, validated
from slopes.models import Failure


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


class IncidentFilter(DatedFilter):
    unresolved = django_filters.BooleanFilter("resolved_on", "isnull")


def _with_relations(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.select_related("slope", "reported_by", "resolved_by").prefetch_related("photos").order_by("-date")


class IncidentViewSet(PostOnceViewSet):
    """Bad news. It flags the slope and tells its managers on arrival, and stands until an engineer resolves it."""

    serializer_class: type[UrgentReportSerializer]
    filterset_class = IncidentFilter

    def create(self, request: Any) -> Response:
        post = validated(self.serializer_class, request)
        return self.reply(report_incident(self.get_queryset().model, post, request.user))

    @extend_schema(request=ResolutionSerializer)
    @action(methods=["post"], detail=True)
    def resolve(self, request: Any, pk: str) -> Response:
        incident = self.get_object()
        incident.resolve(request.user, **validated(ResolutionSerializer, request))
        return Response(self.get_serializer(incident).data)


@posted_once(UrgentReportSerializer)
class UrgentReportViewSet(IncidentViewSet):
    queryset = _with_relations(UrgentReport.objects.all())
    serializer_class = UrgentReportSerializer


@posted_once(FailureSerializer)
class FailureViewSet(IncidentViewSet):
    queryset = _with_relations(Failure.objects.all())
    serializer_class = FailureSerializer


router.register("urgent-reports", UrgentReportViewSet)
router.register("failures", FailureViewSet)
