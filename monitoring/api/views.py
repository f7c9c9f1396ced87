from datetime import datetime
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from monitoring.api.filtersets import AlarmFilter, InstrumentFilter
from monitoring.api.serializers import (
    AlarmSerializer,
    ClearingSerializer,
    InstrumentSerializer,
    ReadingPage,
    ReadingQuery,
    ReadingSerializer,
    ReceiptSerializer,
)
from monitoring.models import Alarm, Instrument, Reading
from monitoring.quantities import MISSING_CODES, READING
from monitoring.services import readings
from monitoring.services.series import FOREVER, moment, seconds
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.api.serializers import Number, validated
from slopeasset.common.api.views import ANY_CODE, ReadViewSet, ScopedViewSet, WriteViewSet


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


class InstrumentViewSet(WriteViewSet):
    """The instruments on your slopes, and every rain gauge, each with what its readings say now."""

    queryset = Instrument.objects.select_related("slope", "district", "state").order_by("code")
    serializer_class = InstrumentSerializer
    filterset_class = InstrumentFilter
    lookup_field = "code"
    lookup_value_regex = ANY_CODE

    def check_object_permissions(self, request: Any, obj: Instrument) -> None:
        if request.method == "PATCH" and not obj.is_kept_by(user_of(request)):
            raise exceptions.PermissionDenied(_("Another district looks after this gauge."))


MOST_IN_A_BATCH = 50_000
MOST_ERRORS_SHOWN = 100
FIELDS = {"instrument", "time", "value"}


class ReadingViewSet(ScopedViewSet):
    queryset = Reading.objects.all()
    serializer_class = ReadingSerializer
    readings_token_actions = ("create",)
    pagination_class = None
    filter_backends = ()

    @extend_schema(parameters=[ReadingQuery], responses=ReadingPage)
    def list(self, request: Any) -> Response:
        """One instrument's readings, oldest first."""
        query = ReadingQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        code, after, size = (query.validated_data.get(name) for name in ("instrument", "after", "page_size"))
        instrument = visible(Instrument.objects.filter(code=code), request.user).first()
        stored = Reading.objects.filter(instrument=instrument, time__gt=seconds(after) if after else -FOREVER)
        rows = [
            {"instrument": code, "time": timezone.localtime(moment(time)).isoformat(), "value": value}
            for time, value in stored.order_by("time").values_list("time", "value")[: size + 1]
        ]
        address = request.build_absolute_uri()
        more = replace_query_param(address, "after", rows[size - 1]["time"]) if len(rows) > size else None
        return Response({"next": more, "results": rows[:size]})

    @extend_schema(request=ReadingSerializer(many=True), responses={201: ReceiptSerializer})
    def create(self, request: Any) -> Response:
        """Store a list of up to 50,000 readings, all or none, and check them for alarms. Repeats are harmless."""
        rows = [request.data] if isinstance(request.data, dict) else request.data
        if not isinstance(rows, list) or not 0 < len(rows) <= MOST_IN_A_BATCH:
            raise ValidationError(_("Send a list of 1 to %(limit)s readings.") % {"limit": MOST_IN_A_BATCH})
        ids, times, values = _validated(rows, request.user)
        receipt = readings.receive(ids, times, values)
        alarms = [alarm.instrument.code for alarm in receipt.alarms]
        answer = vars(receipt) | {"missing": len(rows) - len(ids), "alarms": alarms}
        return Response(answer, status=status.HTTP_201_CREATED)


def _validated(rows: list[Any], user: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `ReadingSerializer` describes, checked in a plain loop: its fields would cost ten times the storing."""
    named = (row.get("instrument") for row in rows if isinstance(row, dict))
    codes = {code for code in named if isinstance(code, str) and code.isprintable()}
    instruments = visible(Instrument.objects.all(), user, "change").in_bulk(codes, field_name="code")
    zone, latest = timezone.get_current_timezone(), readings.latest_time_allowed()
    good, errors = [], {}
    for index, row in enumerate(rows):
        field = "non_field_errors"
        try:
            if not isinstance(row, dict) or row.keys() != FIELDS:
                raise ValidationError(_("A reading has an instrument, a time and a value, and nothing else."))
            field = "instrument"
            instrument = _instrument(row[field], instruments)
            field = "time"
            when = _time(row[field])
            time = int((when if when.tzinfo else when.replace(tzinfo=zone)).timestamp())
            if time > latest:
                raise ValidationError(readings.IN_THE_FUTURE)
            field = "value"
            if (value := _value(row[field], instrument)) is not None:
                good.append((index, instrument.pk, time, value))
        except (ValidationError, serializers.ValidationError) as error:
            errors[index] = {field: error.messages if isinstance(error, ValidationError) else error.detail}
            if len(errors) == MOST_ERRORS_SHOWN:
                break
    table = np.array(good, dtype="i8, i8, i8, f8")
    places, ids, times, values = (table[name] for name in table.dtype.names or ())
    for place in places[readings.separate_repeats(ids, times, values)][:MOST_ERRORS_SHOWN].tolist():
        errors[place] = {"value": [str(readings.CONTRADICTION)]}
    if errors:
        raise serializers.ValidationError({str(index): messages for index, messages in errors.items()})
    return ids, times, values


def _instrument(code: Any, instruments: dict[str, Instrument]) -> Instrument:
    if not isinstance(code, str) or code not in instruments:
        raise ValidationError(readings.UNKNOWN_INSTRUMENT % {"code": str(code)[:100]})
    if instruments[code].retired:
        raise ValidationError(readings.RETIRED % {"code": code})
    return instruments[code]


def _time(text: Any) -> datetime:
    try:
        if (when := datetime.fromisoformat(text)).year > 1000:
            return when
    except (TypeError, ValueError):
        pass
    raise ValidationError(_("Write the time as 2026-05-01T14:30, with or without a zone."))


def _value(value: Any, instrument: Instrument) -> float | None:
    if value is None:
        return None
    if type(value) not in (int, float):
        value = Number().run_validation(value)
    if value in MISSING_CODES:
        return None
    READING[instrument.kind].validate(value)
    return value
