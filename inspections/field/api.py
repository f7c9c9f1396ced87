"""Slopes as the field app keeps them for use offline."""

import re
import zlib
from functools import cached_property

from django import forms
from django.db.models import Q, QuerySet
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.api.fields import LAST_SCHEMA
from inspections.checklist import shown_in_api
from inspections.models import Inspection
from inspections.services.history import Seen, last_seen
from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import ScopedViewSet
from slopeasset.common.bulk import among
from slopes.api.filtersets import SlopeFilter
from slopes.choices import Side
from slopes.models import CustomField, Route, Slope

MAX_CODES = 200
NOT_INSIDE_A_NUMBER = r"(?!(?<=\d)\d)"


class SlopeVersionSerializer(ModelSerializer):
    version = serializers.SerializerMethodField(
        help_text="Changes whenever the slope, one of its records or a custom field does."
    )

    class Meta:
        model = Slope
        fields: tuple[str, ...] = ("code", "version")

    @cached_property
    def fields_in_use(self) -> list[CustomField]:
        return CustomField.in_use()

    @cached_property
    def version_of_fields(self) -> str:
        described = [(field.title, field.type, field.choices, field.header) for field in self.fields_in_use]
        return f"-{zlib.crc32(repr(described).encode()):x}" if described else ""

    def get_version(self, slope: Slope) -> str:
        return f"{slope.revision}{self.version_of_fields}"


class ShownValueSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    text = serializers.CharField()


class FieldSlopeSerializer(SlopeVersionSerializer):
    route = serializers.CharField(source="route.name", allow_null=True, read_only=True)
    place = serializers.CharField(read_only=True)
    unconfirmed = serializers.SerializerMethodField(
        help_text="An inspector registered it, and no engineer has decided."
    )
    last = serializers.SerializerMethodField()
    custom_fields = serializers.SerializerMethodField(help_text="Those that have a value, in words.")

    class Meta:
        model = Slope
        fields = (
            *("code", "name", "place", "route", "chainage_start", "chainage_end", "side", "longitude", "latitude"),
            *("drains", "surface", "wall", "anchors", "slope_type", "material"),
            *("free_swell", "height", "slope_angle", "last", "version"),
            *("custom_fields", "unconfirmed"),
        )

    def get_unconfirmed(self, slope: Slope) -> bool:
        return hasattr(slope, "new_slope") and slope.new_slope.is_unconfirmed

    @extend_schema_field(ShownValueSerializer(many=True))
    def get_custom_fields(self, slope: Slope) -> list[dict[str, str]]:
        texts = ((field, field.in_words(slope)) for field in self.fields_in_use)
        return [{"name": field.name, "title": field.title, "text": text} for field, text in texts if text]

    @extend_schema_field(LAST_SCHEMA)
    def get_last(self, slope: Slope) -> dict[str, Seen]:
        last: dict[str, Seen] = self.context["last"][slope.pk]
        return {code: {"value": shown_in_api(seen["value"]), "date": seen["date"]} for code, seen in last.items()}


class FieldSlopeFilter(SlopeFilter):
    """Forgives what an inspector leaves out, by the same rules as search.js applies to the phone's own copy."""

    route = filters.CharFilter(method="by_route", max_length=100, help_text="Part of its name. G72 is not G7201.")
    side = filters.ChoiceFilter(
        method="by_side", choices=Side.choices, help_text="Slopes on both sides, or with none given, are kept too."
    )
    retired = None
    code = None  # the view takes several

    class Meta:
        model = Slope
        form = forms.Form  # a chainage needs no route here
        fields = ()

    def by_words(self, slopes: QuerySet[Slope], name: str, words: str) -> QuerySet[Slope]:
        # So that N-1 is on the first page, ahead of N-10 to N-199.
        return super().by_words(slopes, name, words).order_by("code")

    def mentions(self, word: str) -> Q:
        return Q(code__icontains=word) | Q(name__icontains=word)

    def by_route(self, slopes: QuerySet[Slope], name: str, typed: str) -> QuerySet[Slope]:
        wanted = re.compile(NOT_INSIDE_A_NUMBER + re.escape(typed) + NOT_INSIDE_A_NUMBER, re.IGNORECASE)
        routes = Route.objects.filter(name__icontains=typed)
        return slopes.filter(route__in=among(route.pk for route in routes if wanted.search(route.name)))

    def by_side(self, slopes: QuerySet[Slope], name: str, side: str) -> QuerySet[Slope]:
        return slopes.filter(side__in=(side, Side.BOTH, ""))


@method_decorator([gzip_page, conditional_page], name="dispatch")  # it goes over mobile data
class FieldSlopeViewSet(ScopedViewSet):
    queryset = Slope.objects.filter(retired=False).order_by("pk")
    serializer_class = FieldSlopeSerializer
    filterset_class = FieldSlopeFilter
    other_parameters = ("code",)

    @extend_schema(parameters=[OpenApiParameter("code", str, many=True, description="Only these slopes.")])
    def list(self, request: Request) -> Response:
        """Slopes as the field app keeps them for use offline."""
        slopes = self.filter_queryset(self.get_queryset()).select_related("route", "new_slope")
        wanted = serializers.ListField(child=serializers.CharField(), max_length=MAX_CODES)
        if codes := wanted.run_validation(request.query_params.getlist("code")):
            slopes = slopes.filter(code__in=codes)
        page = self.paginate_queryset(slopes) or []
        last = last_seen(Inspection.objects.filter(slope__in=among(slope.pk for slope in page)))
        return self.get_paginated_response(FieldSlopeSerializer(page, many=True, context={"last": last}).data)

    @extend_schema(responses=SlopeVersionSerializer(many=True))
    @action(detail=False, filter_backends=())
    def versions(self, request: Request) -> Response:
        """Each slope's version alone, so that a phone can tell which of its copies to fetch again."""
        page = self.paginate_queryset(self.get_queryset().only("code", "revision"))
        return self.get_paginated_response(SlopeVersionSerializer(page, many=True).data)
