from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.response import Response

from scoring.engine.learning.catalogue import METHODS
from scoring.models.learning import Case, TrainedModel
from scoring.training import registry
from slopeasset.access import may
from slopeasset.api.activity import JobSerializer
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, validated
from slopeasset.rest.views import ReadViewSet, WriteViewSet
from slopes.quantities import SIX_PARAMETERS


class CaseSerializer(ModelSerializer):
    class Meta:
        model = Case
        fields = ["id", "code", *(each.name for each in SIX_PARAMETERS), "status", "reported_fos", "family", "retired"]


class GatheredSerializer(Serializer):
    made = serializers.IntegerField()
    left_out = serializers.IntegerField()


class CaseViewSet(WriteViewSet):
    """Slopes whose outcome is known, which the models learn from."""

    queryset = Case.objects.order_by("pk")
    serializer_class = CaseSerializer
    filterset_fields = ["code", "status", "family", "retired"]

    @extend_schema(request=None, responses=GatheredSerializer)
    @action(detail=False, methods=["post"], url_path="from-register")
    def from_register(self, request: Any) -> Response:
        """Make a case of each slope that has failed or been assessed."""
        from scoring.training.register_cases import cases_from_register

        require_whole_agency(request, Case)
        return Response(cases_from_register()._asdict())


class TrainedModelSerializer(ModelSerializer):
    in_use = serializers.SerializerMethodField()
    objection = serializers.SerializerMethodField(help_text="Why it may not be put in use; empty if it may.")
    results = serializers.JSONField(source="card.results")

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "method", "task", "trained_at", "checksum", "libraries", "results"),
            *("in_use", "objection", "preview", "promoted_at", "rolled_back_at"),
        ]

    def get_in_use(self, model: TrainedModel) -> bool:
        if "in_use" not in self.context:  # one query for a whole list
            self.context["in_use"] = TrainedModel.in_use()  # type: ignore[index]
        return self.context["in_use"].get(model.task) == model

    def get_objection(self, model: TrainedModel) -> str:
        return registry.objection(model)


class TrainingSerializer(Serializer):
    method = serializers.ChoiceField(list(METHODS))


class TrainedModelViewSet(ReadViewSet):
    """Trained models, newest first. Until one is promoted for stability, the starter model is in use."""

    queryset = TrainedModel.objects.order_by("-pk")
    serializer_class = TrainedModelSerializer
    filterset_fields = ["method", "task"]

    @extend_schema(request=TrainingSerializer, responses={202: JobSerializer})
    def create(self, request: Any) -> Response:
        """Start training, as a job."""
        require_whole_agency(request, TrainedModel)
        job = registry.start_training(validated(TrainingSerializer, request)["method"], request.user)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def preview(self, request: Any, pk: str) -> Response:
        """Start counting the slopes that would gain or lose a flag. The counts appear as the model's `preview`."""
        job = registry.start_preview(self.get_object(), request.user)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def promote(self, request: Any, pk: str) -> Response:
        """Put the model in use. It must have been previewed within a day."""
        registry.promote(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="roll-back")
    def roll_back(self, request: Any, pk: str) -> Response:
        """Go back to what was in use before this model."""
        registry.roll_back(self.get_object())
        return self.retrieve(request)


def require_whole_agency(request: Any, kind: Any) -> None:
    """These additions reach every district, so they need the right to change."""
    if not may(request.user, "change", kind):
        raise PermissionDenied


router.register("cases", CaseViewSet)
router.register("models", TrainedModelViewSet)
