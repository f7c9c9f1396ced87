from django_filters import rest_framework as filters
from rest_framework import serializers

from slopeasset.common.api.filtersets import MomentFilter, SlopeRecordFilter
from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import ReadViewSet
from slopeasset.common.models import AuditEntry


class AuditEntrySerializer(ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)
    slope = serializers.CharField(source="slope.code", read_only=True, allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ["id", "at", "user", "source", "action", "kind", "record_id", "label", "slope", "changes"]


class AuditEntryFilter(SlopeRecordFilter):
    user = filters.CharFilter("user__username")
    since = MomentFilter("at", "gte")

    class Meta:
        model = AuditEntry
        fields = ["action", "kind", "record_id"]


class AuditEntryViewSet(ReadViewSet):
    """Who changed what, newest first. `changes` holds [before, after] by field."""

    queryset = AuditEntry.objects.select_related("user", "slope").order_by("-pk")
    serializer_class = AuditEntrySerializer
    filterset_class = AuditEntryFilter
