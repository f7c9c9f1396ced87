from django.http import FileResponse
from django.utils.translation import gettext as _
from django_filters.rest_framework import NumberFilter
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import user_of
from slopeasset.common.api.files import AnyAccept
from slopeasset.common.api.filtersets import SlopeRecordFilter
from slopeasset.common.api.limits import JSONParser
from slopeasset.common.api.serializers import ScopedIdField, validated
from slopeasset.common.types import Values
from slopes.api.fields import SlopeField
from slopes.api.withdrawal import WITHDRAWAL_FIELDS, WithdrawableSerializer, WithdrawableViewSet
from slopes.models import Document
from slopes.services.documents import SUBJECTS, attach

ANY_FILE = "application/octet-stream"
DOWNLOAD_HEADERS = {
    # Should a browser show the file after all, nothing in it runs, and it cannot reach the site.
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
    # Not kept by the browser, where the next user of a shared computer could find it.
    "Cache-Control": "private, no-store",
}


class DocumentSerializer(WithdrawableSerializer):
    slope = SlopeField(required=False)
    work_order = ScopedIdField(queryset=SUBJECTS["work_order"]._default_manager.all(), required=False, allow_null=True)
    replaces = ScopedIdField(
        queryset=Document.objects.all(), required=False, write_only=True, help_text="Any version of a stored document."
    )
    file = serializers.FileField(write_only=True, max_length=255)
    url = serializers.CharField(source="download_url", read_only=True)
    added_by: serializers.Field = serializers.SlugRelatedField("username", read_only=True, allow_null=True)

    class Meta:
        model = Document
        fields = [
            *("id", *SUBJECTS, "first_version", "version", "title", "kind", "file", "file_name", "size", "sha256"),
            *("url", "added_at", "added_by", *WITHDRAWAL_FIELDS),
        ]

    def validate(self, attrs: Values) -> Values:
        subjects = [subject for name in SUBJECTS if (subject := attrs.pop(name, None))]
        if len(subjects) != 1:
            raise serializers.ValidationError(_("Give exactly one of: %(names)s.") % {"names": ", ".join(SUBJECTS)})
        return attrs | {"subject": subjects[0]}


class DocumentFilter(SlopeRecordFilter):
    assessment = NumberFilter("assessment__pk")
    work_order = NumberFilter()

    class Meta:
        model = Document
        fields = ["kind"]


class DocumentViewSet(WithdrawableViewSet):
    """Reports, borehole logs and drawings, with every version of each."""

    queryset = Document.objects.select_related("slope", "added_by", "withdrawn_by").order_by("-pk")
    serializer_class = DocumentSerializer
    filterset_class = DocumentFilter
    parser_classes = [parsers.MultiPartParser, JSONParser]

    @extend_schema(responses={200: DocumentSerializer, 201: DocumentSerializer})
    def create(self, request: Request) -> Response:
        """Attach a file to one of `slope`, `assessment`, `work_order` and `replaces`. The same again answers 200."""
        document, is_new = attach(user=user_of(request), **validated(DocumentSerializer, request))
        return Response(self.get_serializer(document).data, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    @extend_schema(responses={(200, ANY_FILE): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> FileResponse:
        document = self.get_object()
        try:
            content = document.file.open("rb")
        except FileNotFoundError as error:
            message = _("This document's file is missing from the data folder. Restore it from a backup.")
            raise NotFound(message) from error
        return FileResponse(
            content, as_attachment=True, filename=document.file_name, content_type=ANY_FILE, headers=DOWNLOAD_HEADERS
        )
