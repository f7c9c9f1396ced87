from pathlib import PurePath
from typing import Any

import django_filters
from django.http import FileResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import negotiation, parsers, serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from inspections.api.posting import PostOnceViewSet, posted_once, require_whole_position
from inspections.api.serializers import RecordField, username
from inspections.images import CONTENT_TYPES
from inspections.indicators import CODES
from inspections.models import Inspection, Photo, UrgentReport
from inspections.receiving import attach_photo
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Moment, validated
from slopes.models import Failure

MAX_EXIF_BYTES = 2**16  # all that a JPEG segment can hold


class PhotoSerializer(ModelSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    slope = serializers.CharField(source="slope.code", read_only=True)
    inspection = RecordField(Inspection, "uuid")
    urgent_report = RecordField(UrgentReport)
    failure = RecordField(Failure)
    file = serializers.FileField(write_only=True, help_text="JPEG, PNG or WebP.")
    exif = serializers.FileField(
        write_only=True, required=False, help_text="The original's EXIF block, if the file is a copy without it."
    )
    taken_at = Moment(required=False, allow_null=True)
    url = serializers.HyperlinkedIdentityField("api:photo-file")
    sent_by = username()

    class Meta:
        model = Photo
        fields = (
            *("id", "slope", "inspection", "urgent_report", "failure", "indicator", "file", "exif", "url"),
            *("taken_at", "longitude", "latitude", "received_at", "sent_by"),
        )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require_whole_position(attrs)
        return attrs


class PhotoFilter(SlopeRecordFilter):
    inspection = django_filters.UUIDFilter("inspection__uuid")
    urgent_report = django_filters.UUIDFilter()
    failure = django_filters.UUIDFilter()
    indicator = django_filters.ChoiceFilter(choices=[(code, code) for code in CODES])


class AnyAccept(negotiation.DefaultContentNegotiation):
    """A client that asks for an image must not be refused for not taking JSON."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


@posted_once(PhotoSerializer)
class PhotoViewSet(PostOnceViewSet):
    """Photos of inspections, urgent reports and failures. The camera's own time and place stand over those posted."""

    queryset = Photo.objects.select_related("slope", "inspection", "urgent_report", "failure", "sent_by").order_by(
        "-received_at"
    )
    serializer_class = PhotoSerializer
    filterset_class = PhotoFilter
    parser_classes = [parsers.MultiPartParser]

    def create(self, request: Any) -> Response:
        post = validated(PhotoSerializer, request)
        file, exif = post.pop("file"), post.pop("exif", None)
        return self.reply(attach_photo(post, file, request.user, exif.read(MAX_EXIF_BYTES) if exif else b""))

    @extend_schema(responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Any, pk: str) -> FileResponse:
        stored = self.get_object().file
        try:
            content = stored.open("rb")
        except FileNotFoundError as error:
            raise NotFound(_("This photo's file is missing from the data folder. Restore it from a backup.")) from error
        kind = CONTENT_TYPES[PurePath(stored.name).suffix[1:]]
        # Not kept by the browser, where the next user of a shared computer could find it.
        return FileResponse(content, content_type=kind, headers={"Cache-Control": "private, no-store"})


router.register("photos", PhotoViewSet)
