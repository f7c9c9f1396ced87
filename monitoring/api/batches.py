"""Checking a posted list of readings as arrays, and only odd rows one by one. A serializer would be far slower."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, tzinfo
from itertools import repeat
from math import isnan, nan
from typing import Any, TypeVar, cast

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from monitoring.models import Instrument
from monitoring.quantities import DOUBTFUL_CODES, DOUBTFUL_RAIN_CODES, READING, TRACE_CODES
from monitoring.services import missing, readings
from monitoring.services.series import Series
from slopeasset.accounts.models import User
from slopeasset.common.api.serializers import Number
from slopeasset.common.types import Json

T = TypeVar("T")
MOST_ERRORS_SHOWN = 100
FIELDS = {"instrument", "time", "value"}


def validated_batch(rows: list[Json], user: User) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The instrument ids, times and values of rows such as `ReadingSerializer` describes, without those missing."""
    objects = _only(rows, {dict}, {})
    codes, texts = (_only(_column(objects, name), {str}, "") for name in ("instrument", "time"))
    named = {code for code in set(codes) if code.isprintable()}
    instruments = readings.sent_for_by(user, Instrument.objects.all()).in_bulk(named, field_name="code")
    zone, latest = timezone.get_current_timezone(), readings.latest_time_allowed()

    # Each column as numbers, with NaN for whatever is not plainly right.
    ids = _looked_up(codes, {code: one.pk for code, one in instruments.items() if not one.retired})
    times = _looked_up(texts, {text: _seconds(text, zone) for text in set(texts)})
    values = np.array(_only(_column(objects, "value"), {float, int}, nan), float)
    codes_for_missing = {one.pk: missing.codes_of(one) for one in instruments.values()}
    special = [*TRACE_CODES, *DOUBTFUL_CODES, *frozenset().union(*codes_for_missing.values())]
    is_good = (times <= latest) & _are_in_range(ids, values, instruments.values()) & ~np.isin(values, special)
    is_good &= np.fromiter(map(len, objects), int, len(objects)) == len(FIELDS)

    errors = {}
    for index in np.flatnonzero(~is_good).tolist():
        row, field = rows[index], "non_field_errors"
        try:
            if not isinstance(row, dict) or row.keys() != FIELDS:
                raise ValidationError(_("A reading has an instrument, a time and a value, and nothing else."))
            field = "instrument"
            instrument = _instrument(row[field], instruments)
            field = "time"
            if isnan(times[index]):
                raise ValidationError(_("Write the time as 2026-05-01T14:30, with or without a zone."))
            if times[index] > latest:
                raise ValidationError(readings.IN_THE_FUTURE)
            field = "value"
            if (value := _value(row[field], instrument, codes_for_missing[instrument.pk])) is not None:
                values[index], is_good[index] = value, True
        except (ValidationError, serializers.ValidationError) as error:
            errors[index] = {field: error.messages if isinstance(error, ValidationError) else error.detail}
            if len(errors) == MOST_ERRORS_SHOWN:
                is_good[index:] = False
                break
    places = np.flatnonzero(is_good)
    ids, times, values = ids[places].astype(np.int64), times[places].astype(np.int64), values[places]
    readings.separate_repeated_hour(ids, times, zone)
    for place in places[readings.contradictions(ids, times, values)][:MOST_ERRORS_SHOWN].tolist():
        errors[place] = {"value": [str(readings.CONTRADICTION)]}
    if errors:
        raise serializers.ValidationError({str(index): messages for index, messages in errors.items()})
    real = ~_doubted(instruments.values(), ids, times, values)
    return ids[real], times[real], values[real]


def _column(objects: list[dict[str, Json]], name: str) -> list[Json]:
    return list(map(dict.get, objects, repeat(name)))


def _only(items: list[Json], kinds: set[type[T]], otherwise: T) -> list[T]:
    """Each item of another kind is replaced. Mostly there is none, which can be told without a loop in Python."""
    if kinds.issuperset(map(type, items)):
        return cast(list[T], items)
    return [cast(T, item) if type(item) in kinds else otherwise for item in items]


def _looked_up(texts: list[str], numbers: Mapping[str, float]) -> np.ndarray:
    return np.fromiter(map(numbers.get, texts, repeat(nan)), float, len(texts))


def _are_in_range(ids: np.ndarray, values: np.ndarray, instruments: Collection[Instrument]) -> np.ndarray:
    in_range = np.zeros(len(ids), bool)
    for kind, quantity in READING.items():
        of_kind = np.isin(ids, [one.pk for one in instruments if one.kind == kind])
        in_range |= of_kind & (quantity.low <= values) & (values <= quantity.high)
    return in_range


def _doubted(instruments: Iterable[Instrument], ids: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A logger cannot be asked, and refusing its batch would lose its real readings, so these count as missing."""
    doubted = np.zeros(len(ids), bool)
    suspects = set(ids[np.isin(values, DOUBTFUL_CODES + DOUBTFUL_RAIN_CODES)].tolist())
    for instrument in (one for one in instruments if one.pk in suspects):
        own = np.flatnonzero(ids == instrument.pk)
        own = own[np.argsort(times[own])]
        doubted[own] = missing.doubtful(instrument, Series(times[own], values[own]), values[own])
    return doubted


def _instrument(code: Json, instruments: dict[str, Instrument]) -> Instrument:
    if not isinstance(code, str) or code not in instruments:
        raise ValidationError(readings.UNKNOWN_INSTRUMENT % {"code": str(code)[:100]})
    if instruments[code].retired:
        raise ValidationError(readings.RETIRED % {"code": code})
    return instruments[code]


def _seconds(text: str, zone: tzinfo) -> float:
    """NaN if it is no time."""
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        return nan
    if when.year <= 1000:
        return nan
    # `replace` would take three times as long.
    return int(datetime.combine(when, when.time(), when.tzinfo or zone).timestamp())


def _value(value: Any, instrument: Instrument, codes_for_missing: frozenset[float]) -> float | None:
    if value is None:
        return None
    if type(value) not in (int, float):
        value = Number().run_validation(value)
    if value in codes_for_missing or (instrument.is_gauge and value < 0 and value in DOUBTFUL_CODES):
        return None
    if value in TRACE_CODES and instrument.is_gauge:
        return 0
    READING[instrument.kind].validate(value)
    return value
