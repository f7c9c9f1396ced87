"""The query of a page of features. As the standard asks, a feature with no position or no date passes that filter."""

import math
from datetime import date, datetime

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from slopeasset.common.api.serializers import Serializer

USUAL_LIMIT, MOST_FEATURES = 1000, 10_000


class PageQuery(Serializer):
    f = serializers.ChoiceField(["json", "geojson"], required=False)
    limit = serializers.IntegerField(min_value=1, default=USUAL_LIMIT)
    bbox = serializers.CharField(required=False)
    datetime = serializers.CharField(required=False)
    after = serializers.CharField(required=False)

    def validate_limit(self, limit: int) -> int:
        return min(limit, MOST_FEATURES)

    def validate_bbox(self, text: str) -> Q:
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:
            numbers = []
        if len(numbers) == 6:
            del numbers[2::3]  # the heights
        if len(numbers) != 4 or not all(map(math.isfinite, numbers)) or numbers[1] > numbers[3]:
            raise serializers.ValidationError(_("Give west, south, east and north, in degrees."))
        west, south, east, north = numbers
        crosses_date_line = west > east
        across = Q(east__gte=west) | Q(east__lte=east) if crosses_date_line else Q(east__range=(west, east))
        return across & Q(north__range=(south, north)) | Q(east=None)

    def validate_datetime(self, text: str) -> tuple[date, date]:
        start, slash, end = text.partition("/")
        try:
            first, last = _day(start, date.min), _day(end if slash else start, date.max)
        except (ValueError, OverflowError) as error:
            raise serializers.ValidationError(
                _("Give a time, or two with a slash between. Either may be “..”.")
            ) from error
        return first, last


def _day(text: str, if_open: date) -> date:
    if text in ("", ".."):
        return if_open
    moment = datetime.fromisoformat(text)
    return timezone.localdate(moment) if moment.tzinfo else moment.date()
