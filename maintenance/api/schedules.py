import copy
from collections.abc import Callable

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from maintenance.api.serializers import OrderOwnerField
from maintenance.models import UpkeepRound, UpkeepSchedule
from maintenance.services import schedules
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.api.serializers import ModelSerializer, ScopedField, Serializer
from slopeasset.common.api.views import WriteViewSet
from slopeasset.common.types import Values
from slopes.api.fields import DistrictField, SlopeField
from slopes.models import Route, Slope


class ScheduleSerializer(ModelSerializer):
    district = DistrictField(required=False, allow_null=True)
    route = ScopedField(Route, "name", required=False, allow_null=True)
    slopes = serializers.ManyRelatedField(child_relation=SlopeField(), required=False)
    owner = OrderOwnerField()
    is_behind = serializers.BooleanField(read_only=True, help_text="A round's day has passed without its work.")

    class Meta:
        model = UpkeepSchedule
        fields = ["id", "name", "measure", "quantity", "district", "route", "slopes", "next_due_on", "every_months"]
        fields += ["days_ahead", "owner", "instructions", "status", "is_behind"]

    def validate(self, attrs: Values) -> Values:
        schedule = copy.copy(self.instance) or UpkeepSchedule()
        for name in attrs.keys() - {"slopes"}:
            setattr(schedule, name, attrs[name])
        schedule.clean()
        chosen = attrs.get("slopes", self.instance.slopes.all() if self.instance else [])
        schedules.check(schedule, chosen, user_of(self.context["request"]))
        return attrs


class UpkeepRoundSerializer(Serializer):
    id = serializers.IntegerField(help_text="Its orders are at `work-orders/?upkeep_round=`.")
    due_on = serializers.DateField()
    state = serializers.ChoiceField(UpkeepRound.State.choices)
    total = serializers.IntegerField()
    unfinished = serializers.IntegerField()
    finished = serializers.IntegerField()


class RoundsSerializer(Serializer):
    rounds = UpkeepRoundSerializer(many=True, source="counted_rounds")


class ScheduleViewSet(WriteViewSet):
    """Recurring upkeep of a route, or of some slopes. A change holds for the rounds that are not yet raised."""

    queryset = UpkeepSchedule.objects.select_related("district", "route", "owner")
    serializer_class = ScheduleSerializer
    filterset_fields = ["status"]

    def get_queryset(self) -> QuerySet[UpkeepSchedule]:
        # A chosen slope may since have moved to somebody else's district.
        slopes = Prefetch("slopes", visible(Slope.objects.only("code"), self.request.user))
        return super().get_queryset().with_state().prefetch_related(slopes)  # type: ignore[attr-defined]

    @transaction.atomic
    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        schedule = serializer.save()
        schedules.raise_due(schedule)
        serializer.instance = self.get_queryset().get(pk=schedule.pk)

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        self.perform_create(serializer)

    @extend_schema(responses=RoundsSerializer)
    @action(detail=True)
    def rounds(self, request: Request, pk: str) -> Response:
        """Each due date so far, newest first, and what came of it."""
        return Response(RoundsSerializer(self.get_object()).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        return self._step(schedules.pause)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        return self._step(schedules.resume)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def end(self, request: Request, pk: str) -> Response:
        return self._step(schedules.end)

    def _step(self, step: Callable[[UpkeepSchedule], None]) -> Response:
        step(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)
