"""Slopes that inspectors register, and an engineer's decision on each."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.api.fields import photo_ids, username
from inspections.api.filtersets import NewSlopeFilter
from inspections.api.serializers import AttachmentSerializer, FieldRecordSerializer, ReturnSerializer
from inspections.api.views import PostOnceViewSet, posted_once
from inspections.models import NewSlope
from inspections.models.new_slopes import PROVISIONAL_CODE
from inspections.services import new_slopes
from inspections.services.submissions import submit_new_slope
from slopeasset.accounts.access import user_of
from slopeasset.common.api.serializers import ModelSerializer, ScopedField, Serializer, validated
from slopes import quantities
from slopes.api.fields import ChainageField
from slopes.models import Route, Slope


class ObservedSlopeSerializer(FieldRecordSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    code = serializers.CharField(
        validators=[PROVISIONAL_CODE],
        help_text="Made by the client: `NEW-` and 6 to 20 random capitals or digits. Records may always name it.",
    )
    route = ScopedField(Route, "name", required=False, allow_null=True)
    chainage_start = ChainageField(quantities.CHAINAGE_START)
    description = serializers.CharField(max_length=10_000, allow_blank=True, required=False)

    class Meta:
        model = Slope
        fields = ("id", "code", *new_slopes.OBSERVED, "description")


class NewSlopeSerializer(ModelSerializer):
    slope = serializers.CharField(source="slope.code", read_only=True, help_text="Its code in the register now.")
    status = serializers.ChoiceField(NewSlope.Status.choices, read_only=True)
    same_as = serializers.CharField(source="same_as.code", read_only=True, allow_null=True)
    photos = photo_ids()
    reported_by = username()
    reviewed_by = username()

    class Meta:
        model = NewSlope
        fields = (
            *("id", "code", "slope", "description", "photos", "recorded_at", "reported_by"),
            *("status", "same_as", "reviewed_by", "reviewed_at", "review_note"),
        )


class ConfirmationSerializer(Serializer):
    code = serializers.CharField(max_length=100, help_text="The code that it is to have in the register.")


@posted_once(NewSlopeSerializer, request=ObservedSlopeSerializer)
class NewSlopeViewSet(PostOnceViewSet):
    """Slopes registered from the field. Each is scored at once, and is unconfirmed until an engineer decides."""

    queryset = (
        NewSlope.objects.select_related("slope", "same_as", "reported_by", "reviewed_by")
        .prefetch_related("photos")
        .order_by("-recorded_at")
    )
    serializer_class = NewSlopeSerializer
    filterset_class = NewSlopeFilter

    def create(self, request: Request) -> Response:
        return self.reply(submit_new_slope(validated(ObservedSlopeSerializer, request), user_of(request)))

    @extend_schema(request=ConfirmationSerializer)
    @action(methods=["post"], detail=True)
    def confirm(self, request: Request, pk: str) -> Response:
        new = self.get_object()
        new_slopes.confirm(new, user_of(request), **validated(ConfirmationSerializer, request))
        return Response(self.get_serializer(new).data)

    @extend_schema(request=AttachmentSerializer)
    @action(methods=["post"], detail=True)
    def merge(self, request: Request, pk: str) -> Response:
        """Say that it is already registered as `slope`, which takes over its records."""
        new = self.get_object()
        new_slopes.merge(new, user_of(request), **validated(AttachmentSerializer, request))
        return Response(self.get_serializer(new).data)

    @extend_schema(request=ReturnSerializer)
    @action(methods=["post"], detail=True)
    def reject(self, request: Request, pk: str) -> Response:
        """Retire it. A record that arrives for it later makes it unconfirmed again."""
        new = self.get_object()
        new_slopes.reject(new, user_of(request), **validated(ReturnSerializer, request))
        return Response(self.get_serializer(new).data)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def reopen(self, request: Request, pk: str) -> Response:
        """Undo the decision."""
        new = self.get_object()
        new_slopes.reopen(new, user_of(request))
        return Response(self.get_serializer(new).data)
