"""The orders of one's own, reports that their work is done, and the acceptance of those."""

from itertools import zip_longest

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.translation import gettext as _
from django_filters.rest_framework import FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.api.views import MAX_EXIF_BYTES, photo_response
from inspections.services.images import CONTENT_TYPES
from maintenance.api.filtersets import IdFilter
from maintenance.api.serializers import ReasonSerializer, money_field, quantity_field
from maintenance.models import OwnOrder, WorkPhoto, WorkReport
from maintenance.services import acceptance
from slopeasset.accounts.access import ORDER_OWNERS, user_of
from slopeasset.common.api.files import AnyAccept
from slopeasset.common.api.limits import JSONParser
from slopeasset.common.api.serializers import ModelSerializer, Serializer, validated
from slopeasset.common.api.views import ReadViewSet, ScopedViewSet
from slopeasset.common.types import Json


class OwnReportSerializer(ModelSerializer):
    photo_count = serializers.IntegerField(source="photos.count")

    class Meta:
        model = WorkReport
        fields = ["id", "finished_on", "quantity", "note", "photo_count", "reported_at", "status", "reason"]


class OwnOrderSerializer(ModelSerializer):
    """All that a contractor may know of an order and its slope. It holds no price, score or note of the office."""

    slope = serializers.CharField(source="slope.code")
    name = serializers.CharField(source="slope.name")
    place = serializers.CharField(source="slope.place")
    longitude = serializers.FloatField(source="slope.longitude", allow_null=True)
    latitude = serializers.FloatField(source="slope.latitude", allow_null=True)
    title = serializers.CharField()
    unit = serializers.CharField()
    reports = serializers.SerializerMethodField()

    class Meta:
        model = OwnOrder
        fields = ["id", "slope", "name", "place", "longitude", "latitude", "title", "quantity", "unit"]
        fields += ["instructions", "deadline", "status", "finished_on", "reports"]

    @extend_schema_field(OwnReportSerializer(many=True))
    def get_reports(self, order: OwnOrder) -> Json:
        return OwnReportSerializer(order.own_reports, many=True).data


class NewReportSerializer(Serializer):
    id = serializers.UUIDField(help_text="Made by the client, so that the report can safely be sent again.")
    quantity = quantity_field()
    note = serializers.CharField(default="", allow_blank=True, max_length=2000)
    finished_on = serializers.DateField(required=False)
    photos = serializers.ListField(child=serializers.FileField(allow_empty_file=True), default=list)
    exif = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        default=list,
        help_text="For each photo in turn that is a smaller copy, the EXIF block of its original.",
    )


class OwnOrderViewSet(ReadViewSet):
    """The work orders that you own. It is all that a contractor can reach."""

    queryset = OwnOrder.objects.for_owner().order_by("pk")
    serializer_class = OwnOrderSerializer
    filterset_fields = ["status"]
    roles = {"start": ORDER_OWNERS, "report": ORDER_OWNERS}

    def get_queryset(self) -> QuerySet[OwnOrder]:
        return super().get_queryset().filter(owner=self.request.user.pk)  # an administrator could see everybody's

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def start(self, request: Request, pk: str) -> Response:
        acceptance.start_own(self.get_object(), user_of(request))
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=NewReportSerializer, responses=dict.fromkeys((200, 201), OwnReportSerializer))
    @action(["post"], detail=True, parser_classes=[parsers.MultiPartParser, JSONParser])
    def report(self, request: Request, pk: str) -> Response:
        """Report the work done, for an engineer or manager to accept. A repeat answers 200 and stores nothing."""
        order, sent = self.get_object(), validated(NewReportSerializer, request)
        files, blocks = sent.pop("photos"), [block.read(MAX_EXIF_BYTES) for block in sent.pop("exif")]
        if len(blocks) > len(files):
            raise serializers.ValidationError({"exif": [_("There are more of these than photos.")]})
        photos = [acceptance.SentPhoto(file, block or b"") for file, block in zip_longest(files, blocks)]
        report, is_new = acceptance.report_done(order, user_of(request), sent.pop("id"), photos=photos, **sent)
        return Response(OwnReportSerializer(report).data, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)


class WorkPhotoSerializer(ModelSerializer):
    file = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = WorkPhoto
        fields = ["id", "file", "taken_at", "longitude", "latitude"]


class WorkReportSerializer(ModelSerializer):
    reported_by = serializers.CharField(source="reported_by.username")
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)
    photos = WorkPhotoSerializer(many=True)

    class Meta:
        model = WorkReport
        fields = ["id", "order", "finished_on", "quantity", "note", "photos", "reported_by", "reported_at"]
        fields += ["status", "decided_by", "reason"]


class AcceptReportSerializer(Serializer):
    actual_cost = money_field(required=False, allow_null=True)
    notes = serializers.CharField(required=False, allow_blank=True, max_length=2000)


class WorkReportFilter(FilterSet):
    order = IdFilter("order__id")

    class Meta:
        model = WorkReport
        fields = ["status"]


class WorkReportViewSet(ReadViewSet):
    """Reports that work is done. Accepting one finishes its order. To undo that, reopen the order."""

    queryset = (
        WorkReport.objects.select_related("reported_by", "decided_by")
        .prefetch_related("photos")
        .order_by("-reported_at")
    )
    serializer_class = WorkReportSerializer
    filterset_class = WorkReportFilter

    @extend_schema(request=AcceptReportSerializer)
    @action(["post"], detail=True)
    def accept(self, request: Request, pk: str) -> Response:
        report = acceptance.accept(self.get_object(), user_of(request), **validated(AcceptReportSerializer, request))
        return Response(self.get_serializer(report).data)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True, url_path="return")
    def send_back(self, request: Request, pk: str) -> Response:
        report = acceptance.send_back(self.get_object(), user_of(request), **validated(ReasonSerializer, request))
        return Response(self.get_serializer(report).data)


class WorkPhotoViewSet(ScopedViewSet):
    """The photos of reports of work."""

    queryset = WorkPhoto.objects.all()
    serializer_class = WorkPhotoSerializer

    @extend_schema(responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> FileResponse:
        return photo_response(self.get_object().file)
