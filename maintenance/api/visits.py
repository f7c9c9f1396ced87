from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from maintenance import agenda, visits
from maintenance.api.fields import Counted, IdFilter, PersonField, SlopesRequest
from maintenance.models import Round, Visit
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.paging import PageRequest
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, SlopeField, validated
from slopeasset.rest.views import ReadViewSet, ScopedViewSet


class MyVisitSerializer(Serializer):
    slope = serializers.CharField(source="slope.code")
    name = serializers.CharField(source="slope.name")
    place = serializers.CharField(source="slope.place")
    district = serializers.CharField(source="slope.district", allow_null=True)
    longitude = serializers.FloatField(source="slope.longitude", allow_null=True)
    latitude = serializers.FloatField(source="slope.latitude", allow_null=True)
    due_on = serializers.DateField()
    overdue = serializers.BooleanField()
    purpose = serializers.ChoiceField(Visit.Purpose.choices, source="visit.purpose")
    why = serializers.CharField(source="visit.why")
    assignee = serializers.CharField(source="visit.assignee", allow_null=True)
    risk = serializers.IntegerField(source="score.risk", allow_null=True)
    health_grade = serializers.CharField(source="score.health_grade", default="")


class AssignmentSerializer(SlopesRequest):
    assignee = PersonField(allow_null=True)
    due_on = serializers.DateField(required=False)


class MyVisitViewSet(ScopedViewSet):
    """Each slope whose visit is assigned to you or to nobody: due and overdue first, then 30 days ahead."""

    queryset = Visit.objects.all()
    serializer_class = MyVisitSerializer

    def list(self, request: Any) -> Response:
        self.filter_queryset(self.get_queryset())  # refuses unknown parameters
        asked = PageRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size, signer = asked.validated_data["page_size"], signing.Signer(salt=request.path)
        try:
            skip = signer.unsign_object(asked.validated_data.get("cursor") or signer.sign_object(0))
        except signing.BadSignature as error:
            raise serializers.ValidationError({"cursor": [_("This is not a cursor of this list.")]}) from error
        stops = agenda.my_visits(request.user, size + 1, skip)
        following = replace_query_param(request.build_absolute_uri(), "cursor", signer.sign_object(skip + size))
        results = MyVisitSerializer(stops[:size], many=True).data
        return Response({"next": following if len(stops) > size else None, "results": results})

    @extend_schema(request=AssignmentSerializer, responses=Counted)
    @action(["post"], detail=False)
    def assign(self, request: Any) -> Response:
        """Give the next visit of each slope to one person, or to nobody."""
        return Response({"count": visits.assign_visits(**validated(AssignmentSerializer, request))})


class CalledVisitSerializer(ModelSerializer):
    slope = SlopeField(read_only=True)
    assignee = PersonField(read_only=True, allow_null=True)
    inspection = serializers.UUIDField(source="inspection.uuid", read_only=True, allow_null=True)

    class Meta:
        model = Visit
        fields = [
            "id",
            "slope",
            "purpose",
            "round",
            "work_order",
            "position",
            "wet_fos",
            "assignee",
            "due_on",
            "called_at",
            "status",
            "inspection",
        ]


class CalledVisitFilter(SlopeRecordFilter):
    round = IdFilter("round__id")

    class Meta:
        model = Visit
        fields = ["status", "purpose"]


class CalledVisitViewSet(ReadViewSet):
    """Visits that were called for or assigned, whoever has them. The slope's inspection closes one."""

    queryset = Visit.objects.select_related("slope", "assignee", "inspection")
    serializer_class = CalledVisitSerializer
    filterset_class = CalledVisitFilter

    @extend_schema(request=None, responses=Counted)
    @action(["post"], detail=True)
    def cancel(self, request: Any, pk: str) -> Response:
        return Response({"count": visits.cancel_visits(Visit.objects.filter(pk=self.get_object().pk))})


class RoundSerializer(ModelSerializer):
    name = serializers.CharField(source="__str__")
    total = serializers.IntegerField()
    done = serializers.IntegerField()

    class Meta:
        model = Round
        fields = ["id", "name", "storm", "due_on", "called_at", "total", "done"]


class NewRoundSerializer(SlopesRequest):
    name = serializers.CharField(max_length=200)
    due_on = serializers.DateField()
    assignee = PersonField(required=False, allow_null=True)


class RoundViewSet(ReadViewSet):
    """Rounds of visits, with their progress in your districts."""

    queryset = Round.objects.all()
    serializer_class = RoundSerializer

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        return visits.rounds_for(self.request.user).order_by("-pk")

    @extend_schema(request=NewRoundSerializer, responses={201: RoundSerializer})
    def create(self, request: Any) -> Response:
        called = visits.call_round(user=request.user, **validated(NewRoundSerializer, request))
        return Response(RoundSerializer(self.get_queryset().get(pk=called.pk)).data, status.HTTP_201_CREATED)


router.register("visits", MyVisitViewSet, "my-visit")
router.register("called-visits", CalledVisitViewSet)
router.register("rounds", RoundViewSet)
