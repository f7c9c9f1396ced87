from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from scoring import flag_actions
from scoring.api.reasons import ReasonSerializer
from scoring.models import Flag
from slopeasset.rest.filters import MomentFilter, SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, SlopeField, validated
from slopeasset.rest.views import ReadViewSet


class FlagSerializer(ModelSerializer):
    slope = SlopeField()
    reasons = ReasonSerializer(many=True)

    class Meta:
        model = Flag
        exclude = ["grounds"]


class DeferralSerializer(Serializer):
    until = serializers.DateField()
    reason = serializers.CharField(max_length=flag_actions.LONGEST_REASON)


class FlagFilter(SlopeRecordFilter):
    cleared = filters.BooleanFilter("cleared_at", "isnull", exclude=True)
    since = MomentFilter("opened_at", "gte")

    class Meta:
        model = Flag
        fields = ["cause", "status"]


class FlagViewSet(ReadViewSet):
    """Causes for which slopes need measures, newest first. Only scoring opens and clears one."""

    queryset = Flag.objects.select_related("slope").order_by("-pk")
    serializer_class = FlagSerializer
    filterset_class = FlagFilter

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Any, pk: str) -> Response:
        """Say that somebody has seen it."""
        return Response(FlagSerializer(flag_actions.acknowledge(self.get_object())).data)

    @extend_schema(request=DeferralSerializer)
    @action(detail=True, methods=["post"])
    def defer(self, request: Any, pk: str) -> Response:
        """Put it off. It opens again on that day, or sooner if the slope gets worse."""
        flag = flag_actions.defer(self.get_object(), **validated(DeferralSerializer, request))
        return Response(FlagSerializer(flag).data)


router.register("flags", FlagViewSet)
