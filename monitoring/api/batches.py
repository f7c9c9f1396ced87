"""Checking a posted list of readings in a plain loop: a serializer's fields would cost ten times the storing."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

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

MOST_ERRORS_SHOWN = 100
FIELDS = {"instrument", "time", "value"}


def validated_batch(rows: list[Json], user: User) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The instrument ids, times and values of rows such as `ReadingSerializer` describes, without those missing."""
    named = (row.get("instrument") for row in rows if isinstance(row, dict))
    codes = {code for code in named if isinstance(code, str) and code.isprintable()}
    instruments = readings.sent_for_by(user, Instrument.objects.all()).in_bulk(codes, field_name="code")
    zone, latest = timezone.get_current_timezone(), readings.latest_time_allowed()
    codes_for_missing = {one.pk: missing.codes_of(one) for one in instruments.values()}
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
            if (value := _value(row[field], instrument, codes_for_missing[instrument.pk])) is not None:
                good.append((index, instrument.pk, time, value))
        except (ValidationError, serializers.ValidationError) as error:
            errors[index] = {field: error.messages if isinstance(error, ValidationError) else error.detail}
            if len(errors) == MOST_ERRORS_SHOWN:
                break
    table = np.array(good, dtype="i8, i8, i8, f8")
    places, ids, times, values = (table[name] for name in table.dtype.names or ())
    readings.separate_repeated_hour(ids, times, zone)
    for place in places[readings.contradictions(ids, times, values)][:MOST_ERRORS_SHOWN].tolist():
        errors[place] = {"value": [str(readings.CONTRADICTION)]}
    if errors:
        raise serializers.ValidationError({str(index): messages for index, messages in errors.items()})
    real = ~_doubted(instruments.values(), ids, times, values)
    return ids[real], times[real], values[real]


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


def _time(text: Json) -> datetime:
    try:
        if isinstance(text, str) and (when := datetime.fromisoformat(text)).year > 1000:
            return when
    except ValueError:
        pass
    raise ValidationError(_("Write the time as 2026-05-01T14:30, with or without a zone."))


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
