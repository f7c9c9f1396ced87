"""Importing a file over the API: upload it, and either store it at once or look at its report and confirm."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import user_of
from slopeasset.common.api.errors import Conflict, TooLarge
from slopeasset.common.api.serializers import validated
from slopeasset.common.api.views import ReadViewSet
from slopeasset.tabular import limits, undo, uploads
from slopeasset.tabular.api.serializers import (
    ImportOptionsSerializer,
    ImportSerializer,
    ImportSummarySerializer,
    ImportUploadSerializer,
    UndoReportSerializer,
)
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.table import all_tables


class ImportViewSet(ReadViewSet):
    """Your own imports. A large file is answered with 202: ask again until its state is no longer `working`."""

    queryset = Import.objects.select_related("job").defer(*Import.LARGE_FIELDS).order_by("-pk")

    def get_serializer_class(self) -> type[serializers.BaseSerializer[Import]]:
        return ImportSummarySerializer if self.action == "list" else ImportSerializer

    def get_parsers(self) -> list[parsers.BaseParser]:
        return [parsers.MultiPartParser(), *super().get_parsers()]

    @extend_schema(
        request={"multipart/form-data": ImportUploadSerializer}, responses=dict.fromkeys((201, 202), ImportSerializer)
    )
    def create(self, request: Request) -> Response:
        """Upload a file and import it: every row or none. With errors, the answer is 400 and holds the report."""
        if int(request.META.get("CONTENT_LENGTH") or 0) > limits.MAX_FILE_BYTES + limits.MEGABYTE:
            most = {"limit": limits.MAX_FILE_BYTES // limits.MEGABYTE}
            raise TooLarge(_("The file is larger than the limit of %(limit)s MB. Split it.") % most)
        given = validated(ImportUploadSerializer, request)
        record = uploads.receive(user_of(request), all_tables()[given.pop("table")], given.pop("file"))
        return self._start(record, Options(), given, status.HTTP_201_CREATED)

    @extend_schema(request=ImportOptionsSerializer, responses=dict.fromkeys((200, 202), ImportSerializer))
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Import a file that was only checked, or had errors. Options given here replace the earlier ones."""
        record = self.get_object()
        if record.user != request.user:
            raise PermissionDenied
        if not record.is_open:
            raise Conflict(str(record.why_closed))
        given = validated(ImportOptionsSerializer, request)
        return self._start(record, Options(**record.options), given, status.HTTP_200_OK)

    @extend_schema(responses=UndoReportSerializer)
    @action(detail=True, url_path="undo")
    def undo_preview(self, request: Request, pk: str) -> Response:
        """What undoing this import would do. Nothing is changed."""
        return Response(UndoReportSerializer(undo.preview(self._undoable(), user_of(request))).data)

    @extend_schema(request=None, responses=dict.fromkeys((200, 202), ImportSerializer))
    @undo_preview.mapping.post
    def undo(self, request: Request, pk: str) -> Response:
        """Undo the import. `undo_report` says what was done. One that is already undone is answered with 409."""
        record = self._undoable()
        undo.start(record, user_of(request))
        return Response(ImportSerializer(record).data, 202 if record.state == Import.State.WORKING else 200)

    def _undoable(self) -> Import:
        record = self.get_object()
        if reason := undo.obstacle(record):
            raise Conflict(reason)
        return record

    def _start(self, record: Import, earlier: Options, given: dict[str, Any], success: int) -> Response:
        store = not given.pop("dry_run")
        uploads.start(record, replace(earlier, **given), store=store)
        body = ImportSerializer(record).data
        if record.state == Import.State.WORKING:
            return Response(body, status.HTTP_202_ACCEPTED)
        if store and not record.stored_at:
            return Response({"detail": _("Nothing was stored. The report lists the errors.")} | body, 400)
        return Response(body, success)
