from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from maintenance.api.filtersets import CalledVisitFilter, WorkOrderFilter
from maintenance.api.serializers import (
    AcceptanceSerializer,
    AssignmentSerializer,
    BudgetSerializer,
    CalledVisitSerializer,
    CancelOrderSerializer,
    Counted,
    FinishSerializer,
    MeasureSerializer,
    MyVisitSerializer,
    NewOrdersSerializer,
    NewRoundSerializer,
    PlanSerializer,
    ProgrammeSerializer,
    RoundSerializer,
    WorkOrderSerializer,
)
from maintenance.models import Measure, Programme, Round, Visit, WorkOrder
from maintenance.services import agenda, orders, visits
from maintenance.services.orders import SECONDS_TO_SIZE
from slopeasset.accounts.access import OFFICE_STAFF, may, visible
from slopeasset.common.api.pagination import PageRequest
from slopeasset.common.api.serializers import validated
from slopeasset.common.api.views import ReadViewSet, ScopedViewSet, WriteViewSet
from slopes.models import Slope


class MeasureViewSet(WriteViewSet):
    """The catalogue of measures. A null unit cost means unpriced."""

    queryset = Measure.objects.all()
    serializer_class = MeasureSerializer
    filterset_fields = ["need", "retired"]

    def check_permissions(self, request: Any) -> None:
        super().check_permissions(request)
        if self.action == "create" and not may(request.user, "change", Measure):
            self.permission_denied(request)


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


class ProgrammeViewSet(ReadViewSet):
    """The programmes that you have accepted."""

    queryset = Programme.objects.order_by("-pk")
    serializer_class = ProgrammeSerializer
    roles = {"plan": OFFICE_STAFF}

    @extend_schema(request=BudgetSerializer, responses=PlanSerializer)
    @action(["post"], detail=False)
    def plan(self, request: Any) -> Response:
        """The measures that remove the most risk within a budget. Nothing is ordered."""
        return Response(PlanSerializer(self._planned(validated(BudgetSerializer, request))).data)

    @extend_schema(request=AcceptanceSerializer, responses={201: ProgrammeSerializer})
    def create(self, request: Any) -> Response:
        """Accept a plan, and raise its work orders."""
        from maintenance.services.programme import accept

        asked = validated(AcceptanceSerializer, request)
        accepted = accept(
            self._planned(asked), asked["fingerprint"], request.user, asked["owner"], asked.get("deadline")
        )
        return Response(ProgrammeSerializer(accepted).data, status.HTTP_201_CREATED)

    def _planned(self, asked: dict[str, Any]) -> Any:
        # Imported late, as it loads the solver.
        from maintenance.services.programme import plan

        area = {name: asked[name] for name in ("district", "route") if name in asked}
        slopes = visible(Slope.objects.filter(**area), self.request.user)
        return plan(slopes, asked["budget"], asked["must_do"], SECONDS_TO_SIZE)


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


class CalledVisitViewSet(ReadViewSet):
    """Visits that were called for or assigned, whoever has them. The slope's inspection closes one."""

    queryset = Visit.objects.select_related("slope", "assignee", "inspection")
    serializer_class = CalledVisitSerializer
    filterset_class = CalledVisitFilter

    @extend_schema(request=None, responses=Counted)
    @action(["post"], detail=True)
    def cancel(self, request: Any, pk: str) -> Response:
        return Response({"count": visits.cancel_visits(Visit.objects.filter(pk=self.get_object().pk))})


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
