from rest_framework import serializers

from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import ReadViewSet
from slopeasset.common.models import Job


class JobSerializer(ModelSerializer):
    title = serializers.CharField(source="__str__")

    class Meta:
        model = Job
        fields = ["id", "title", "status", "percent", "result_url", "error", "created_at", "finished_at"]


class JobViewSet(ReadViewSet):
    """Slow work that you started, newest first."""

    queryset = Job.objects.order_by("-pk")
    serializer_class = JobSerializer
    filterset_fields = ["status"]
