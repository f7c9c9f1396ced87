"""The withdraw and reinstate actions, for every kind of evidence."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import ENGINEERS, user_of
from slopeasset.common.api.serializers import ModelSerializer, Serializer, validated
from slopeasset.common.api.views import ReadViewSet
from slopes.services import withdrawal

WITHDRAWAL_FIELDS = ("withdrawn_at", "withdrawn_by", "withdrawal_reason")


class WithdrawableSerializer(ModelSerializer):
    withdrawn_by: serializers.Field = serializers.SlugRelatedField("username", read_only=True, allow_null=True)


class WithdrawalSerializer(Serializer):
    reason = serializers.CharField(max_length=10_000)


class WithdrawableViewSet(ReadViewSet):
    roles = {"withdraw": ENGINEERS, "reinstate": ENGINEERS}

    @extend_schema(request=WithdrawalSerializer)
    @action(methods=["post"], detail=True)
    def withdraw(self, request: Request, **lookup: str) -> Response:
        """Withdraw a wrong record, and any revisions of it. It is kept, and counts for nothing."""
        record = self.get_object()
        withdrawal.withdraw(record, user_of(request), **validated(WithdrawalSerializer, request))
        return Response(self.get_serializer(record).data)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def reinstate(self, request: Request, **lookup: str) -> Response:
        """Undo a withdrawal."""
        record = self.get_object()
        withdrawal.reinstate(record, user_of(request))
        return Response(self.get_serializer(record).data)
