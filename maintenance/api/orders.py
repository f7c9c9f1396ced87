from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_filters import ChoiceFilter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response

from maintenance import orders
from maintenance.api.fields import Counted, IdFilter, PersonField, SlopesRequest, money_field
from maintenance.models import Measure, WorkOrder
from maintenance.models.orders import STAGES
from slopeasset.access import may
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, Serializer, SlopeField, validated
from slopeasset.rest.views import WriteViewSet


class MeasureSerializer(ModelSerializer):
    title = serializers.CharField(source="__str__", read_only=True)
    unit = serializers.CharField(read_only=True)

    class Meta:
        model = Measure
        fields = ["id", "need", "name", "title", "unit", "unit_cost", "fixed_cost", "days", "is_example", "retired"]

    def validate_need(self, need: str) -> str:
        if self.instance and need != self.instance.need:
            raise serializers.ValidationError(_("A measure's purpose cannot change. Retire it and add another."))
        return need


class MeasureViewSet(WriteViewSet):
    """The catalogue of measures. A null unit cost means unpriced."""

    queryset = Measure.objects.all()
    serializer_class = MeasureSerializer
    filterset_fields = ["need", "retired"]

    def check_permissions(self, request: Any) -> None:
        super().check_permissions(request)
        if self.action == "create" and not may(request.user, "change", Measure):
            self.permission_denied(request)


class WorkOrderSerializer(ModelSerializer):
    slope = SlopeField(read_only=True)
    owner = PersonField()
    title = serializers.CharField(read_only=True)
    unit = serializers.CharField(read_only=True)

    class Meta:
        model = WorkOrder
        read_only_fields = ["flag", "need", "measure", "status", "programme", "raised_at", "finished_on"]
        fields = ["id", "slope", "title", "quantity", "unit", "estimated_cost", "actual_cost", "owner", "deadline"]
        fields += ["notes", *read_only_fields]
        validators: list[Any] = []  # the slope and the need, which are unique together, cannot be written

    def update(self, order: WorkOrder, values: dict[str, Any]) -> WorkOrder:
        return orders.amend(order, **values)


class NewOrdersSerializer(SlopesRequest):
    owner = PersonField()
    deadline = serializers.DateField(required=False)


class FinishSerializer(Serializer):
    finished_on = serializers.DateField(required=False)
    actual_cost = money_field(required=False, allow_null=True)
    notes = serializers.CharField(required=False, allow_blank=True, max_length=2000)


class CancelOrderSerializer(Serializer):
    reason = serializers.CharField(max_length=2000)


class WorkOrderFilter(SlopeRecordFilter):
    programme = IdFilter("programme__id")
    stage = ChoiceFilter(choices=list(STAGES.items()), method="at_stage")

    class Meta:
        model = WorkOrder
        fields = ["status", "need"]

    def at_stage(self, queryset: Any, name: str, stage: str) -> QuerySet:
        return queryset.at_stage(stage)


class WorkOrderViewSet(WriteViewSet):
    """Work orders. Finishing one calls for evidence, and only that clears its flag."""

    queryset = WorkOrder.objects.select_related("slope", "measure", "owner")
    serializer_class = WorkOrderSerializer
    filterset_class = WorkOrderFilter

    @extend_schema(request=NewOrdersSerializer, responses={201: Counted})
    def create(self, request: Any) -> Response:
        """Order each measure that these slopes' open flags call for. Repeating it orders nothing twice."""
        count = orders.raise_orders(**validated(NewOrdersSerializer, request))
        return Response({"count": count}, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def start(self, request: Any, pk: str) -> Response:
        return self._shown(orders.start(self.get_object()))

    @extend_schema(request=FinishSerializer)
    @action(["post"], detail=True)
    def finish(self, request: Any, pk: str) -> Response:
        return self._shown(orders.finish(self.get_object(), **validated(FinishSerializer, request)))

    @extend_schema(request=CancelOrderSerializer)
    @action(["post"], detail=True)
    def cancel(self, request: Any, pk: str) -> Response:
        return self._shown(orders.cancel(self.get_object(), **validated(CancelOrderSerializer, request)))

    def _shown(self, order: WorkOrder) -> Response:
        return Response(self.get_serializer(order).data)


router.register("measures", MeasureViewSet)
router.register("work-orders", WorkOrderViewSet)
