from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from monitoring.api.batches import validated_batch
from monitoring.api.filtersets import AlarmFilter, InstrumentFilter
from monitoring.api.serializers import (
    AlarmSerializer,
    ClearingSerializer,
    InstrumentSerializer,
    ReadingCountSerializer,
    ReadingPage,
    ReadingQuery,
    ReadingSerializer,
    ReadingSpanSerializer,
    ReceiptSerializer,
)
from monitoring.models import Alarm, DiscardedReading, Instrument, Reading
from monitoring.services import corrections, readings
from monitoring.services.series import FOREVER, moment, seconds
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.api.serializers import validated
from slopeasset.common.api.views import ANY_CODE, ReadViewSet, ScopedViewSet, WriteViewSet

MOST_IN_A_BATCH = 50_000


class AlarmViewSet(ReadViewSet):
    """Alarms, newest first. One stays open until a person clears it."""

    queryset = Alarm.objects.select_related("instrument", "slope", "cleared_by").order_by("-pk")
    serializer_class = AlarmSerializer
    filterset_class = AlarmFilter

    @extend_schema(request=ClearingSerializer, responses=AlarmSerializer)
    @action(detail=True, methods=["post"])
    def clear(self, request: Request, pk: str) -> Response:
        """Clear the alarm. A later reading that is still over the level raises a new one."""
        alarm = self.get_object()
        alarm.clear(user_of(request), validated(ClearingSerializer, request)["note"])
        return Response(self.get_serializer(alarm).data)


class InstrumentViewSet(WriteViewSet):
    """The instruments on your slopes, and every rain gauge, each with what its readings say now."""

    queryset = Instrument.objects.select_related("slope", "district", "borehole", "state").order_by("code")
    serializer_class = InstrumentSerializer
    filterset_class = InstrumentFilter
    lookup_field = "code"
    lookup_value_regex = ANY_CODE

    def check_object_permissions(self, request: Request, obj: Instrument) -> None:
        if request.method == "PATCH" and not obj.is_kept_by(user_of(request)):
            raise exceptions.PermissionDenied(_("Another district looks after this gauge."))


class ReadingViewSet(ScopedViewSet):
    queryset = Reading.objects.all()
    serializer_class = ReadingSerializer
    readings_token_actions = logger_actions = ("create",)
    pagination_class = None
    filter_backends = ()

    @extend_schema(parameters=[ReadingQuery], responses=ReadingPage)
    def list(self, request: Request) -> Response:
        """One instrument's readings, oldest first."""
        query = ReadingQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        code, after, size = (query.validated_data.get(name) for name in ("instrument", "after", "page_size"))
        instrument = visible(Instrument.objects.filter(code=code), request.user).first()
        withdrawn = DiscardedReading.objects.filter(withdrawn=True)
        listed = withdrawn if query.validated_data["withdrawn"] else Reading.objects.all()
        stored = listed.filter(instrument=instrument, time__gt=seconds(after) if after else -FOREVER)
        rows = [
            {"instrument": code, "time": timezone.localtime(moment(time)).isoformat(), "value": value}
            for time, value in stored.order_by("time").values_list("time", "value")[: size + 1]
        ]
        address = request.build_absolute_uri()
        more = replace_query_param(address, "after", rows[size - 1]["time"]) if len(rows) > size else None
        return Response({"next": more, "results": rows[:size]})

    @extend_schema(request=ReadingSerializer(many=True), responses={201: ReceiptSerializer})
    def create(self, request: Request) -> Response:
        """Store a list of up to 50,000 readings, all or none, and check them for alarms. Repeats are harmless."""
        rows = [request.data] if isinstance(request.data, dict) else request.data
        if not isinstance(rows, list) or not 0 < len(rows) <= MOST_IN_A_BATCH:
            raise ValidationError(_("Send a list of 1 to %(limit)s readings.") % {"limit": MOST_IN_A_BATCH})
        ids, times, values = validated_batch(rows, user_of(request))
        intake = readings.receive(ids, times, values)
        alarms = [alarm.instrument.code for alarm in intake.alarms]
        answer = vars(intake) | {"missing": len(rows) - len(ids), "alarms": alarms}
        return Response(ReceiptSerializer(answer).data, status=status.HTTP_201_CREATED)

    @extend_schema(request=ReadingSpanSerializer, responses=ReadingCountSerializer)
    @action(detail=False, methods=["post"])
    def withdraw(self, request: Request) -> Response:
        """Withdraw a reading, or a run of them. They are kept, and count for nothing even if they are sent again."""
        span = _span(request)
        count = corrections.withdraw(span.instrument, span.first, span.last, user_of(request), span.reason)
        return Response({"count": count})

    @extend_schema(request=ReadingSpanSerializer, responses=ReadingCountSerializer)
    @action(detail=False, methods=["post"])
    def restore(self, request: Request) -> Response:
        """Put withdrawn readings back."""
        span = _span(request)
        return Response({"count": corrections.restore(span.instrument, span.first, span.last, span.reason)})


class Span(NamedTuple):
    instrument: Instrument
    first: int
    last: int
    reason: str


def _span(request: Request) -> Span:
    body = validated(ReadingSpanSerializer, request)
    instrument = visible(Instrument.objects.filter(code=body["instrument"]), request.user, "change").first()
    if instrument is None:
        raise exceptions.ValidationError(
            {"instrument": [readings.UNKNOWN_INSTRUMENT % {"code": body["instrument"][:100]}]}
        )
    return Span(instrument, seconds(body["time"]), seconds(body.get("until") or body["time"]), body["reason"])
