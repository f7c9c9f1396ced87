"""Importing a file over the API: upload it, and either store it at once or look at its report and confirm."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response

from slopeasset.models.imports import Import
from slopeasset.rest.errors import Conflict, TooLarge
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import Number, Serializer, validated
from slopeasset.rest.views import ReadViewSet
from slopeasset.tables import forms, limits, uploads
from slopeasset.tables.options import MAX_DISTANCE, Options
from slopeasset.tables.table import all_tables


class TextMap(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        texts = serializers.DictField(child=serializers.CharField(allow_blank=True, max_length=200))
        mapping = texts.run_validation(super().to_internal_value(data))
        for name in mapping:
            serializers.CharField(max_length=200).run_validation(name)
        return mapping


class ImportOptionsSerializer(Serializer):
    dry_run = serializers.BooleanField(default=False, help_text="Check and count, and store nothing.")
    skip_bad = serializers.BooleanField(default=False, help_text="Store the good rows though others have errors.")
    mapping = TextMap(required=False, help_text='Header to column, as {"坡高": "height", "H": "height:ft"}.')
    fill = TextMap(required=False, help_text='Values for rows that have none, as {"district": "North"}.')
    crs = serializers.CharField(required=False, max_length=100, help_text="Such as EPSG:4546, or GCJ-02.")
    sheet = serializers.CharField(required=False, max_length=200)
    encoding = serializers.CharField(required=False, max_length=100)
    separator = serializers.ChoiceField(list(forms.SEPARATORS), required=False)
    header_row = serializers.IntegerField(required=False, min_value=1, max_value=limits.MAX_ROWS)
    date_order = serializers.ChoiceField(list(forms.DATE_ORDERS), required=False)
    decimal = serializers.ChoiceField(list(forms.DECIMAL_MARKS), required=False)
    percent = serializers.ChoiceField(list(forms.PERCENTAGES), required=False)
    within = Number(required=False, min_value=0, max_value=MAX_DISTANCE, help_text="Metres to the nearest slope.")


class ImportUploadSerializer(ImportOptionsSerializer):
    table = serializers.ChoiceField(list(all_tables()))
    file = serializers.FileField(max_length=255)


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(Import.State.choices, read_only=True)
    percent = serializers.IntegerField(source="job.percent", read_only=True, allow_null=True)
    failure = serializers.CharField(source="job.error", read_only=True, allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "table", "file_name", "state", "percent", "failure", "error_count", "uploaded_at", "stored_at"]


class ImportSerializer(ImportSummarySerializer):
    class Meta:
        model = Import
        fields = [*ImportSummarySerializer.Meta.fields, "options", "report"]


class ImportViewSet(ReadViewSet):
    """Your own imports. A large file is answered with 202: ask again until its state is no longer `working`."""

    queryset = Import.objects.select_related("job").defer("report", "options").order_by("-pk")

    def get_serializer_class(self) -> type[serializers.BaseSerializer[Any]]:
        return ImportSummarySerializer if self.action == "list" else ImportSerializer

    def get_parsers(self) -> list[Any]:
        return [parsers.MultiPartParser(), *super().get_parsers()]

    @extend_schema(
        request={"multipart/form-data": ImportUploadSerializer}, responses=dict.fromkeys((201, 202), ImportSerializer)
    )
    def create(self, request: Any) -> Response:
        """Upload a file and import it: every row or none. With errors, the answer is 400 and holds the report."""
        if int(request.META.get("CONTENT_LENGTH") or 0) > limits.MAX_FILE_BYTES + limits.MEGABYTE:
            most = {"limit": limits.MAX_FILE_BYTES // limits.MEGABYTE}
            raise TooLarge(_("The file is larger than the limit of %(limit)s MB. Split it.") % most)
        given = validated(ImportUploadSerializer, request)
        record = uploads.receive(request.user, all_tables()[given.pop("table")], given.pop("file"))
        return self._start(record, Options(), given, status.HTTP_201_CREATED)

    @extend_schema(request=ImportOptionsSerializer, responses=dict.fromkeys((200, 202), ImportSerializer))
    @action(detail=True, methods=["post"])
    def confirm(self, request: Any, pk: str) -> Response:
        """Import a file that was only checked, or had errors. Options given here replace the earlier ones."""
        record = self.get_object()
        if record.user != request.user:
            raise PermissionDenied
        if record.state in (Import.State.WORKING, Import.State.STORED):
            raise Conflict(_("This import is already under way, or done."))
        given = validated(ImportOptionsSerializer, request)
        return self._start(record, Options(**record.options), given, status.HTTP_200_OK)

    def _start(self, record: Import, earlier: Options, given: dict[str, Any], success: int) -> Response:
        store = not given.pop("dry_run")
        uploads.start(record, replace(earlier, **given), store=store)
        body = ImportSerializer(record).data
        if record.state == Import.State.WORKING:
            return Response(body, status.HTTP_202_ACCEPTED)
        if store and not record.stored_at:
            return Response({"detail": _("Nothing was stored. The report lists the errors.")} | body, 400)
        return Response(body, success)


router.register("imports", ImportViewSet)
