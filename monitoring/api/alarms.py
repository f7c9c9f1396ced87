from typing import Any

from django_filters.rest_framework import BooleanFilter, CharFilter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from monitoring.models import Alarm
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, validated
from slopeasset.rest.views import ReadViewSet


class AlarmSerializer(ModelSerializer):
    instrument = serializers.CharField(source="instrument.code")
    slope = serializers.CharField(source="slope.code", allow_null=True)
    cleared_by = serializers.CharField(source="cleared_by.username", allow_null=True)
    text = serializers.CharField()

    class Meta:
        model = Alarm
        fields = [
            *("id", "instrument", "slope", "cause", "value", "level", "text"),
            *("read_at", "raised_at", "cleared_at", "cleared_by", "note"),
        ]


class ClearingSerializer(Serializer):
    note = serializers.CharField(max_length=10_000, help_text="What was found.")


class AlarmFilter(SlopeRecordFilter):
    instrument = CharFilter("instrument__code", help_text="The instrument's code.")
    open = BooleanFilter("cleared_at", "isnull")


class AlarmViewSet(ReadViewSet):
    """Alarms, newest first. One stays open until a person clears it."""

    queryset = Alarm.objects.select_related("instrument", "slope", "cleared_by").order_by("-pk")
    serializer_class = AlarmSerializer
    filterset_class = AlarmFilter

    @extend_schema(request=ClearingSerializer, responses=AlarmSerializer)
    @action(detail=True, methods=["post"])
    def clear(self, request: Any, pk: str) -> Response:
        """Clear the alarm. A later reading that is still over the level raises a new one."""
        alarm = self.get_object()
        alarm.clear(request.user, validated(ClearingSerializer, request)["note"])
        return Response(self.get_serializer(alarm).data)


router.register("alarms", AlarmViewSet)
