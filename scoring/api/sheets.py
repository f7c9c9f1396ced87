from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.models import CalculationSheet
from scoring.services.sheets import signing
from slopeasset.accounts.access import user_of
from slopeasset.common.api.jobs import JobSerializer
from slopeasset.common.api.serializers import ModelSerializer, ScopedIdField, Serializer, validated
from slopeasset.common.api.views import ReadViewSet
from slopeasset.common.models import Job
from slopes.models import Assessment


class SheetSerializer(ModelSerializer):
    slope = serializers.CharField(source="assessment.slope.code")
    prepared_by = serializers.CharField(source="prepared_by.username")
    checked_by = serializers.CharField(source="checked_by.username", allow_null=True)
    withdrawn_at = serializers.DateTimeField(source="assessment.withdrawn_at", allow_null=True)

    class Meta:
        model = CalculationSheet
        fields = [
            *("id", "assessment", "slope", "program", "checksum"),
            *("prepared_by", "prepared_at", "checked_by", "checked_at", "withdrawn_at"),
        ]


class WholeSheetSerializer(SheetSerializer):
    pages = serializers.DictField(child=serializers.CharField(), help_text="The frozen HTML, by language.")

    class Meta(SheetSerializer.Meta):
        fields = [*SheetSerializer.Meta.fields, "pages"]


class PreparingSerializer(Serializer):
    assessment = ScopedIdField(queryset=Assessment.objects.all())


class SheetViewSet(ReadViewSet):
    """Calculations frozen with assessments, newest first. Posting an assessment makes one where it can."""

    queryset = (
        CalculationSheet.objects.select_related("assessment__slope", "prepared_by", "checked_by")
        .defer("pages")
        .order_by("-pk")
    )
    filterset_fields = ["assessment__id"]

    def get_serializer_class(self) -> type[SheetSerializer]:
        return WholeSheetSerializer if self.action == "retrieve" else SheetSerializer

    @extend_schema(request=PreparingSerializer, responses={201: SheetSerializer, 202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Prepare the sheet of an assessment that has none. The slope must still be as it was assessed."""
        made = signing.prepare(validated(PreparingSerializer, request)["assessment"], user_of(request))
        if isinstance(made, Job):
            return Response(JobSerializer(made).data, status.HTTP_202_ACCEPTED)
        return Response(SheetSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def check(self, request: Request, pk: str) -> Response:
        """Sign it as checked, as an engineer who did not prepare it. That cannot be changed."""
        return Response(SheetSerializer(signing.check(self.get_object(), user_of(request))).data)
