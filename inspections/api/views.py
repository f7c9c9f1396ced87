import hashlib
from collections.abc import Callable
from pathlib import PurePath

from django.db.models import Prefetch, QuerySet
from django.db.models.fields.files import FieldFile
from django.http import FileResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.api.filtersets import FailureFilter, IncidentFilter, InspectionFilter, PhotoFilter
from inspections.api.serializers import (
    ApprovalSerializer,
    AttachmentSerializer,
    FailureSerializer,
    InspectionSerializer,
    PhotoSerializer,
    ResolutionSerializer,
    ReturnSerializer,
    SeveritySerializer,
    UrgentReportSerializer,
)
from inspections.models import Inspection, Photo, UrgentReport
from inspections.services import review
from inspections.services.images import CONTENT_TYPES
from inspections.services.submissions import IdTaken, Received, attach_photo, report_incident, submit_inspections
from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF, user_of
from slopeasset.common.api.errors import ChangedMeanwhile, Conflict
from slopeasset.common.api.files import AnyAccept
from slopeasset.common.api.serializers import validated, validated_rows
from slopeasset.common.api.views import ReadViewSet
from slopes.api.withdrawal import WithdrawableViewSet
from slopes.models import Failure
from slopes.services.failures import attach, correct_severity

MAX_EXIF_BYTES = 2**16  # all that a JPEG segment can hold


class PostOnceViewSet(ReadViewSet):
    # For resources that take the client's own id, so that posting twice stores once.
    def reply(self, received: Received) -> Response:
        code = status.HTTP_201_CREATED if received.is_new else status.HTTP_200_OK
        return Response(self.get_serializer(received.record).data, code)

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(Conflict(str(exc)) if isinstance(exc, IdTaken) else exc)


def posted_once(
    stored: type[serializers.Serializer], request: type[serializers.Serializer] | None = None
) -> Callable[[type], type]:
    """Describes a viewset's POST in the schema."""
    responses = {
        201: OpenApiResponse(stored, "Stored."),
        200: OpenApiResponse(stored, "This id was posted before with the same content. Other content gives 409."),
    }
    return extend_schema_view(create=extend_schema(request=request or stored, responses=responses))


def _with_relations(rows: QuerySet) -> QuerySet:
    people = ("reported_by", "resolved_by", "withdrawn_by")
    return rows.select_related("slope", *people).prefetch_related("photos").order_by("-date")


class IncidentViewSet(PostOnceViewSet, WithdrawableViewSet):
    """Bad news. It flags the slope and tells its managers on arrival, and stands until an engineer resolves it."""

    serializer_class: type[UrgentReportSerializer]
    filterset_class = IncidentFilter

    def create(self, request: Request) -> Response:
        post = validated(self.serializer_class, request)
        return self.reply(report_incident(self.get_queryset().model, post, user_of(request)))

    @extend_schema(request=ResolutionSerializer)
    @action(methods=["post"], detail=True)
    def resolve(self, request: Request, pk: str) -> Response:
        incident = self.get_object()
        incident.resolve(user_of(request), **validated(ResolutionSerializer, request))
        return Response(self.get_serializer(incident).data)


@posted_once(UrgentReportSerializer)
class UrgentReportViewSet(IncidentViewSet):
    queryset = _with_relations(UrgentReport.objects.all())
    serializer_class = UrgentReportSerializer


@posted_once(FailureSerializer)
class FailureViewSet(IncidentViewSet):
    queryset = _with_relations(Failure.objects.select_related("route", "district"))
    serializer_class = FailureSerializer
    filterset_class = FailureFilter
    roles = IncidentViewSet.roles | {"severity": OFFICE_STAFF, "attach": OFFICE_STAFF}

    @extend_schema(request=SeveritySerializer)
    @action(methods=["post"], detail=True)
    def severity(self, request: Request, pk: str) -> Response:
        """Add or correct its size and harm. Only an engineer may make an unresolved failure minor."""
        failure = self.get_object()
        correct_severity(failure, validated(SeveritySerializer, request), user_of(request))
        return Response(self.get_serializer(failure).data)

    @extend_schema(request=AttachmentSerializer)
    @action(methods=["post"], detail=True)
    def attach(self, request: Request, pk: str) -> Response:
        """Give it to a slope. Only an engineer may move it from another."""
        attach({self.get_object().pk: validated(AttachmentSerializer, request)["slope"].pk}, user_of(request))
        return Response(self.get_serializer(self.get_object()).data)


def _review_tag(last_change: int) -> str:
    return hashlib.sha256(str(last_change).encode()).hexdigest()[:32]


