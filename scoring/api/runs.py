from typing import Any

from django.utils.translation import gettext as _
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.response import Response

from scoring.models import Run, RunError
from slopeasset.rest.errors import Conflict
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, SlopeField
from slopeasset.rest.views import ReadViewSet

COUNTS = ("slopes", "to_score", "scored", "changed", "failed")


class RunSerializer(ModelSerializer):
    """The counts are of the whole agency, so they are null unless you see all districts."""

    percent = serializers.IntegerField()

    class Meta:
        model = Run
        fields = ["id", "trigger", "status", "percent", "started_at", "finished_at", "error", *COUNTS]
        extra_kwargs = {name: {"allow_null": True} for name in COUNTS}

    def to_representation(self, instance: Run) -> dict[str, Any]:
        hidden = () if self.context["request"].user.sees_all_districts else COUNTS
        return super().to_representation(instance) | dict.fromkeys(hidden)


class RunViewSet(ReadViewSet):
    """Passes over every slope, newest first."""

    queryset = Run.objects.all()
    serializer_class = RunSerializer
    filterset_fields = ["trigger", "status"]

    @extend_schema(request=None, responses={202: RunSerializer})
    def create(self, request: Any) -> Response:
        """Score every slope, as the nightly run does. It is a conflict while another run is under way."""
        from scoring.tasks import start_run

        if (run := start_run(Run.Trigger.ON_DEMAND, request.user)) is None:
            raise Conflict(_("A run is already under way."))
        return Response(self.get_serializer(run).data, status.HTTP_202_ACCEPTED)


class RunErrorSerializer(ModelSerializer):
    slope = SlopeField()

    class Meta:
        model = RunError
        fields = ["id", "run", "slope", "message"]


class RunErrorFilter(SlopeRecordFilter):
    run = filters.NumberFilter("run__id", min_value=1, max_value=2**31)


class RunErrorViewSet(ReadViewSet):
    """Slopes that a run could not score, with the cause."""

    queryset = RunError.objects.select_related("slope").order_by("-pk")
    serializer_class = RunErrorSerializer
    filterset_class = RunErrorFilter


router.register("runs", RunViewSet)
router.register("run-errors", RunErrorViewSet)
