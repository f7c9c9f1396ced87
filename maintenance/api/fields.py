from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_filters import NumberFilter
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from maintenance import choosing
from maintenance.models.measures import MOST_MONEY
from slopeasset.access import FIELD_STAFF, visible
from slopeasset.models import User
from slopeasset.rest.serializers import ScopedField, Serializer
from slopes.models import Slope

MOST_CODES = 10_000


class PersonField(ScopedField):
    """A colleague, by username."""

    def __init__(self, **options: Any) -> None:
        super().__init__(User, "username", **options)

    def get_queryset(self) -> QuerySet[Any]:
        return choosing.colleagues(self.context["request"].user, FIELD_STAFF)


@extend_schema_field(int)
class IdFilter(NumberFilter):
    field_class = forms.IntegerField


def money_field(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(16, 2, min_value=0, max_value=MOST_MONEY, **options)


class SlopesRequest(Serializer):
    slopes = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=MOST_CODES)

    def validate_slopes(self, codes: list[str]) -> QuerySet[Slope]:
        slopes = visible(Slope.objects.filter(code__in=codes), self.context["request"].user)
        if unknown := set(codes) - set(slopes.values_list("code", flat=True)):
            raise serializers.ValidationError(
                _("There is no slope “%(code)s” in your districts.") % {"code": min(unknown)[:100]}
            )
        return slopes


class Counted(Serializer):
    count = serializers.IntegerField()