def _change_seen(request: Request, inspection: Inspection) -> int | None:
    """The visit's last change, if `If-Match` says that the client has seen it. The review checks again under a lock."""
    if (expected := request.headers.get("If-Match", "*")) == "*":
        return None
    last_change = review.last_change(inspection.versions())
    if _review_tag(last_change) not in expected:
        raise ChangedMeanwhile
    return last_change


@posted_once(InspectionSerializer)
class InspectionViewSet(PostOnceViewSet, WithdrawableViewSet):
    """Inspections, last received first. One is never edited: post another that `revises` it."""

    queryset = (
        Inspection.objects.select_related("slope", "inspector", "reviewed_by", "withdrawn_by", "revises")
        .prefetch_related(Prefetch("photos", Photo.objects.only("inspection")))
        .order_by("-pk")
    )
    serializer_class = InspectionSerializer
    filterset_class = InspectionFilter
    lookup_field, lookup_url_kwarg = "uuid", "id"
    roles = WithdrawableViewSet.roles | {"approve": ENGINEERS, "send_back": ENGINEERS}

    def retrieve(self, request: Request, *args: str, **kwargs: str) -> Response:
        inspection = self.get_object()
        # The last change is read before what is shown, so that one which comes between cannot pass for seen.
        tag = _review_tag(review.last_change(inspection.versions()))
        return Response(self.get_serializer(self.get_object()).data, headers={"ETag": f'"{tag}"'})

    def create(self, request: Request) -> Response:
        [received] = submit_inspections([validated(InspectionSerializer, request)], user_of(request))
        return self.reply(received)

    @extend_schema(
        request=InspectionSerializer(many=True), responses=dict.fromkeys((200, 201), InspectionSerializer(many=True))
    )
    @action(methods=["post"], detail=False, pagination_class=None, filter_backends=())
    def bulk(self, request: Request) -> Response:
        """Store up to 1,000 inspections, all or none. The answer is 200 if every one was stored before."""
        received = submit_inspections(validated_rows(InspectionSerializer, request), user_of(request))
        # Not narrowed to their districts: these are their own posts, and a slope may have moved.
        stored = self.queryset.in_bulk([one.record.pk for one in received])
        body = self.get_serializer([stored[one.record.pk] for one in received], many=True).data
        return Response(body, status.HTTP_201_CREATED if any(one.is_new for one in received) else status.HTTP_200_OK)

    @extend_schema(request=ApprovalSerializer)
    @action(methods=["post"], detail=True)
    def approve(self, request: Request, id: str) -> Response:
        """Approve, with a confirmed grade if one is given. An approved revision supersedes the earlier versions."""
        inspection = self.get_object()
        given = validated(ApprovalSerializer, request)
        review.approve(inspection, user_of(request), seen=_change_seen(request, inspection), **given)
        return Response(self.get_serializer(inspection).data)

    @extend_schema(request=ReturnSerializer)
    @action(methods=["post"], detail=True, url_path="return", url_name="return")
    def send_back(self, request: Request, id: str) -> Response:
        """Return it to its inspector. Its bad news stands until a revision is approved."""
        inspection = self.get_object()
        given = validated(ReturnSerializer, request)
        review.send_back(inspection, user_of(request), seen=_change_seen(request, inspection), **given)
        return Response(self.get_serializer(inspection).data)


@posted_once(PhotoSerializer)
class PhotoViewSet(PostOnceViewSet):
    """Photos of what is sent from the field. The camera's own time and place stand over those posted."""

    queryset = Photo.objects.select_related(
        "slope", "inspection", "urgent_report", "failure", "new_slope", "sent_by"
    ).order_by("-received_at")
    serializer_class = PhotoSerializer
    filterset_class = PhotoFilter
    parser_classes = [parsers.MultiPartParser]

    def create(self, request: Request) -> Response:
        post = validated(PhotoSerializer, request)
        file, exif = post.pop("file"), post.pop("exif", None)
        return self.reply(attach_photo(post, file, user_of(request), exif.read(MAX_EXIF_BYTES) if exif else b""))

    @extend_schema(responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> FileResponse:
        return photo_response(self.get_object().file)


def photo_response(stored: FieldFile) -> FileResponse:
    try:
        content = stored.open("rb")
    except FileNotFoundError as error:
        raise NotFound(_("This photo's file is missing from the data folder. Restore it from a backup.")) from error
    kind = CONTENT_TYPES[PurePath(str(stored.name)).suffix[1:]]
    # Not kept by the browser, where the next user of a shared computer could find it.
    return FileResponse(content, content_type=kind, headers={"Cache-Control": "private, no-store"})
