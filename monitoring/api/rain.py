"""Rain triggers and forecasts."""

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.models import Gauge, RainForecast, RainTrigger
from monitoring.quantities import READING
from monitoring.services import forecasts, triggers
from monitoring.services.series import moment
from slopeasset.accounts.access import user_of
from slopeasset.common.api.serializers import ModelSerializer, Moment, Number, ScopedField, Serializer, validated
from slopeasset.common.api.views import ReadViewSet, WriteViewSet
from slopeasset.common.types import Values

MOST_PERIODS = 5000


class RainTriggerSerializer(ModelSerializer):
    gauge = ScopedField(Gauge, required=False, allow_null=True)

    class Meta:
        model = RainTrigger
        exclude = ["starter"]

    def validate(self, attrs: Values) -> Values:
        place = {name: attrs.get(name, getattr(self.instance, name, None)) for name in ("gauge", "stretch")}
        for trigger in filter(None, (self.instance, RainTrigger(**place))):
            triggers.check_may_set(user_of(self.context["request"]), trigger)
        return super().validate(attrs)


class RainTriggerViewSet(WriteViewSet):
    """The agency's triggers, and those of gauges and stretches, which replace them level by level."""

    queryset = RainTrigger.objects.select_related("gauge").order_by("pk")
    serializer_class = RainTriggerSerializer
    filterset_fields = ["retired"]


class ForecastPeriodSerializer(Serializer):
    time = Moment(help_text="The end of the period. A day's total may be dated by the midnight that starts it.")
    value = Number(validators=[READING["rain"].validate], help_text="Millimetres since the time before.")


class OwnGaugeField(ScopedField):
    def get_queryset(self) -> QuerySet[Gauge]:
        return forecasts.gauges_of(user_of(self.context["request"]))


class NewForecastSerializer(Serializer):
    gauge = OwnGaugeField(Gauge)
    issued_at = Moment(required=False, help_text="Now, if it is not given.")
    periods = serializers.ListField(child=ForecastPeriodSerializer(), max_length=MOST_PERIODS)


class RainForecastSerializer(ModelSerializer):
    gauge = ScopedField(Gauge)
    is_stale = serializers.BooleanField()
    periods = serializers.SerializerMethodField()

    class Meta:
        model = RainForecast
        fields = ["id", "gauge", "issued_at", "is_stale", "withdrawn", "periods"]

    @extend_schema_field(ForecastPeriodSerializer(many=True))
    def get_periods(self, forecast: RainForecast) -> list[Values]:
        periods = zip(forecast.edges[1:], forecast.rain, strict=True)
        return [{"time": timezone.localtime(moment(end)).isoformat(), "value": value} for end, value in periods]


class RainForecastViewSet(ReadViewSet):
    """Forecast rain, kept apart from readings. The list holds each gauge's latest issue."""

    queryset = RainForecast.objects.select_related("gauge").order_by("-pk")
    serializer_class = RainForecastSerializer
    logger_actions = ("create",)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return super().filter_queryset(queryset if self.detail else queryset.filter(pk__in=forecasts.in_use()))

    @extend_schema(request=NewForecastSerializer, responses={201: RainForecastSerializer})
    def create(self, request: Request) -> Response:
        """Store one gauge's forecast. It replaces those issued before it. A repeat is harmless."""
        body = validated(NewForecastSerializer, request)
        periods = [forecasts.Period(**period) for period in body["periods"]]
        forecast = forecasts.checked(body["gauge"], periods, body.get("issued_at"))
        forecasts.store([forecast])
        return Response(self.get_serializer(forecast).data, status=status.HTTP_201_CREATED)

    @extend_schema(request=None, responses=RainForecastSerializer)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a wrong forecast. The one before it comes back into use."""
        forecast = self.get_object()
        forecasts.withdraw(forecast, user_of(request))
        return Response(self.get_serializer(forecast).data)
