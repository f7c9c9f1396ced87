from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import CreateModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, ValidationError, as_serializer_error

from slopeasset.accounts.access import user_of
from slopeasset.common.api.errors import Conflict
from slopeasset.common.api.serializers import validated_rows
from slopeasset.common.api.views import ANY_CODE, ScopedViewSet, WriteViewSet
from slopes.api.custom_fields import SchemaWithFieldFilters
from slopes.api.filtersets import AssessmentFilter, SlopeFilter, StretchFilter
from slopes.api.serializers import (
    AssessmentSerializer,
    DistrictSerializer,
    RouteSerializer,
    SlopeRowSerializer,
    SlopeSerializer,
    StretchSerializer,
    WrittenSerializer,
)
from slopes.api.withdrawal import WithdrawableViewSet
from slopes.field_forms import FieldFilterForm
from slopes.models import Assessment, CustomField, District, Route, Slope, Stretch
from slopes.services.register import RowsRefused, save_slopes_by_code
from slopes.services.search import through_index
from slopes.signals import assessment_recorded


@contextmanager
def conflict_if_code_taken() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        raise Conflict(_("Somebody has just stored a slope with this code. Nothing was changed.")) from error


class DistrictViewSet(WriteViewSet):
    """The districts that you work in, and those that lie in them. Changing `parent` moves one."""

    queryset = District.objects.select_related("parent")
    serializer_class = DistrictSerializer
    filterset_fields = ["name", "path"]


class RouteViewSet(WriteViewSet):
    """Roads, railways and waterways."""

    queryset = Route.objects.all()
    serializer_class = RouteSerializer
    filterset_fields = ["name"]


class StretchViewSet(WriteViewSet):
    """Lengths of a route, with their traffic. Writing one re-scores the slopes beside it, which must all be yours."""

    queryset = Stretch.objects.select_related("route").order_by("pk")
    serializer_class = StretchSerializer
    filterset_class = StretchFilter


class SlopeViewSet(WriteViewSet):
    """The register. Writing to a slope re-scores it."""

    queryset = Slope.objects.select_related("district", "route").order_by("code")
    serializer_class = SlopeSerializer
    filterset_class = SlopeFilter
    lookup_field, lookup_value_regex = "code", ANY_CODE
    schema = SchemaWithFieldFilters()

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        if self.action == "list":
            by_fields = FieldFilterForm(self.request.query_params, CustomField.in_use())
            if not by_fields.is_valid():
                raise ValidationError(by_fields.errors)
            self.other_parameters = tuple(by_fields.fields)
            queryset = through_index(queryset, by_fields.conditions())
        if self.action == "list" and not self.request.query_params.get("retired"):
            queryset = queryset.filter(retired=False)
        return super().filter_queryset(queryset)

    def perform_create(self, serializer: BaseSerializer[Slope]) -> None:
        with conflict_if_code_taken():
            serializer.save()

    perform_update = perform_create


class BulkSlopeViewSet(ScopedViewSet):
    """Add or change up to 1,000 slopes by code: all of them, or none. A field that is left out keeps its value."""

    queryset = Slope.objects.all()

    @extend_schema(request=SlopeRowSerializer(many=True), responses={200: WrittenSerializer})
    def create(self, request: Request) -> Response:
        try:
            with conflict_if_code_taken():
                return Response(save_slopes_by_code(validated_rows(SlopeRowSerializer, request), user_of(request)))
        except RowsRefused as refused:
            errors = {str(index): as_serializer_error(error) for index, error in refused.by_index.items()}
            raise ValidationError(errors) from refused


class AssessmentViewSet(CreateModelMixin, WithdrawableViewSet):
    """Engineers' findings. One is never edited: a later one supersedes it, and a wrong one is withdrawn."""

    queryset = Assessment.objects.select_related("slope", "withdrawn_by").order_by("-pk")
    serializer_class = AssessmentSerializer
    filterset_class = AssessmentFilter

    def perform_create(self, serializer: BaseSerializer[Assessment]) -> None:
        assessment_recorded.send(Assessment, assessment=serializer.save(), engineer=user_of(self.request))
